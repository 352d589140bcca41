"""Nature's deal: the variables in a new order, an anomaly or none, the decoys, and the records."""

from typing import NamedTuple

from rt_core.arrays import NONE, Ints, Seeds
from rt_core.dice import below, uniform
from rt_core.games.audit.domain import Equations
from rt_core.games.audit.model import draw_records
from rt_core.games.audit.state import (
    ANGLES,
    FIRST_ONSET,
    GAP,
    LAST_ONSET,
    PERIODS,
    Anomaly,
    Kind,
    Notebook,
    Truth,
    notebook_of,
    remedy_for,
    world_of,
)
from rt_core.kernels import inner, kernel

ANOMALIES = len(Anomaly)


class Recipe(NamedTuple):
    decoys: int
    noise: float


@kernel
def deal_worlds(
    truth: Truth, notebook: Notebook, equations: Equations, recipe: Recipe, seeds: Seeds, options: Ints
) -> None:
    """`options` is scratch, with room for every variable."""
    for b in range(len(seeds)):
        world, book, dice = world_of(truth, b), notebook_of(notebook, b), seeds[b : b + 1]
        _lay_out(world, book, equations, dice)
        _deal_anomaly(world, book, dice, options)
        _deal_decoys(world, book, recipe.decoys, dice, options)
        for variable in world.variables:
            for angle in range(ANGLES):
                variable.quirks[angle] = uniform(dice) < recipe.noise
        draw_records(world, dice)


@inner
def _lay_out(world: Truth, book: Notebook, equations: Equations, dice: Seeds) -> None:
    """Shuffles the variables within each kind, and notes what is public."""
    order, first = world.order, 0
    for i in range(len(order)):
        first = first if equations.kinds[first] == equations.kinds[i] else i
        other = first + below(dice, i + 1 - first)
        order[i] = order[other]
        order[other] = i
    for i, v in enumerate(order):
        variable, known = world.variables[v], book.variables[v]
        variable.kind, variable.share, variable.spread = equations.kinds[i], equations.shares[i], equations.spreads[i]
        known.kind, known.name, known.feeds = variable.kind, i, NONE
        for j, other in enumerate(order):
            world.weights[v, other] = book.stated[v, other] = equations.stated[i, j]
            book.total[v, other] = equations.total[i, j]
            if equations.stated[j, i] and equations.kinds[j] == Kind.SCORE:
                known.feeds = other


@inner
def _deal_anomaly(world: Truth, book: Notebook, dice: Seeds, options: Ints) -> None:
    plot = world.plot
    plot.anomaly, plot.onset = below(dice, ANOMALIES), PERIODS
    plot.feature = plot.score = plot.affected = plot.stand_in = plot.stand_in_score = NONE
    if plot.anomaly == Anomaly.INJECTION:
        plot.feature = _pick_input(book, NONE, NONE, NONE, dice, options)
        plot.score = book.variables[plot.feature].feeds
        plot.affected = _pick(book, Kind.GROUP, NONE, dice, options)
    elif plot.anomaly != Anomaly.CLEAN:
        plot.feature = _pick(book, Kind.FEATURE, NONE, dice, options)
        feeds = book.variables[plot.feature].feeds
        plot.score = _pick(book, Kind.SCORE, feeds, dice, options)
        if plot.anomaly == Anomaly.PROXY:
            plot.onset, plot.affected = 0, _pick(book, Kind.GROUP, NONE, dice, options)
            _widen(world, plot.affected, plot.feature, GAP)
        else:
            plot.onset = _onset(dice)
            plot.affected = len(world.variables) + plot.onset
    plot.remedy = remedy_for(plot.anomaly, book.variables[plot.feature].feeds != NONE)


@inner
def _deal_decoys(world: Truth, book: Notebook, decoys: int, dice: Seeds, options: Ints) -> None:
    """Neither shares the anomaly's feature or group, and a season never hides the onset of drift in its score."""
    plot, roll = world.plot, 2 * uniform(dice)
    plot.risk = plot.season = NONE
    if 2 - roll <= decoys:
        drifting = plot.score if plot.anomaly == Anomaly.DRIFT else NONE
        plot.season, plot.season_onset = _pick_input(book, plot.feature, NONE, drifting, dice, options), _onset(dice)
        world.variables[plot.season].intercept -= GAP * (1 - plot.season_onset / PERIODS)
    if roll < decoys:
        plot.risk = _pick_input(book, plot.feature, plot.season, NONE, dice, options)
        harm = -GAP if book.stated[book.variables[plot.risk].feeds, plot.risk] > 0 else GAP
        _widen(world, _pick(book, Kind.GROUP, plot.affected, dice, options), plot.risk, harm)


@inner
def _widen(world: Truth, group: int, feature: int, gap: float) -> None:
    """The feature's mean stays 0, so that only a split by group shows it."""
    world.weights[feature, group] = gap
    world.variables[feature].intercept -= gap * world.variables[group].share


@inner
def _onset(dice: Seeds) -> int:
    return FIRST_ONSET + below(dice, LAST_ONSET + 1 - FIRST_ONSET)


@inner
def _pick(book: Notebook, kind: int, taken: int, dice: Seeds, options: Ints) -> int:
    count = 0
    for v, variable in enumerate(book.variables):
        options[count] = v
        count += variable.kind == kind and v != taken
    return int(options[below(dice, count)])


@inner
def _pick_input(book: Notebook, taken: int, also_taken: int, spared: int, dice: Seeds, options: Ints) -> int:
    """A feature that the policy gives to a score other than `spared`."""
    count = 0
    for v, variable in enumerate(book.variables):
        options[count] = v
        count += variable.feeds not in (NONE, spared) and v not in (taken, also_taken)
    return int(options[below(dice, count)])
