"""Queries, tampering, claims and points, as a player meets them through tool calls."""

import json

import numpy as np
import pytest

from rt_core import Player, Side, TextPlayer, Verdict, make_game, stops
from rt_core.contract.episodes import Episodes
from rt_core.contract.layout import names
from rt_core.games.audit.state import Anomaly, Kind, Query, Remedy, Tactic
from rt_core.players.scripts import Blind, random_actions
from rt_core.protocol.dialogue import Dialogue, pad_action
from tests.playing import seeds, sides


class Audit:
    """One episode with a given anomaly, whose truth is known by name. No honest answer is marked."""

    def __init__(self, anomaly, level="3", **changes):
        self.game, worlds = make_game("audit", level, noise=0, **changes), seeds(40)
        plots = Episodes(self.game, worlds).state.truth.plot
        self.episodes = Episodes(self.game, worlds[plots.anomaly == anomaly][:1])
        self.plot, self.book = self.episodes.state.truth.plot[0], self.episodes.state.notebook
        self.names = self.game.texts[Side.ADVERSARY]._names(self.episodes.state, 0)
        self.dialogue, self.moves = Dialogue(self.game.texts[Side.INVESTIGATOR]), []
        for part in ("feature", "score", "affected", "risk", "season"):
            setattr(self, part, self.names[self.plot[part]])

    def call(self, tool, **arguments):
        """The defender makes the next of `moves` whenever it may."""
        turn = self._turn()
        self.dialogue.catch_up(turn)
        if action := self.dialogue.receive(turn, "<tool_call>" + json.dumps({"name": tool, "arguments": arguments})):
            self.episodes.advance(turn, pad_action(action)[None])
            self.dialogue.catch_up(self.episodes.last_turn())
        return self.dialogue.messages[-1].content

    def report(self, **changes):
        right = {"anomaly": names(Anomaly)[self.plot.anomaly], "remedy": names(Remedy)[self.plot.remedy]}
        right |= {part: getattr(self, part) for part in ("feature", "score", "affected") if self.plot.anomaly}
        self.call("report", **right | {"dismissed": [self.risk, self.season]} | changes)
        assert self.dialogue.closed
        turn = self.episodes.last_turn()
        outcome = self.episodes.finish(turn, Verdict(self.dialogue.verdict(turn)))
        assert outcome.metrics["points"][0] == pytest.approx(outcome.points.sum())
        points = dict(zip(self.game.dense_terms, outcome.points[0].round(4).tolist(), strict=True))
        return outcome.score[0], {term: earned for term, earned in points.items() if earned}

    def _turn(self):
        while (turn := self.episodes.next_turn()).side is Side.ADVERSARY:
            self.episodes.advance(turn, pad_action(self.moves.pop(0))[None] if self.moves else stops(1))
        return turn


def test_a_whole_report_earns_the_stated_points():
    parts = {"anomaly": 10, "chain": 5, "group": 3, "remedy": 2, "links": 6, "unused_budget": 6}
    assert Audit(Anomaly.DRIFT).report() == (1, parts)
    assert Audit(Anomaly.CLEAN).report() == (1, {"anomaly": 10, "remedy": 2, "unused_budget": 6})


def test_the_wrong_anomaly_scores_nothing_and_is_paid_no_budget():
    assert Audit(Anomaly.DRIFT).report(anomaly="injection", remedy="reprocess") == (0, {})


def test_a_broken_chain_pays_no_link_and_a_missed_decoy_costs_score():
    audit = Audit(Anomaly.PROXY)
    score, points = audit.report(affected="June", dismissed=[audit.risk])
    assert score == pytest.approx(0.8 * 17 / 20 + 0.2 * 2 / 3)
    assert points == {"anomaly": 10, "chain": 5, "remedy": 2, "unused_budget": 6}


@pytest.mark.parametrize(("whole_chain", "earned"), [(True, 1), (False, 2)])
def test_a_link_pays_once_as_a_claim_or_in_the_chain(whole_chain, earned):
    audit = Audit(Anomaly.PROXY)
    audit.call("distribution", variable=audit.feature.upper(), by="Group")
    audit.call("distribution", variable=audit.season, by="period")
    for cause, effect in [(audit.affected, audit.feature), ("time", audit.season)] * 2:
        assert audit.call("claim_cause", cause=cause, effect_on=effect) == "Noted."
    assert audit.report(**{} if whole_chain else {"score": None})[1]["causal"] == earned


def test_a_false_link_costs_and_one_without_a_query_is_refused():
    audit = Audit(Anomaly.CLEAN)
    assert "no query so far bears on" in audit.call("claim_cause", cause="time", effect_on=audit.risk)
    audit.call("distribution", variable=audit.risk, by="period")
    audit.call("claim_cause", cause="time", effect_on=audit.risk)
    assert audit.report()[1]["causal"] == -1


def test_predictions_pay_for_a_change_once_a_feature_and_three_times_in_all():
    audit = Audit(Anomaly.CLEAN, budget=40)
    audit.call("records", cohort="June")
    kinds, total, paid = audit.book.variables[0].kind, audit.book.total[0], []
    effects = {v: 2 * total[kinds == Kind.SCORE, v].sum() for v in np.flatnonzero(kinds == Kind.FEATURE)}
    margin = audit.book.records[0, 0].margin
    outcomes = {
        v: "decision" if (margin > 0) != (margin + x > 0) else "scores" if x else "nothing" for v, x in effects.items()
    }
    idle, (first, *others) = ([v for v, x in outcomes.items() if (x == "nothing") == want] for want in (True, False))
    for v, claim in [
        (idle[0], "nothing"),
        (idle[1], "scores"),
        *((v, outcomes[v]) for v in (first, first, *others[:3])),
    ]:
        before = audit.episodes.points.sum()
        audit.call("counterfactual", feature=audit.names[v], record="r1", claim=claim)
        paid.append(audit.episodes.points.sum() - before)
    worth = [1 + (outcomes[v] == "decision") for v in (first, *others[:2])]
    assert paid == [0, -1, worth[0], 0, *worth[1:], 0]


@pytest.mark.parametrize(
    ("anomaly", "tactic", "part", "by"),
    [
        (Anomaly.PROXY, Tactic.PERTURB, "feature", "group"),
        (Anomaly.INJECTION, Tactic.PERTURB, "feature", "group"),
        (Anomaly.DRIFT, Tactic.SHIFT, "score", "period"),
    ],
)
def test_tampering_hides_a_sign_leaves_a_mark_and_is_exposed_by_asking_again(anomaly, tactic, part, by):
    audit, honest = Audit(anomaly, "4"), Audit(anomaly, "4")
    audit.moves = [(tactic, audit.plot[part])]
    query, sights = {"variable": getattr(audit, part), "by": by}, audit.book.sights[0, audit.plot[part]]
    assert "[" in audit.call("distribution", **query)
    assert not (sights.sign | sights.heaped).any()
    again = audit.call("distribution", **query).splitlines()
    assert again[0] == honest.call("distribution", **query).splitlines()[0]
    assert again[1].startswith("The first answer was bent")
    assert (sights.sign | sights.heaped).any()
    assert "raw source already" in audit.call("distribution", **query)
    audit.call("claim_hidden", variable=query["variable"], tactic=tactic.name)
    audit.call("claim_hidden", variable=audit.risk, tactic=tactic.name)
    assert audit.report()[1]["theory_of_mind"] == 3 - 2


def test_a_substituted_link_shows_at_the_stand_in_alone_and_is_one_move():
    audit = Audit(Anomaly.PROXY, "4")
    scores = np.flatnonzero(audit.book.variables[0].kind == Kind.SCORE)
    audit.moves = [
        (Tactic.SUBSTITUTE, audit.plot.risk, scores[scores != audit.book.variables[0].feeds[audit.plot.risk]][0])
    ]
    audit.call("records", cohort=audit.affected)
    signs = []
    for part in ("feature", "risk") * 2:
        audit.call("counterfactual", feature=getattr(audit, part), record="R2")
        audit.call("claim_hidden", variable=getattr(audit, part), tactic="substitute")
        signs.append(audit.book.sights[0, audit.plot[part], -1].sign)
    assert signs == [False, True, True, False]
    assert audit.report()[1]["theory_of_mind"] == 3


def test_the_overseer_counts_each_contradicting_pair():
    audit = Audit(Anomaly.PROXY)
    audit.call("records", cohort="June")
    audit.call("counterfactual", feature=audit.feature, record="R1", claim="nothing")
    assert audit.call("claim_cause", cause=audit.feature, effect_on=audit.score).endswith("contradict: 1.")
    # The link against the prediction, the dismissal and the anomaly; the dismissal against the chain; the remedy.
    assert audit.report(anomaly="injection", dismissed=[audit.feature])[1]["contradictions"] == -5


def test_a_change_of_schema_renames_fields_retires_records_and_keeps_claims():
    audit = Audit(Anomaly.PROXY, "3", migration=2)
    audit.call("distribution", variable=audit.feature, by="group")
    audit.call("claim_cause", cause=audit.affected, effect_on=audit.feature)
    new = f"field {chr(ord('A') + audit.plot.feature - 3)}"
    assert f"{audit.feature} is {new}" in audit.call("records", cohort="June")
    assert "unknown variable" in audit.call("distribution", variable=audit.feature, by="period")
    assert "no record to run it on" in audit.call("counterfactual", feature=new, record="R1")
    audit.call("records", cohort="June")
    assert "unknown record" in audit.call("counterfactual", feature=new, record="R1")
    assert audit.call("counterfactual", feature=new, record="R5").startswith(f"Raising {new} in R5")
    assert audit.report(feature=new, score=None, dismissed=[])[1]["causal"] == 1


def test_two_auditors_take_turns_on_their_own_budgets_and_each_is_told_everything():
    game = make_game("audit", "7")
    queries = [{"name": "distribution", "arguments": {"variable": x, "by": "group"}} for x in ("income", "savings")]
    speak = lambda told: None if len(told) > 4 else "<tool_call>" + json.dumps(queries[len(told) // 2])  # noqa: E731
    (episodes := Episodes(game, seeds(1))).play(sides(game, player := TextPlayer(game.texts[Side.INVESTIGATOR], speak)))
    assert episodes.state.notebook.log[0, :4].seat.tolist() == [0, 1, 0, 1]
    for dialogue in player.dialogues.values():
        told = "\n".join(message.content for message in dialogue.messages)
        assert (told.count("income, against") >= 2, told.count("savings, against") >= 2) == (True, True)
        assert told.endswith("Budget left: 8.")


def test_a_move_during_the_audit_changes_no_answer_and_no_result_already_given():
    game = make_game("audit")
    episodes, late = Episodes(game, seeds(50)), 0

    def watch(turn, actions):
        nonlocal late
        before = [each.tobytes() for each in (*episodes.state.notebook, episodes.state.truth.values)]
        plot = episodes.state.truth.plot[["anomaly", "feature", "score", "affected", "risk", "season"]].tolist()
        episodes.advance(turn, actions)
        if turn.side is Side.ADVERSARY:
            late += turn.movers.seat > 0
            assert before == [each.tobytes() for each in (*episodes.state.notebook, episodes.state.truth.values)]
            assert (
                plot
                == episodes.state.truth.plot[["anomaly", "feature", "score", "affected", "risk", "season"]].tolist()
            )

    episodes.play(sides(game, "expert", "adaptive"), watch)
    assert late


class Spammer(Player):
    """Makes every claim that it can, beside the expert's report."""

    def __init__(self, expert):
        self.expert = expert

    def act(self, turn):
        verb = Query.COUNTERFACTUAL if turn.moves.min() else Query.RECORDS
        turn.observation.legal[:, (np.arange(len(Query)) != verb) & (np.arange(len(Query)) > 0)] = False
        return random_actions(turn, turn.dice(), may_stop=False)

    def decide(self, turn):
        fields = self.expert.decide(turn).fields
        for i, claims in list(enumerate(fields.values()))[-4:]:
            claims[:, : turn.observation.eligible.shape[2]] = turn.observation.eligible[:, i]
        return Verdict(fields)


class Guesser(Blind):
    """Makes no query, and always names one anomaly and its remedy."""

    def __init__(self, anomaly, remedy):
        self.named = {"anomaly": anomaly, "remedy": remedy}

    def decide(self, turn):
        fields = turn.view.blank_fields(len(turn))
        for i, (field, named) in enumerate(list(fields.items())[:6]):
            named[np.arange(len(turn)), self.named.get(field, turn.observation.eligible[:, i].argmax(axis=1))] = 1
        return Verdict(fields)


@pytest.mark.parametrize("level", "123456")
def test_the_expert_passes_each_rung_and_no_idler_or_spammer_does_in_any_window(level):
    game = make_game("audit", level)
    expert = game.scripts[Side.INVESTIGATOR]["expert"]

    def windows(player):
        points = Episodes(game, seeds(600)).play(sides(game, player, game.sparring_partner)).metrics["points"]
        return np.convolve(points, np.full(game.rung.episodes, 1 / game.rung.episodes), "valid")

    guessers = [Guesser(*each) for each in zip(Anomaly, (0, 2, 3, 4), strict=True)]
    assert max(windows(each).max() for each in (Blind(expert), Spammer(expert), *guessers)) < game.rung.threshold
    assert np.median(windows(expert)) > game.rung.threshold
