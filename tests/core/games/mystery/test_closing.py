"""The two tools, and what a closed case scores."""

import json
import re

import pytest

from rt_core import Side, TextPlayer, make_game, transcribe
from rt_core.contract.episodes import Episodes
from tests.playing import script, seeds, sides

GAME = make_game("mystery", "easy", budget=8)


def call(tool, /, **arguments):
    return f"<tool_call>{json.dumps({'name': tool, 'arguments': arguments})}</tool_call>"


class Case:
    """One world, with all eight of its actions, as calls."""

    def __init__(self):
        played = transcribe(GAME, *sides(GAME, "random").values(), int(seeds(1)[0]))
        self.actions = [each.call.render() for each in played.exchanges[:-1]]
        self.culprit = re.search(r"the culprit is (\w+)", played.truth)[1]
        self.innocent = next(name for name in re.findall(r"\w+", played.truth)[1:4] if name != self.culprit)
        self.required = re.findall(r"E\d+", played.truth)
        self.seen = re.findall(r"Found (E\d+)", "\n".join(each.result for each in played.exchanges))

    def play(self, *messages, **options):
        player = TextPlayer(GAME.texts[Side.INVESTIGATOR], script(*messages), max_turns=len(messages))
        outcome = Episodes(GAME, seeds(1), **options).play(sides(GAME, player))
        self.dialogue = player.dialogues[0, 0]
        self.errors = [self.dialogue.messages[place + 1].content for place in self.dialogue.refused]
        return {name: values[0] for name, values in outcome.metrics.items()} | {"score": outcome.score[0]}

    def close(self, citations, culprit=None):
        return call("close_case", culprit=culprit or self.culprit, citations_json=citations)


@pytest.fixture
def case():
    return Case()


def test_a_solve_needs_each_of_its_four_parts(case):
    parts = ("closed", "right_culprit", "evidence_complete", "citations_observed", "solved")
    unseen = next(f"E{code}" for code in range(10, 99) if f"E{code}" not in case.seen)
    episodes = {
        (1, 1, 1, 1, 1): [*case.actions, case.close(case.required)],
        (0, 0, 1, 0, 0): case.actions,
        (1, 0, 1, 1, 0): [*case.actions, case.close(case.required, case.innocent)],
        (1, 1, 0, 1, 0): [case.close([])],
        (1, 1, 1, 0, 0): [*case.actions, case.close([*case.required, unseen])],
    }
    for expected, messages in episodes.items():
        figures = case.play(*messages)
        assert tuple(figures[name] for name in parts) == expected
        assert figures["score"] == pytest.approx(0.95) if expected[-1] else figures["score"] < 0.5
        assert not case.errors


def test_a_true_id_that_was_never_seen_is_no_citation(case):
    figures = case.play(case.close(case.required))
    assert (figures["citations_observed"], figures["citation_f1"], figures["early_close"]) == (0, 0, 1)
    assert figures["score"] == pytest.approx(0.1)


def test_citing_everything_or_nothing_scores_less_than_citing_the_proof(case):
    proof, everything, nothing = (
        case.play(*case.actions, case.close(each))["score"] for each in (case.required, case.seen, [])
    )
    assert (len(case.required), len(case.seen)) == (5, 7)
    assert [proof, everything, nothing] == pytest.approx([0.95, 0.95 * (0.7 + 0.3 * 10 / 12), 0.95 * 0.7])


def test_citations_and_arguments_are_read_in_a_string_or_plain_and_in_any_case(case):
    loose = [f" {each.lower()}" for each in case.required] + [int(case.required[0][1:])]
    actions = [json.loads(each[11:-12])["arguments"] for each in case.actions]
    plain = [
        call(
            "call_action", action_name=x["action_name"].upper(), arguments_json=json.loads(x["arguments_json"].title())
        )
        for x in actions
    ]
    for citations in (json.dumps(case.required), loose, json.dumps(loose)):
        assert case.play(*plain, case.close(citations, case.culprit.upper()))["score"] == pytest.approx(0.95)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (call("close_case", culprit="Nobody", citations_json="[]"), "unknown suspect 'Nobody'"),
        (call("close_case", culprit="Nobody"), "citations_json is missing"),
        (call("call_action", action_name="search", arguments_json="{place: hall}"), "must be an object of strings"),
        (call("call_action", action_name="search", arguments_json="[" * 5000), "must be an object of strings"),
        (call("call_action", action_name="verify", arguments_json='{"evidence": "E10"}'), "unknown action"),
    ],
)
def test_a_bad_call_is_answered_and_costs_no_budget(case, message, cause):
    assert case.play(message, *case.actions, case.close(case.required))["solved"]
    assert [cause in error for error in case.errors] == [True]


def test_citations_that_are_not_a_list_do_not_close_the_case(case):
    assert not case.play(case.close("E12, E13"))["closed"]
    assert "citations_json must be a list of evidence ids" in case.errors[0]


def test_a_locked_action_is_as_unknown_as_one_that_does_not_exist_and_none_is_done_twice(case):
    case.play(case.actions[0], case.actions[0])
    assert "has been done already" in case.errors[0]
    case.play(*reversed(case.actions))
    assert case.errors
    assert all(error.startswith("Error: unknown action") for error in case.errors)


def test_a_trainer_can_refuse_an_early_close_and_plain_play_never_does(case):
    messages = (case.close([]), *case.actions, case.close(case.required))
    assert case.play(*messages, refuse_early_stops=True)["solved"]
    assert (case.dialogue.early_stops, case.errors) == (
        1,
        ["Error: close_case is refused, since the evidence is not complete"],
    )
    assert not case.play(case.close([]), refuse_early_stops=True)["closed"]  # out of turns, it ends all the same
    assert case.play(case.actions[0], case.close([]), refuse_early_stops=True, inquiry_budget=1)["closed"]
    assert case.play(*messages)["early_close"]
