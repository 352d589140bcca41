import pytest


@pytest.mark.parametrize(
    ("typed", "offers"),
    [
        ("rt e", ["eval", "exploit", "export"]),
        ("rt llm sft llm-sm", ["llm-small", "llm-smoke"]),
        ("rt eval expert --ga", ["--game"]),
        ("rt check my", ["mystery"]),
        ("rt eval expert --game mystery --level s", ["speckled-band"]),
        ("rt eval expert --game nonsense --level la", ["large"]),
        ("rt play expert --game audit --against r", ["random", "rule", "runs/mine"]),
        ("rt eval expert --game path --set game.no", ["game.nodes="]),
        ("rt report r", ["runs/mine"]),
        ("rt report elsewhere/", []),
    ],
)
def test_a_tab_offers_what_fits(rt, tmp_path, monkeypatch, typed, offers):
    for name in ("mine", "$(mine)", "*"):
        (tmp_path / "runs" / name).mkdir(parents=True)
        (tmp_path / "runs" / name / "run.json").touch()
    monkeypatch.chdir(tmp_path)
    for name, value in (("_RT_COMPLETE", "complete_bash"), ("COMP_WORDS", typed), ("COMP_CWORD", typed.count(" "))):
        monkeypatch.setenv(name, str(value))
    assert rt()[1].split() == offers
