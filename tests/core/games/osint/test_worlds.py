"""What nature deals, and what the adversary can make of it."""

import networkx as nx
import numpy as np
import pytest

from rt_core import InputError, Player, Side, make_game, play
from rt_core.arrays import NONE
from rt_core.contract.episodes import Episodes
from rt_core.games.osint.expert import Expert, Priors
from rt_core.games.osint.schema import PAGE, Kind, Lookup, Platform, Question, Relation, Tactic
from rt_core.games.osint.state import Standing
from rt_core.players.scripts import random_actions
from tests.playing import Witness, concealed, seeds, sides

WORST = {"alias_density": 1, "noise_level": 1, "red_herring_rate": 1}
LARGEST = {"hops": (10,), "trails": 4, "snags": 12, "concealments": 12, "budget": 44}
GAMES = {
    **{level: make_game("osint", level) for level in ("easy", "medium", "hard", "unseen")},
    "worst": make_game("osint", **WORST),
    "largest": make_game("osint", **WORST, **LARGEST),
    "longest": make_game("osint", **WORST, **LARGEST | {"trails": 1}),
}
every_game = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)


class Piling(Player):
    """Makes random moves, all at the first hop that allows them."""

    def act(self, turn):
        actions = random_actions(turn, turn.dice(), may_stop=False)
        actions[:, 1] = turn.observation.legal[np.arange(len(turn)), actions[:, 0]].argmax(axis=1)
        return actions


@every_game
def test_each_trail_of_the_question_leads_through_the_facts_to_the_answer_and_those_are_the_supporting_edges(game):
    truth = concealed(game, 100).state.truth
    for plot, nodes, topics, posts, hops, trails, *_ in zip(*truth, strict=True):
        facts = {(post.subject, post.relation): post for post in posts[topics.fact]}
        crossed = []
        for trail in trails[: plot.trails]:
            node, relations = trail.anchor, list(trail.relations[: trail.length])
            while relations or nodes[node].kind == Kind.ALIAS:
                fact = facts[node, Relation.OWNER if nodes[node].kind == Kind.ALIAS else relations.pop(0)]
                node = fact.object
                crossed.append(fact.topic)
                assert not nodes[node].fake
                assert fact.author == NONE or not nodes[fact.author].fake
            assert trail.anchor != node == plot.answer
        assert sorted(crossed) == sorted(hops.topic[: plot.hops])
        aliases = [(alias, fact.object) for (alias, relation), fact in facts.items() if relation == Relation.OWNER]
        assert nx.is_directed_acyclic_graph(nx.DiGraph(aliases))


def test_nature_deals_every_kind_of_question_and_each_number_of_hops():
    truth = make_game("osint", snags=0).deal(seeds(300)).truth
    assert set(zip(truth.plot.question, truth.plot.hops, strict=True)) == {(q, n) for q in Question for n in (5, 6)}
    assert set(truth.plot.trails[truth.plot.question == Question.LINK]) == {2}


@every_game
@pytest.mark.parametrize("adversary", ["random", Piling()], ids=["random", "piling"])
def test_the_witness_reads_every_supporting_edge_and_ends_within_the_budget(game, adversary):
    episodes = Episodes(game, seeds(500), inquiry_budget=100)
    outcome = episodes.play(sides(game, Witness(episodes), adversary))
    assert np.array_equal(outcome.answer["edges"].sum(axis=1), episodes.state.truth.plot.hops)
    assert outcome.metrics["critical_steps"].max() <= game.settings.budget


@every_game
def test_no_true_claim_on_a_trail_is_refuted_and_no_false_one_is_firm(game):
    episodes = Episodes(game, seeds(60), inquiry_budget=60)
    episodes.play(sides(game, "random"))
    (truth, notebook), standings = episodes.state, []
    for row, notes in enumerate(notebook.notes):
        first = truth.nodes.shape[1] + truth.topics.shape[1]
        for entry in np.flatnonzero((notes.kind == Kind.POST) & (notes.object != NONE)):
            index = truth.cast[row, 0, entry] - first
            topic = truth.posts[row, index].topic
            is_true, on_trail = (
                truth.topics[row, topic].fact == index,
                topic in truth.hops[row, : truth.plot[row].hops].topic,
            )
            assert notes[entry].standing != Standing.FIRM or is_true
            assert notes[entry].standing != Standing.REFUTED or not (is_true and on_trail)
            standings.append(notes[entry].standing)
    assert set(standings) == set(Standing)


@pytest.mark.parametrize("tactic", ["split", "collide", "contradict", "derail", "false_trail"])
def test_each_tactic_costs_the_expert_lookups(tactic):
    def lookups(*tactics):
        game = make_game("osint", tactics=tactics)
        return play(game, *sides(game).values(), seeds(500), inquiry_budget=100).metrics["critical_steps"].mean()

    assert lookups(tactic) > lookups() + 0.3


def test_a_derailed_thread_holds_its_fact_on_the_second_page():
    truth = concealed(make_game("osint", tactics=("derail",)), 50).state.truth
    rows, hops = np.nonzero(truth.hops.tactics >> Tactic.DERAIL & 1)
    assert len(rows) > 50
    for row, topic in zip(rows, truth.hops.topic[rows, hops], strict=True):
        posts = truth.posts[row, : truth.plot[row].posts]
        thread = posts[(posts.topic == topic) & (posts.platform == Platform.FORUM) & ~posts.echo]
        assert PAGE <= (thread.age < posts[truth.topics[row, topic].fact].age).sum() < 2 * PAGE


def test_the_expert_has_a_use_for_every_lookup():
    """Its tuned constants pass over three of them, so this one rates those more highly."""
    game, expert = GAMES["hard"], Expert(Priors(own_posts=0.5, mentions=0.3, people=0.3))
    uses = play(game, expert, sides(game)[Side.ADVERSARY], seeds(300)).verbs[Side.INVESTIGATOR].mean(axis=0)
    assert uses[Lookup.SEARCH_POSTS :].min() > 0.1


@pytest.mark.parametrize("setting", WORST)
def test_the_experts_score_falls_as_a_setting_rises(setting):
    games = [make_game("osint", **{setting: value}) for value in (0, 1)]
    clear, murky = (play(game, *sides(game).values(), seeds(1000)).score.mean() for game in games)
    assert murky < clear - 0.01


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"budget": 20}, "the least is 21"),
        ({"hops": (2,)}, "2 hops are too few for 3 trails"),
        ({"noise_level": 1.5}, "game.noise_level = 1.5"),
        ({"weights": {"corect": 1}}, "game.weights.corect"),
        ({"swarm": 7, "budget": 7, "hops": (3,), "snags": 0, "concealments": 0}, "cannot be shared"),
    ],
)
def test_settings_that_make_no_game_are_named(changes, cause):
    with pytest.raises(InputError, match=cause):
        make_game("osint", **changes)
