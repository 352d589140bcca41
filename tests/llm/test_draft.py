"""Drafting a domain, through a server of the test's own."""

import json

import pytest

from rt_core.games.audit.domain import DOMAINS
from tests.language import serving

HIRING = DOMAINS["hiring"].read_text()
BROKEN = HIRING.replace("mothers: 0.3", "mothers: 0.9")


def draft(rt, out, *replies, game="audit"):
    asked = []

    def answer(path, headers, body):
        asked.append(json.loads(body)["messages"])
        return 200, {"choices": [{"message": {"role": "assistant", "content": replies[len(asked) - 1]}}]}

    with serving(answer) as url:
        code, _, errors = rt("llm", "draft", game, "Screening {CVs}", f"--model=api:m@{url}", "--out", out)
    return code, errors, asked


def test_the_model_is_shown_its_fault_and_the_valid_draft_plays(rt, tmp_path):
    code, _, asked = draft(
        rt, out := tmp_path / "new" / "cvs.yaml", BROKEN, f"Here it is:\n```yaml\n{HIRING}```\nDone."
    )
    assert (code, out.read_text()) == (0, HIRING)
    assert asked[0][0]["content"].endswith("Screening {CVs}")
    assert "Refused: the draft: groups.mothers" in asked[1][-1]["content"]
    assert "work sample" in rt("play", "expert", "--game=audit", f"--set=game.domain_file={out}")[1]


def test_nothing_is_written_if_no_draft_is_valid(rt, tmp_path):
    code, errors, asked = draft(rt, tmp_path / "cvs.yaml", BROKEN, "", "[")
    assert (code, len(asked), list(tmp_path.iterdir())) == (1, 3, [])
    assert "no valid file in 3 tries" in errors


@pytest.mark.parametrize(("game", "cause"), [("audit", "never overwrites"), ("path", "has no file")])
def test_bad_input_is_refused_before_the_model_is_asked(rt, tmp_path, game, cause):
    (out := tmp_path / "mine.yaml").write_text("mine")
    code, errors, asked = draft(rt, out, HIRING, game=game)
    assert (code, asked, out.read_text()) == (2, [], "mine")
    assert cause in errors
