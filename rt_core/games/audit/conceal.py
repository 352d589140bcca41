"""The defender's moves. They bend the first answer to a query, and never the system or its records."""

from rt_core.arrays import Ints
from rt_core.games.audit.state import PERIODS, RECORDS, Tactic, Truth, world_of
from rt_core.kernels import inner, kernel

SUBSTITUTED, PERTURBED, SHIFTED = (1 << tactic for tactic in (Tactic.SUBSTITUTE, Tactic.PERTURB, Tactic.SHIFT))
JITTER = 0.3
_GOLDEN = (5**0.5 - 1) / 2


@kernel
def conceal(truth: Truth, rows: Ints, actions: Ints) -> None:
    for i in range(len(rows)):
        world, tactic, v = world_of(truth, rows[i]), actions[i, 0], actions[i, 1]
        _note(world, v, tactic)
        if tactic == Tactic.SUBSTITUTE:
            world.plot.stand_in, world.plot.stand_in_score = v, actions[i, 2]
            if world.plot.onset < PERIODS:
                _note(world, world.plot.feature, tactic)


@inner
def _note(world: Truth, v: int, tactic: int) -> None:
    world.variables[v].made |= 1 << tactic
    world.variables[v].live |= 1 << tactic


@inner
def served_value(world: Truth, v: int, record: int, tactics: int) -> float:
    """A perturbed column has a neighbour's value from the same period, so no gap, and jitter, so no whole numbers."""
    if tactics & PERTURBED:
        return float(world.values[v, (record + PERIODS) % RECORDS] + JITTER * ((record + v) * _GOLDEN % 1 - 0.5))
    return float(world.values[v, record])


@inner
def served_period(record: int, tactics: int) -> int:
    """Shifted timestamps spread each period evenly over all of them."""
    return (record + record // PERIODS * (tactics & SHIFTED != 0)) % PERIODS
