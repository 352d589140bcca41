"""A study's layout and figures. `tests/app/test_sweep.py` trains one."""

import csv
import shutil

import pytest

from rt_core import InputError
from rt_league import Run, Study, load_config, sweep
from rt_league.runs import checkpoints
from rt_league.runs.atomic_io import files_in
from rt_league.runs.state import ATTACK_VERSION, Attack
from rt_league.runs.study import RunResult, rank_variants
from rt_league.runs.versions import VersionHistory, Versions
from rt_league.stats import Interval
from rt_league.studies import transfer
from rt_league.studies.outputs import write_outputs
from rt_league.studies.plan import change_runs, claim, lay_out, variants_of
from rt_league.studies.transfer import WorkingCopy
from rt_league.studies.trials import allot
from tests.leagues import finish, new_run

CONFIG = load_config("smoke", {"game.name": "path"})
SCHEMES = {"league.scheme": ["psro", "fixed"]}


def plan(folder, vary=SCHEMES, seeds=2, config=CONFIG):
    variants = variants_of(config, vary, seeds)
    with claim(folder):
        return lay_out(folder, variants, seeds)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in files_in(folder) if path.suffix != ".lock"}


def scored(variant, *scores):
    intervals = [None if score is None else Interval(mean=score, low=0, high=1) for score in scores]
    return [RunResult(variant=variant, seed=seed, run="", score=score) for seed, score in enumerate(intervals)]


def test_variants_are_ranked_over_seeds_and_compared_seed_by_seed():
    runs = [*scored("lost", None), *scored("worse", 0.39, 0.58, 0.77), *scored("best", 0.5, 0.7, 0.9)]
    best, worse, partial, lost = rank_variants([*runs, *scored("partial", 0.45, None, None)])
    assert [each.name for each in (best, worse, partial, lost)] == ["best", "worse", "partial", "lost"]
    half = 4.302653 / 3**0.5  # Student's t at two degrees of freedom, for a standard deviation of 1
    assert (best.score.mean, best.score.low) == pytest.approx((0.7, 0.7 - 0.2 * half))
    assert (worse.behind.mean, worse.behind.low) == pytest.approx((0.12, 0.12 - 0.01 * half))
    assert (partial.finished, partial.seeds, partial.behind.mean) == (1, 3, pytest.approx(0.05))
    assert (partial.behind.low, partial.behind.high) == (-1, 1)
    assert (lost.score, lost.behind) == (None, None)


@pytest.mark.parametrize(
    ("vary", "seeds", "cause"),
    [
        ({"seed": [1, 2]}, 1, "the number of seeds sets it"),
        ({"exploit.budget": [8, 16]}, 1, "the same attack"),
        ({"rollout.actors": [1, 2]}, 1, "may change on resume"),
        ({"grpo.group": [2, 4]}, 1, "no effect on a league"),
        ({"league.scheme": "psro"}, 1, "needs a list"),
        ({"league.scheme": ["psro", "nash"]}, 1, "league.scheme"),
        ({"league.tremble": [0, 0.0]}, 1, "the same variant"),
        ({"league.adversaries": [[], ["nobody"]]}, 1, "'nobody' is none of the scripts"),
        ({"league.rounds": list(range(1, 10**5))}, 3, "from 1 to 1000 runs"),
        (SCHEMES, 0, "from 1 to 1000 runs"),
    ],
)
def test_a_bad_study_is_refused_before_anything_is_written(tmp_path, vary, seeds, cause):
    with pytest.raises(InputError, match=cause):
        sweep(CONFIG, vary, seeds, tmp_path / "study")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("vary", "given", "shares"),
    [
        ({"league.matchmaking": ["pfsp", "uniform"]}, "auto", [0.4, 0.4]),
        ({"league.search": [0, 12]}, "auto", [0.4, 0.4]),
        ({"league.scheme": ["league", "selfplay"]}, "auto", [0.4, 0.4]),
        ({"league.search": [6, 12]}, "auto", [1, 1]),
        ({"league.search": [0, 12]}, 0.7, [0.7, 0.7]),
        ({"investigator.latest": ["auto", 0.2]}, "auto", [1, 0.2]),
    ],
)
def test_variants_play_past_adversaries_alike_unless_that_is_what_varies(tmp_path, vary, given, shares):
    config = load_config("quick", {"investigator.latest": given})
    trials = plan(tmp_path, vary, 1, config).trials
    assert [Run.open(tmp_path / each.folder).config.investigator.latest for each in trials] == shares
    assert plan(tmp_path, vary, 1, config).trials == trials


def test_a_study_takes_more_values_and_seeds_and_nothing_else(tmp_path):
    first = plan(tmp_path)
    assert [trial.folder for trial in first.trials][:2] == ["scheme-psro-seed0", "scheme-fixed-seed0"]
    before = contents(tmp_path)
    with pytest.raises(InputError, match="at seed 1, which this one lacks"):
        plan(tmp_path, seeds=1)
    with pytest.raises(InputError, match=r"another league\.updates"):
        plan(tmp_path, seeds=3, config=CONFIG.changed({"league.updates": 5, "league.rounds": 9}))
    with pytest.raises(InputError, match="is no study"):
        plan(tmp_path / "scheme-psro-seed0")
    assert contents(tmp_path) == before

    longer = CONFIG.changed({"league.rounds": 9})
    grown = plan(tmp_path, {"league.scheme": ["league", "psro", "fixed"]}, 3, longer)
    configs = [Run.open(tmp_path / trial.folder).config for trial in grown.trials]
    assert (grown.id, len(configs)) == (first.id, 9)
    assert [(each.league.scheme, each.seed) for each in configs[3:6]] == [("league", 1), ("psro", 1), ("fixed", 1)]
    assert {(each.league.rounds, each.learner.anneal_updates) for each in configs} == {(9, 6)}


def test_scores_under_different_attacks_never_share_a_table(tmp_path):
    study = plan(tmp_path, seeds=1, config=CONFIG.changed({"league.rounds": 1}))
    finish(run := Run.open(tmp_path / study.trials[0].folder))
    run.add_attack(Attack(round=1, episodes=9, score=Interval(mean=0.5, low=0.4, high=0.6), version=ATTACK_VERSION))
    write_outputs(study)
    done, waiting = csv.DictReader((tmp_path / "study.csv").read_text("utf-8-sig").splitlines())
    assert (done["league.scheme"], done["seed"], done["score"], done["score_low"]) == ("psro", "0", "0.5", "0.4")
    assert (waiting["run"], waiting["score"]) == ("scheme-fixed-seed0", "")

    with Run.open(tmp_path / study.trials[1].folder).driving({"exploit.budget": 64}):
        pass
    with pytest.raises(InputError, match=r"differ in exploit\.budget"):
        change_runs(study, {})
    assert study.results().runs[0].score.mean == 0.5
    change_runs(study, {"exploit.budget": 64})
    assert study.results().runs[0].score is None


def test_a_study_names_no_folder_outside_its_own(tmp_path):
    plan(tmp_path, seeds=1)
    (tmp_path / "study.json").write_text((tmp_path / "study.json").read_text().replace("scheme-psro", "../other"))
    with pytest.raises(InputError, match="is damaged"):
        Study.open(tmp_path)


@pytest.mark.parametrize(
    ("changes", "runs", "cpus", "expected"),
    [
        ({}, 6, 2, ({"CPU": 1}, 0, None)),
        ({}, 2, 5, ({"CPU": 1}, 1, 2)),
        ({}, 2, 64, ({"CPU": 1}, 2, 21)),
        ({"learner.count": 2}, 6, 7, ({"CPU": 1}, 0, 2)),
        ({"learner.device": "cuda", "learner.threads": 2}, 6, 8, ({"CPU": 2, "GPU": 1}, 0, None)),
    ],
)
def test_drivers_leave_room_for_their_actors_and_learners(changes, runs, cpus, expected):
    share = allot([CONFIG.changed({"rollout.actors": 2} | changes)] * runs, cpus)
    assert (share.driver, share.actors, share.at_once) == expected


def test_a_working_copy_leaves_its_original_whole_after_every_file(tmp_path, monkeypatch, caplog):
    original = new_run(tmp_path / "original", game_name="path").folder
    copy = WorkingCopy(original, tmp_path / "copy", lambda function, *arguments: function(*arguments))
    finish(Run.open(tmp_path / "copy"))

    def write(path, content, write_whole=transfer.write_whole):
        write_whole(path, content)
        snapshot = shutil.copytree(original, tmp_path / f"after-{len(rounds)}")
        with Run.open(snapshot).driving({}) as run:
            rounds.append(run.standings().round)

    rounds = []
    monkeypatch.setattr(transfer, "write_whole", write)
    copy.send()
    assert set(rounds[:-2]) == {0}
    assert rounds[-2:] == [2, 3]
    assert caplog.text == ""
    assert contents(original) == contents(tmp_path / "copy")


def test_a_reader_takes_no_checkpoint_that_is_being_written_for_a_damaged_one(tmp_path, monkeypatch, caplog):
    run, rounds = new_run(tmp_path, game_name="path"), []

    def write(path, content, write_whole=checkpoints.write_whole):
        write_whole(path, content)
        rounds.append(run.standings().round)

    monkeypatch.setattr(checkpoints, "write_whole", write)
    run.checkpoints.save(run.standings().model_copy(update={"round": 1}), {})
    assert rounds == [0, 0, 1]
    assert caplog.text == ""


def test_versions_are_kept_for_the_rounds_that_they_played():
    old, new = (Versions(commit=commit, packages={}) for commit in "ab")
    history = VersionHistory({}).since(1, old)
    assert history.since(4, old).root == {1: old}
    assert history.since(4, new).root == {1: old, 4: new}
    assert history.since(1, new).root == {1: new}
