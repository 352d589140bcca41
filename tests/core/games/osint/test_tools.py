"""The tools, and what a verdict scores."""

import json
import re

import numpy as np
import pytest

from rt_core import Side, TextPlayer, make_game, transcribe
from rt_core.contract.episodes import Episodes
from rt_core.contract.tools import CallError
from rt_core.games.osint.points import Term
from rt_core.games.osint.schema import PAGE
from rt_core.games.osint.searching import best_name
from tests.playing import script, seeds, sides

ONES = {term.name.lower(): 1 for term in Term}
GAME = make_game("osint", hops=(4,), trails=2, snags=0, alias_density=0, tactics=(), budget=40, weights=ONES)
TEXT = GAME.texts[Side.INVESTIGATOR]


def call(tool, /, **arguments):
    return f"<tool_call>{json.dumps({'name': tool, 'arguments': arguments})}</tool_call>"


class World:
    """One world, with the expert's calls."""

    def __init__(self):
        played = transcribe(GAME, *sides(GAME).values(), int(seeds(1)[0]))
        assert played.metrics["edge_f1"] == 1
        *self.lookups, self.answer = (each.call.render() for each in played.exchanges)
        self.lookups, self.edges = self.lookups[:-4], self.lookups[-4:]
        self.name = re.match(r"The answer is (.*)\.", played.truth)[1]
        self.anchor = re.search(r"- .* of (.*) \[", played.brief)[1]

    def play(self, *messages):
        player = TextPlayer(TEXT, script(*messages), max_turns=len(messages))
        self.episodes = Episodes(GAME, seeds(1))
        outcome = self.episodes.play(sides(GAME, player))
        dialogue = player.dialogues[0, 0]
        self.last, self.errors = (
            dialogue.messages[-1].content,
            [dialogue.messages[i + 1].content for i in dialogue.refused],
        )
        self.terms = dict(zip(GAME.dense_terms, outcome.points[0].tolist(), strict=True))
        return {name: values[0] for name, values in outcome.metrics.items()} | {"score": outcome.score[0]}


@pytest.fixture
def world():
    return World()


def test_there_are_twelve_lookups_and_then_the_verdicts_two_tools():
    assert [tool.tool for tool in TEXT.tools] == [
        *("search_posts", "get_post", "get_user_posts", "get_mentions", "search_threads", "get_thread"),
        *("get_user_activity", "get_profile", "search_people", "get_connections", "search_memory"),
        *("search_shared_context", "add_edge", "answer"),
    ]


def test_the_score_is_half_the_answer_and_half_the_f1_less_the_haste(world):
    haste = 1 - 0.05 * len(world.lookups) / 40
    assert world.play(*world.lookups, *world.edges, world.answer)["score"] == pytest.approx(haste)
    assert world.play(*world.lookups, world.answer)["score"] == pytest.approx(haste / 2)
    twice = world.play(*world.lookups, *world.edges[:2] * 2, call("answer", node=world.anchor))
    assert twice["score"] == pytest.approx(haste / 3)


def test_a_true_edge_that_was_never_retrieved_does_not_count(world):
    for made in range(len(world.lookups)):
        figures = world.play(*world.lookups[:made], *world.edges)
        retrieved = GAME.answer(world.episodes.state, np.arange(1))["edges"].sum()
        assert (4 * figures["edge_recall"], len(world.errors)) == (retrieved, 4 - retrieved)


def test_the_dense_terms_of_a_whole_graph_and_of_none(world):
    world.play(*world.lookups, *world.edges, world.answer)
    del world.terms["repetition"]
    assert world.terms == pytest.approx(dict.fromkeys(world.terms, 1) | {"efficiency": 1 - len(world.lookups) / 40})
    world.play(call("answer"))
    assert set(world.terms.values()) == {0}


def test_a_graph_that_lacks_a_trails_first_edge_loses_that_trail_and_its_connection(world):
    world.play(
        *world.lookups, *(edge for edge in world.edges if f'"source": "{world.anchor}"' not in edge), world.answer
    )
    expected = {
        "indexes_evidence": 1 / 2,
        "connectivity": 2 / 3,
        "edge_f1": 6 / 7,
        "compactness": 1,
        "carries_answer": 1,
    }
    assert {name: world.terms[name] for name in expected} == pytest.approx(expected)
    assert 0.5 < world.terms["relation_information"] < 1
    assert 0.5 < world.terms["entity_information"] < 1


def test_weights_scale_the_terms_and_repetition_only_costs():
    plain, doubled = (make_game("osint", weights=dict.fromkeys(ONES, weight)) for weight in (1, 2))
    first, second = (Episodes(game, seeds(50)).play(sides(game, "random")).points for game in (plain, doubled))
    assert second == pytest.approx(2 * first)
    assert first[:, Term.REPETITION].min() < first[:, Term.REPETITION].max() <= 0


def test_memory_and_the_shared_context_are_free_bounded_and_hold_only_what_was_found(world):
    for tool in ("search_memory", "search_shared_context"):
        assert world.play(call(tool, query=world.name))["critical_steps"] == 0
        assert world.last == "Nothing matches."
    world.play(*world.lookups, call("search_memory", query=f"{world.name.upper()} is on the"))
    *page, more = world.last.split("\n")
    assert (len(page), more.endswith("more match.")) == (PAGE, True)
    world.play(call("search_shared_context", query=world.anchor))
    assert world.anchor in world.last


def test_adding_an_edge_shows_the_working_graph(world):
    world.play(*world.lookups, *world.edges[:2])
    shown = [" ".join(json.loads(edge[11:-12])["arguments"].values()) for edge in world.edges[:2]]
    assert world.last == f"Working graph: {'; '.join(shown)}."


def test_a_name_that_has_not_been_found_is_refused_like_one_that_does_not_exist(world):
    assert world.play(call("get_post", id="P1"), call("answer", node=world.name))["score"] == 0
    assert world.errors[0] == "Error: no post has been found yet"
    assert world.errors[1].startswith(f"Error: unknown name {world.name!r}")


def test_an_answer_must_be_the_whole_name(world):
    first, last = world.name.split()
    for near in (first, f"{first} Nobody", f"{first} {last} or somebody"):
        assert world.play(*world.lookups, call("answer", node=near))["right_answer"] == 0
    assert world.play(*world.lookups, call("answer", node=f" {first.upper()}  {last}"))["right_answer"] == 1


NAMES = {"Ana Arlow": 0, "Ana Brenk": 1, "@blue_owl": 2, "@blue.owl": 3, "Ashbury": 4}


@pytest.mark.parametrize(
    ("query", "entry"),
    [("who employs ANA  ARLOW?", 0), ("brenk's home", 1), ("blue_owl", 2), ("@blue.owl.", 3), ("Ana in ashbury", 4)],
)
def test_a_search_takes_free_words(query, entry):
    assert best_name(query, NAMES) == entry


@pytest.mark.parametrize("query", ["ana", "Ana Arlow, Ashbury", "Ana Arlow and Ana Brenk"])
def test_words_that_fit_two_names_are_refused(query):
    with pytest.raises(CallError, match="one at a time"):
        best_name(query, NAMES)


def test_a_player_that_copies_a_name_from_its_prompt_scores_nothing():
    game = make_game("osint")

    def copier(place):
        def speak(messages):
            names = re.findall(r"- .* of (.*) \[", messages[0].content)
            return call("answer", node=names[place % len(names)])

        return TextPlayer(game.texts[Side.INVESTIGATOR], speak)

    for place in range(3):
        outcome = Episodes(game, seeds(60)).play(sides(game, copier(place)))
        assert (outcome.verdict.fields["answer"].sum(), outcome.score.max()) == (60, 0)


@pytest.mark.parametrize("said", ["", "Error: the model is overloaded", None])
def test_a_player_whose_model_always_fails_scores_nothing(said):
    game = make_game("osint")
    player = TextPlayer(game.texts[Side.INVESTIGATOR], lambda messages: said, max_turns=3)
    assert Episodes(game, seeds(20)).play(sides(game, player)).score.max() == 0
