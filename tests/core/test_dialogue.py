"""The tool-call protocol."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rt_core import CallError, Side, TextPlayer, make_game
from rt_core.contract.episodes import Episodes
from rt_core.contract.tools import parse_call
from rt_core.games.recall.text import InvestigatorText
from rt_core.games.recall.tools import InspectNode
from tests.playing import script, seeds, sides

GAME = make_game("recall", "easy")
INSPECT = '{"name": "inspect_node", "arguments": {"site": "a"}}'


def call(name, **arguments):
    return f"<tool_call>{json.dumps({'name': name, 'arguments': arguments})}</tool_call>"


def converse(speak, **options):
    player = TextPlayer(GAME.texts[Side.INVESTIGATOR], speak, **options)
    outcome = Episodes(GAME, seeds(1)).play(sides(GAME, player))
    dialogue = player.dialogues[0, 0]
    return outcome, dialogue, [message.content for message in dialogue.messages if message.role == "user"]


def opening_names():
    notebook, text = Episodes(GAME, seeds(1)).state.notebook, GAME.texts[Side.INVESTIGATOR]
    notice = text.phrase(notebook, 0, (3, GAME.settings.sites))
    return notice.lot, notice.site, [text.phrase(notebook, 0, (1, site)).site for site in range(5)]


@pytest.mark.parametrize(
    "message",
    [
        f"<tool_call>{INSPECT}</tool_call>",
        f"I will look.\n<tool_call>\n{INSPECT}\n</tool_call> Done.",
        f"<tool_call>{INSPECT}",
        f"<tool_call>{INSPECT}</tool_call>{call('finalize')}",
    ],
)
def test_the_first_call_counts_with_or_without_its_closing_tag(message):
    assert parse_call(message, InvestigatorText.tools) == InspectNode(site="a")


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("I inspect the plant.", "no tool call found"),
        ("<tool_call>{name: 1}", "not JSON"),
        ("<tool_call>" + "[" * 50_000, "not JSON"),
        ("<tool_call>[1]", "has no name"),
        (call("inspect"), "did you mean 'inspect_node'"),
        (call("inspect_node"), "site is missing"),
        (call("inspect_node", site="a", sight="b"), "unknown key 'sight'"),
        (call("quarantine", lot="L1", site="a", quantity=-4), "quantity = -4"),
        (call("finalize", tactic="arson"), "tactic = 'arson'"),
    ],
    ids=lambda text: text[:30],
)
def test_a_malformed_call_is_told_what_was_wrong(message, cause):
    with pytest.raises(CallError, match=cause):
        parse_call(message, InvestigatorText.tools)


@given(st.text(min_size=1, max_size=30).map(lambda text: f"a{text}</tool_call>z"))
def test_any_name_survives_a_call(name):
    rendered = InspectNode(site=name).render()
    assert rendered.count("</tool_call>") == 1
    assert parse_call(rendered, InvestigatorText.tools).site == name


def test_a_bad_call_costs_a_turn_and_no_budget():
    lot, _, _ = opening_names()
    calls = ["nonsense", call("trace_lot", lot="L0"), *[call("trace_lot", lot=lot)] * 2, call("finalize")]
    outcome, dialogue, told = converse(script(*calls))
    assert (dialogue.turns, dialogue.invalid, outcome.verbs[Side.INVESTIGATOR][0, 1:].sum()) == (5, 3, 1)
    assert "unknown lot 'L0'" in told[2]
    assert told[3].endswith("Budget left: 2.")
    assert "traced already" in told[4]


def test_the_verdict_is_given_after_the_budget_has_run_out():
    lot, site, names = opening_names()
    calls = [call("trace_lot", lot=lot), *(call("inspect_node", site=name) for name in names[:3])]
    outcome, _, told = converse(script(*calls, call("quarantine", lot=lot.lower(), site=site), call("finalize")))
    assert told[4] == "Error: inspect_node costs 1, and the budget has 0 left"
    assert outcome.metrics["precision"][0] == 1


def test_a_player_that_never_closes_is_stopped_and_keeps_its_draft():
    lot, site, _ = opening_names()
    outcome, dialogue, _ = converse(lambda _: call("quarantine", lot=lot, site=site), max_turns=7)
    assert (dialogue.turns, dialogue.closed) == (7, False)
    assert outcome.metrics["sites_quarantined"][0] == 1


def test_a_list_of_sites_holds_what_a_call_for_each_would():
    lot, _, _ = opening_names()
    trace, close = call("trace_lot", lot=lot), call("finalize")
    sites = re.findall(rf"^{lot} at ([\w-]+):", converse(script(trace, close))[2][1], re.MULTILINE)
    singly = converse(script(trace, *(call("quarantine", lot=lot, site=site) for site in sites), close))[0]
    orders = [call("quarantine", lot=lot, site=sites, **more) for more in ({}, {"quantity": 1})]
    together, _, told = converse(script(trace, *orders, close))
    assert together.verdict.fields["quarantine"].sum() == len(sites) > 1
    assert (together.verdict.fields["quarantine"] == singly.verdict.fields["quarantine"]).all()
    assert told[3] == "Error: a quantity is for one site"


def test_a_refused_verdict_call_leaves_no_trace():
    _, site, _ = opening_names()
    outcome, dialogue, _ = converse(script(call("notify", sites=[site, "nowhere"]), call("finalize")))
    assert dialogue.invalid == 1
    assert not outcome.verdict.fields["notify"].any()
