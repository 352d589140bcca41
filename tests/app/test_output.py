import json
import sys

import pytest

from rt_app import measure
from rt_app.output import progress, stages


@pytest.mark.parametrize(
    ("seconds", "announce", "told"),
    [
        (1, True, [3, 6, 9, 12]),
        (1, False, []),
        (30, False, [2, 4, 6, 8, 10, 12]),
        (30, True, [2, 3, 5, 6, 8, 9, 11, 12]),
    ],
)
def test_a_log_hears_of_each_quarter_and_never_waits_long(monkeypatch, capsys, seconds, announce, told):
    done = 0
    monkeypatch.setattr("rt_app.output.monotonic", lambda: done * seconds)
    with progress("Counting", 12, announce=announce) as report:
        for done in range(1, 13):
            report(done, "")
    assert capsys.readouterr().err.splitlines() == [f"Counting: {each}/12" for each in told]


def test_each_stage_is_counted_by_itself_and_a_quiet_one_is_not_announced(capsys):
    with stages(quiet=("Quiet",)) as report:
        for stage, done, total in (("Quiet", 1, 1), ("First", 200, 400), ("Second", 1, 2)):
            report(stage, done, total)
    assert capsys.readouterr().err.splitlines() == ["First: 200/400", "Second: 1/2"]


def test_with_json_what_others_print_goes_to_standard_error(rt, monkeypatch):
    evaluate, stdout = measure.evaluate, sys.stdout

    def noisy(*arguments):
        print("(raylet) A worker died")
        return evaluate(*arguments)

    monkeypatch.setattr(measure, "evaluate", noisy)
    code, output, errors = rt("eval", "expert", "--game=path", "--episodes=10", "--json")
    assert (code, json.loads(output)["game"]) == (0, "path")
    assert "A worker died" in errors

    assert rt("eval", "expert", "--json", "--episodes=none")[0] == 2
    assert sys.stdout is stdout
