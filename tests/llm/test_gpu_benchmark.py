import json

from benchmarks import gpu


def test_every_path_of_the_gpu_benchmark_runs_on_a_cpu_and_agrees_with_its_reference(capsys):
    gpu.main("cpu", small=True)
    paths = json.loads(capsys.readouterr().out)["paths"]
    assert [name for name, path in paths.items() if path["passed"]] == [
        *("league_learner/float32", "league_learner/bfloat16", "league_inference", "tiny/float32", "half_billion")
    ]
    assert paths["league_learner/bfloat16"]["checks"]["first_losses"]["distance"] > 0
    assert all(value > 0 for path in paths.values() for name, value in path.items() if name.endswith("_per_second"))


def test_a_path_that_strays_or_raises_does_not_pass():
    for distance in (0.2, float("nan")):
        assert not gpu.measured(lambda far=distance: {"checks": {"loss": gpu.check(far, 0.1)}}, "cpu")["passed"]
    assert gpu.measured(lambda: 1 / 0, "cpu") == {"error": "ZeroDivisionError: division by zero", "passed": False}
