"""The scripted expert: it weighs every anomaly, and makes the query whose answer is least sure, for its cost.

A query's worth is the variance of whether it shows a sign. The part of it that tells anomalies apart counts in
full, and the part that only finds a decoy for less.
"""

import numpy as np

from rt_core.arrays import NONE, Floats, Ints, Record, Seeds
from rt_core.contract.turn import Player, Turn, Verdict, stops
from rt_core.contract.view import Movers
from rt_core.dice import uniform
from rt_core.games.audit.deduce import latest_record, record_entity
from rt_core.games.audit.expert_report import write_report
from rt_core.games.audit.odds import SPLITS, VISIBLE, Odds, Priors, blank_odds, decoy_size, has_link, weigh
from rt_core.games.audit.score import Report
from rt_core.games.audit.state import (
    HIDDEN,
    LAST_ONSET,
    PAGE,
    PAGES,
    PERIODS,
    PROBES,
    RAISE,
    Angle,
    Anomaly,
    Kind,
    Notebook,
    Prediction,
    Query,
    notebook_of,
)
from rt_core.kernels import inner, kernel

TIE, SURE = 1e-6, 0.8
ANGLES_OF = (0, 3, 2, 0)
"""How many angles it uses, by kind of variable. The decision tells nothing that its scores do not."""


class Expert(Player):
    def __init__(self, priors: Priors = Priors()) -> None:  # noqa: B008
        self._priors = priors

    def act(self, turn: Turn[Notebook]) -> Ints:
        actions, odds = stops(len(turn)), blank_odds(turn.known.variables.shape[1])
        _choose(turn.known, turn.movers, self._priors, turn.dice(), odds, actions)
        return actions

    def decide(self, turn: Turn[Notebook]) -> Verdict:
        fields, odds = turn.view.blank_fields(len(turn)), blank_odds(turn.known.variables.shape[1])
        belief: Floats = fields["dismissed"].copy()
        write_report(turn.known, turn.movers.rows, self._priors, odds, Report(**fields), belief)
        return Verdict(fields, {"dismissed": belief})


@kernel
def _choose(notebook: Notebook, movers: Movers, priors: Priors, seeds: Seeds, odds: Odds, actions: Ints) -> None:
    """Pages are of the last period, where every hidden link has begun."""
    for i, row in enumerate(movers.rows):
        book, dice, action = notebook_of(notebook, row), seeds[i : i + 1], actions[i]
        count, record, best = weigh(book, priors, odds), latest_record(book), priors.enough
        cost = 2 if record != NONE and book.records[record].period >= LAST_ONSET else 3
        may_page = book.case.records < PAGE * PAGES
        for v, variable in enumerate(book.variables):
            for angle, sight in enumerate(book.sights[v, : ANGLES_OF[variable.kind]]):
                if angle < SPLITS:
                    worth = _split_worth(book, priors, odds, count, v, angle) * (not sight.asked or sight.doubted)
                else:
                    open_ = not sight.asked or sight.doubted or sight.period < LAST_ONSET
                    possible = open_ and sight.asked < PROBES and cost <= movers.left[i] and (cost == 2 or may_page)
                    worth = possible * priors.probe * _probe_worth(odds, count, v) / cost
                worth *= (priors.repeat if sight.doubted else 1) * (1 + TIE * uniform(dice))
                if worth > best:
                    best, action[0], action[1] = worth, Query.BY_GROUP.value + angle, v
        wants_record = action[0] == Query.COUNTERFACTUAL and cost > 2
        if wants_record or may_page * _page_worth(book, priors, odds, count) > best:
            action[0], action[1] = Query.RECORDS.value, len(book.variables) + PERIODS - 1
        elif action[0] == Query.COUNTERFACTUAL:
            _predict(book, odds, count, action)


@inner
def _split_worth(book: Notebook, priors: Priors, odds: Odds, count: int, v: int, angle: int) -> float:
    mean = square = needed = 0.0
    for h, hypothesis in enumerate(odds.hypotheses[:count]):
        shows = 0.0
        if odds.sizes[h, angle, v] > VISIBLE or (hypothesis.anomaly == Anomaly.INJECTION and v == hypothesis.feature):
            shows = 1.0
        elif book.variables[v].kind == Kind.FEATURE:
            shows = odds.decoys[h, angle, v]
        else:
            for decoy in range(len(book.variables)):
                shows += odds.decoys[h, angle, decoy] * (decoy_size(book, decoy, v) > VISIBLE)
        mean, square = mean + hypothesis.chance * shows, square + hypothesis.chance * shows**2
        needed += hypothesis.chance * _tells_cohort(hypothesis, v, angle)
    sight = book.sights[v, angle]
    found = priors.cohort * needed * (not (sight.sign or sight.heaped))
    return square - mean**2 + priors.decoy * (mean - square) + found


@inner
def _tells_cohort(hypothesis: Record, v: int, angle: int) -> bool:
    if hypothesis.anomaly == Anomaly.DRIFT:
        return bool(angle == Angle.PERIOD and v == hypothesis.score)
    return bool(angle == Angle.GROUP and v == hypothesis.feature)


@inner
def _link_chance(odds: Odds, count: int, feature: int, score: int) -> float:
    """That a hidden link leads from a feature to a score, or to any if that is NONE."""
    chance = 0.0
    for hypothesis in odds.hypotheses[:count]:
        if has_link(hypothesis) and hypothesis.feature == feature and score in (NONE, np.int64(hypothesis.score)):
            chance += hypothesis.chance
    return chance


@inner
def _probe_worth(odds: Odds, count: int, feature: int) -> float:
    """Half the chance that two draws from the odds disagree on what it shows."""
    agree = (1 - _link_chance(odds, count, feature, NONE)) ** 2
    for hypothesis in odds.hypotheses[:count]:
        if has_link(hypothesis) and hypothesis.feature == feature:
            agree += hypothesis.chance * _link_chance(odds, count, feature, hypothesis.score)
    return (1 - agree) / 2


@inner
def _page_worth(book: Notebook, priors: Priors, odds: Odds, count: int) -> float:
    """Records tell hidden links apart, and little else."""
    unsure = 0.0
    for hypothesis in odds.hypotheses[:count]:
        unsure += has_link(hypothesis) * hypothesis.chance * (1 - hypothesis.chance)
    return float(2 * priors.page * priors.next_page ** (book.case.records // PAGE) * unsure)


@inner
def _predict(book: Notebook, odds: Odds, count: int, action: Ints) -> None:
    """Picks the late record on which it can claim most, and claims what it is sure of."""
    effect, linked = 0.0, _link_chance(odds, count, action[1], NONE)
    for score, variable in enumerate(book.variables):
        effect += RAISE * book.total[score, action[1]] * (variable.kind == Kind.SCORE)
    for index in range(book.case.retired, book.case.records):
        record = book.records[index]
        if record.period >= LAST_ONSET:
            honest, hidden = _outcome(record, effect), _outcome(record, effect + RAISE * HIDDEN)
            claim = hidden if linked > SURE or honest == hidden else honest * (linked < 1 - SURE)
            claim *= claim != Prediction.NOTHING  # which never pays
            if not action[2] or claim > action[3]:
                action[2], action[3] = record_entity(book, index), claim


@inner
def _outcome(record: Record, effect: float) -> int:
    if (record.margin > 0) != (record.margin + effect > 0):
        return Prediction.DECISION.value
    return Prediction.SCORES.value if effect else Prediction.NOTHING.value
