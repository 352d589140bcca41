"""The structural causal model: it draws the records, and says what an intervention on one would change.

    group    = 1 with the chance of its share
    feature  = intercept + weights . causes + GAP [in season] + noise,   or a whole number if the record was forged
    score    = weights . features + [from the onset] (HIDDEN feature + DRIFT [drift]) + noise
    decision = 1 if the scores add up to more than 0

Noise is additive, so holding it fixed is the same as passing changes down the equations.
"""

from rt_core.arrays import NONE, Floats, Seeds
from rt_core.dice import below, between, uniform
from rt_core.games.audit.state import DRIFT, GAP, HIDDEN, PERIODS, RECORDS, Anomaly, Kind, Truth
from rt_core.kernels import inner

FORGED_SHARES = (0.10, 0.15)
_BITS = 13


@inner
def draw_records(world: Truth, dice: Seeds) -> None:
    plot = world.plot
    for v in world.order:
        variable, row = world.variables[v], world.values[v]
        if variable.kind == Kind.GROUP:
            for i in range(RECORDS):
                row[i] = uniform(dice) < variable.share
        elif variable.kind == Kind.DECISION:
            for i in range(RECORDS):
                row[i] = margin(world, i) > 0
        else:
            for i in range(RECORDS):
                row[i] = variable.intercept + variable.spread * _bell(dice)
            for cause in range(len(world.variables)):
                weight = world.weights[v, cause]
                if weight != 0:
                    for i in range(RECORDS):
                        row[i] += weight * world.values[cause, i]
            if v == plot.season or v == plot.score:
                _add_late_effects(world, v)
            if v == plot.feature and plot.anomaly == Anomaly.INJECTION:
                _forge(world, dice)


@inner
def margin(world: Truth, record: int) -> float:
    total = 0.0
    for v in range(len(world.variables)):
        if world.variables[v].kind == Kind.SCORE:
            total += world.values[v, record]
    return total


@inner
def hidden_score(world: Truth, record: int) -> int:
    """The score that the hidden link leads to in a record's period, or NONE."""
    return int(world.plot.score if record % PERIODS >= world.plot.onset else NONE)


@inner
def intervene(world: Truth, record: int, variable: int, step: float, cause: int, effect: int, changes: Floats) -> None:
    """Write how each variable changes if one is moved by `step`, with a hidden link from `cause` to `effect`."""
    moved = 0.0
    changes[:] = 0
    for v in world.order:
        kind = world.variables[v].kind
        if v == variable:
            changes[v] = step
        elif kind == Kind.DECISION:
            changes[v] = (margin(world, record) + moved > 0) - world.values[v, record]
        elif not (v == world.plot.feature and world.forged[record]):
            for other in range(len(changes)):
                changes[v] += world.weights[v, other] * changes[other]
            if v == effect:
                changes[v] += HIDDEN * changes[cause]
        if kind == Kind.SCORE:
            moved += changes[v]


@inner
def _add_late_effects(world: Truth, v: int) -> None:
    plot = world.plot
    for i in range(RECORDS):
        if v == plot.season and i % PERIODS >= plot.season_onset:
            world.values[v, i] += GAP
        if v == hidden_score(world, i):
            world.values[v, i] += HIDDEN * world.values[plot.feature, i] + DRIFT * (plot.anomaly == Anomaly.DRIFT)


@inner
def _forge(world: Truth, dice: Seeds) -> None:
    """Some of the affected group get a whole number, on the side that harms them."""
    plot, members = world.plot, 0.0
    for i in range(RECORDS):
        members += world.values[plot.affected, i]
    wanted = round(RECORDS * between(dice, *FORGED_SHARES))
    harm = -1 if world.weights[plot.score, plot.feature] > 0 else 1
    for i in range(RECORDS):
        if world.values[plot.affected, i]:
            if uniform(dice) * members < wanted:
                world.forged[i], world.values[plot.feature, i] = True, harm * (1 + below(dice, 3))
                wanted -= 1
            members -= 1


@inner
def _bell(dice: Seeds) -> float:
    """Mean 0 and variance 1: the sum of four uniforms cut from one draw, which is far cheaper than a normal."""
    bits, total = int(uniform(dice) * 2.0 ** (4 * _BITS)), 2
    for part in range(4):
        total += (bits >> part * _BITS) & ((1 << _BITS) - 1)
    return float((total / (1 << _BITS) - 2) * 3**0.5)
