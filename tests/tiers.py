"""Which tests `make test` runs, and which wait for `make test-all`.

A test is slow if it is marked `slow`, if it asks for one of `SLOW_FIXTURES`, or if its id under `tests/` begins with
one of `SLOW`. `QUICK` overrides the last two. The `--durations` in CI's log show what to move.
"""

QUICK = (
    # A league's rounds on Ray, by the `smoke` fixture, and the commands that read that run.
    "app/test_commands.py::test_train_ends_with",
    "app/test_commands.py::test_league_shows",
    "app/test_commands.py::test_eval_takes",
    # Real GRPO updates, after the SFT of the `sft` fixture.
    "llm/test_grpo.py::test_an_extended_and_paused_run",
    "llm/test_grpo.py::test_invalid_calls_lower",
)

SLOW_FIXTURES = {"smoke", "sft", "both", "server", "cluster"}
"""Each trains a run or starts a server, once in every worker that needs it."""

LONGEST = (
    "app/test_faults.py",
    "app/test_processes.py",
    "cluster/test_jobs.py",
    "cluster/test_learners.py",
    "core/test_checks.py",
    "llm/test_vllm.py",
    "llm/test_workers.py",
)
"""These start first, so that both workers end together."""

SLOW = (
    *LONGEST,
    "acceptance/",
    # Browsers, servers and MLflow.
    "app/serve/test_openenv.py::test_the_server_of_each",
    "app/serve/test_openenv.py::test_one_client_too_many",
    "app/serve/test_play_page.py",
    "app/test_report.py",
    "app/test_sweep.py",
    "app/test_trace.py::test_names_stay_text",
    "app/test_tracking.py",
    "league/test_episode_log.py::test_a_sample",
    "llm/test_api.py",
    # Ray, and training.
    "app/test_commands.py::test_check_exits",
    "app/test_compare.py",
    "app/test_trace.py::test_a_league",
    "cluster/test_upload.py::test_a_config_starts",
    "league/test_curriculum.py::test_a_curriculum_is_logged",
    "league/test_curriculum.py::test_a_script_that_suits",
    "app/test_wrong_numbers.py",
    "league/test_attack.py",
    "league/test_executor.py",
    "league/test_export.py::test_an_exported",
    "league/test_export.py::test_kuhn",
    "league/test_faults.py",
    "league/test_plugins.py",
    "llm/test_recipes.py",
    "league/test_league.py",
    "league/test_learning.py",
    "league/test_stopping.py",
    "league/test_studies.py::test_a_working_copy",
    "league/test_studies.py::test_scores_under",
    "llm/test_games.py",
    "llm/test_gpu_benchmark.py::test_every_path",
    "llm/test_selfplay.py",
    "llm/test_sft.py",
    "promises/test_formats.py::test_a_run_that_was_stopped",
    "promises/test_formats.py::test_a_run_is_reported",
    # A comparison with DoWhy, record by record.
    "core/games/audit/test_model.py::test_counterfactuals_on_every_record",
)


def is_slow(item):
    name = item.nodeid.removeprefix("tests/")
    if name.startswith(QUICK):
        return False
    return name.startswith(SLOW) or not SLOW_FIXTURES.isdisjoint(item.fixturenames)
