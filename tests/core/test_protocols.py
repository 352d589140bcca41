"""How calls are written and read under each protocol."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rt_core import CallError, Message, Side, TextPlayer, Tool, load_player, make_game, play
from rt_core.games.osint.tools import AddEdge, GetProfile
from rt_core.games.recall.text import InvestigatorText
from rt_core.games.recall.tools import Finalize, InspectNode, Notify, Quarantine
from rt_core.protocol.call_lines import usage_line
from rt_core.protocol.protocols import COMPACT, PLAIN, PROTOCOLS
from rt_core.protocol.schemas import argument_schemas
from rt_core.protocol.tasks import replay, task_from_player
from tests.playing import script, seeds


class Mixed(Tool):
    tool = "mixed"
    first: list[int] = []  # noqa: RUF012
    second: list[str] = []  # noqa: RUF012
    flag: bool | None = None
    table: dict[str, float] | None = None


TOOLS = (*InvestigatorText.tools, AddEdge, GetProfile, Mixed)
NAMES = st.text(min_size=1, max_size=12).filter(str.strip) | st.sampled_from(["1.50", "null", "a=b", "<think>", "[x"])
CALLS = st.one_of(
    st.builds(AddEdge, source=NAMES, relation=NAMES, target=NAMES),
    st.builds(Quarantine, lot=NAMES, site=st.lists(NAMES, max_size=3), quantity=st.none() | st.integers(0, 99)),
    st.builds(Finalize, source=st.none() | NAMES, tactic=st.sampled_from([None, "none", "mix"])),
    st.builds(
        Mixed,
        first=st.lists(st.integers(), max_size=2),
        second=st.lists(NAMES, max_size=2),
        flag=st.none() | st.booleans(),
        table=st.none() | st.dictionaries(NAMES, st.floats(-9, 9), max_size=2),
    ),
)


def read(protocol, text):
    return protocol.read(Message("assistant", text), TOOLS)


@given(CALLS, st.sampled_from(list(PROTOCOLS.values())))
def test_any_call_is_read_as_it_was_written(call, protocol):
    assert protocol.read(protocol.write(call), TOOLS) == call


@pytest.mark.parametrize(
    ("call", "line"),
    [
        (Quarantine(lot="#1", site=["B", "J"]), "quarantine #1 B J"),
        (Quarantine(lot="#1", site="B", quantity=30), "quarantine #1 B quantity=30"),
        (Finalize(tactic="mix"), "finalize tactic=mix"),
        (GetProfile(id="Dev Gorse"), 'get_profile "Dev Gorse"'),
    ],
)
def test_a_compact_call_is_a_line_of_words(call, line):
    assert COMPACT.write(call).content == line


def test_the_usage_shows_where_a_key_is_needed():
    assert usage_line(Quarantine) == "quarantine lot site... [quantity=]"


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("I will look.\r\n  inspect_node B \r\nfinalize", InspectNode(site="B")),
        ("get_profile Dev Gorse", GetProfile(id="Dev Gorse")),
        ("notify sites=B", Notify(sites=["B"])),
        ('notify ["B", "J"]', Notify(sites=["B", "J"])),
        ("<think>\nfinalize\n</think>inspect_node B", InspectNode(site="B")),
        (InspectNode(site="B").render(), InspectNode(site="B")),
    ],
)
def test_a_line_may_be_written_in_other_ways(text, call):
    assert read(COMPACT, text) == call


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no call found"),
        ("inspect B", "did you mean 'inspect_node'"),
        ("test_lot #1", "site is missing"),
        ("add_edge Dev Gorse home Birchmere", "too many words"),
        ('inspect_node "B', "not closed"),
        ("finalize source=A source=B", "given twice"),
        ("finalize sauce=A", "unknown key 'sauce'"),
        ("notify " + "[" * 50_000, "at most 10000 characters"),
        ("<think>\nfinalize", "no call found"),
    ],
    ids=range(9),
)
def test_a_malformed_line_is_told_what_was_wrong(text, cause):
    with pytest.raises(CallError, match=cause):
        read(COMPACT, text)


@pytest.mark.parametrize("arguments", ['"parameters": {"source": "B"}', '"arguments": "{\\"source\\": \\"B\\"}"'])
def test_optional_arguments_are_not_lost(arguments):
    assert read(PLAIN, f'<tool_call>{{"name": "finalize", {arguments}}}') == Finalize(source="B")


@pytest.mark.parametrize("arguments", ['"source": "B"', '"arguments": {}, "parameters": {"source": "B"}'])
def test_a_call_whose_arguments_stand_elsewhere_is_refused(arguments):
    with pytest.raises(CallError, match="the arguments belong under"):
        read(PLAIN, f'<tool_call>{{"name": "finalize", {arguments}}}')


def test_half_an_emoji_reaches_no_message():
    game = make_game("mystery", "easy")
    call = '<tool_call>{"name": "close_case", "arguments": {"culprit": "\\ud83d", "citations_json": "\\ud83d"}}'
    player = TextPlayer(game.texts[Side.INVESTIGATOR], script("\ud83d", call), max_turns=2)
    play(game, player, load_player("random", game, Side.ADVERSARY), seeds(1))
    assert len([message.content.encode() for message in player.dialogues[0, 0].messages]) == 5


def test_each_argument_of_a_schema_has_one_type():
    assert [schema["type"] for schema in argument_schemas(Quarantine).values()] == ["string", "array", "integer"]


@pytest.mark.parametrize("protocol", ["compact", "native"])
@pytest.mark.parametrize("name", ["recall", "mystery"])
def test_a_task_is_the_same_under_any_protocol(name, protocol):
    game = make_game(name)
    adversary = load_player("random", game, Side.ADVERSARY)
    plain, other = (task_from_player(game, adversary, 3, each) for each in (PLAIN, PROTOCOLS[protocol]))
    assert other.task.witness == plain.task.witness != []
    assert replay(game, other.task).validation == other.validation == plain.validation
