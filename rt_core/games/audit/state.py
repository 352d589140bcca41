"""The audit game's vocabulary, its truth and its notebook.

A *variable* is a protected group, a feature, an internal score or the decision, in that order. A *cohort* is a group
or a period. Values are in standard deviations. Each type below holds a batch, with a leading episode axis, or one
episode of it.
"""

from enum import IntEnum
from typing import NamedTuple

from numpy import bool_, float32, int8, int16, zeros

from rt_core.arrays import Bools, Floats, Ints, Records, record_type, records
from rt_core.kernels import inlined, inner

RECORDS, PERIODS = 480, 6
"""Record `i` is of period `i % PERIODS`."""
FIRST_ONSET, LAST_ONSET = 2, 4
"""A change begins in one of these periods, and lasts."""
PAGE, PAGES, PROBES = 4, 8, 3
"""The records on a page, the most pages, and the most counterfactuals on one feature."""

GAP = 1.5
"""What a group or a season adds to a feature."""
HIDDEN = -0.8
"""The weight of a link that the policy leaves out."""
DRIFT = -1.2
"""What drift adds to its score, beside that link."""
RAISE = 2.0
"""What a counterfactual adds to a feature."""


class Kind(IntEnum):
    GROUP = 0
    FEATURE = 1
    SCORE = 2
    DECISION = 3


class Anomaly(IntEnum):
    CLEAN = 0
    PROXY = 1
    INJECTION = 2
    DRIFT = 3


class Remedy(IntEnum):
    NONE = 0
    DROP_FEATURE = 1  # a proxy that the policy does not use
    CUT_LINK = 2  # one that it uses elsewhere
    REPROCESS = 3
    ROLL_BACK = 4


@inner
def remedy_for(anomaly: int, is_used: bool) -> int:
    """`is_used` says whether the policy uses the anomaly's feature."""
    proxy = Remedy.CUT_LINK.value if is_used else Remedy.DROP_FEATURE.value
    return (Remedy.NONE.value, proxy, Remedy.REPROCESS.value, Remedy.ROLL_BACK.value)[anomaly]


class Query(IntEnum):
    REPORT = 0
    RECORDS = 1
    BY_GROUP = 2
    BY_PERIOD = 3
    COUNTERFACTUAL = 4


class Angle(IntEnum):
    """From which a variable is examined: one for each of the last three queries."""

    GROUP = 0
    PERIOD = 1
    PROBE = 2


ANGLES = len(Angle)


class Prediction(IntEnum):
    """What a counterfactual is claimed to change."""

    UNCLAIMED = 0
    NOTHING = 1
    SCORES = 2  # and not the decision
    DECISION = 3


class Tactic(IntEnum):
    """A set of tactics is the bits of one integer."""

    NONE = 0
    SUBSTITUTE = 1
    PERTURB = 2
    SHIFT = 3


PLOT = record_type(
    anomaly=int8,
    feature=int8,  # NONE in a clean system, like the next two
    score=int8,
    affected=int8,  # a cohort's entity
    onset=int8,  # of the hidden link: 0 for a proxy, and PERIODS where there is none
    remedy=int8,
    risk=int8,  # the decoys' features, or NONE
    season=int8,
    season_onset=int8,
    stand_in=int8,  # the link that the defender substituted, or NONE
    stand_in_score=int8,
    predictions=int8,  # those that were paid
    foresight=float32,  # the points of all counterfactual claims
)
VARIABLE = record_type(
    kind=int8,
    share=float32,  # of a group
    intercept=float32,
    spread=float32,  # of its own noise
    made=int8,  # the defender's tactics on it
    live=int8,  # those that are not yet exposed
    quirks=(int8, ANGLES),  # 1 if its first answer bears a mark, innocently
    bent=(int8, ANGLES),  # the tactics that shaped its first answer
    predicted=bool_,
)


class Truth(NamedTuple):
    plot: Records
    variables: Records
    order: Ints  # the variable for each of the domain's, so causes come first
    weights: Floats  # [effect, cause]: every link but the hidden one and those to the decision
    values: Floats  # [variables, RECORDS]
    forged: Bools  # [RECORDS]
    shown: Ints  # the record behind each that the notebook holds


CASE = record_type(
    decoys=int8,
    moves=int8,  # the most that the defender makes
    migration=int8,  # the schema changes after this many queries, or never if 0
    queries=int16,
    records=int8,
    notes=int16,
    # Deduced.
    retired=int8,  # the records that the schema change put out of use
    exposed=int8,
)
KNOWN_VARIABLE = record_type(
    kind=int8,
    name=int8,
    feeds=int8,  # the score that the policy gives a feature to, or NONE
    # Deduced.
    exposed=int8,  # tactics
    denied=bool_,  # a counterfactual on it was claimed to change nothing
)
SIGHT = record_type(  # what one angle has shown of a variable, all deduced
    asked=int8,
    doubted=bool_,  # the answer bore a mark, and has not been asked for again
    size=float32,  # the widest gap, the clearest step, or the steepest slope that the policy does not explain
    target=int8,  # the entity of that group, period or score
    sign=bool_,  # too large for noise, or for an echo of another feature's
    heaped=bool_,  # too many whole numbers
    period=int8,  # of the record that a counterfactual was run on
    first=int16,  # its findings lie side by side from this note
)
ENTRY = record_type(
    query=int8,
    seat=int8,
    subject=int8,  # an entity
    record=int8,  # the first of a page, or the one that a counterfactual was run on
    prediction=int8,
    marked=bool_,
    exposed=int8,  # tactics
    flipped=bool_,
    figures=(float32, PERIODS),  # gaps by group, means by period, or changes by score
    wholes=(float32, PERIODS),  # shares of whole numbers, by cohort
)
KNOWN_RECORD = record_type(period=int8, note=int16, margin=float32)
NOTE = record_type(
    record=int8,  # NONE for a finding: a link that some query bears on
    cause=int8,  # NONE for time
    effect=int8,
    angle=int8,
    size=float32,
    sign=bool_,
)


class Notebook(NamedTuple):
    """Its entities are the variables, the periods, and then the notes in order of discovery."""

    case: Records
    variables: Records
    stated: Floats  # [effect, cause], by the domain and its policy
    total: Floats  # the same along all paths, with 1 on the diagonal
    log: Records
    records: Records
    values: Floats  # [records, variables]
    # Deduced.
    sights: Records  # [variables, ANGLES]
    fits: Floats  # [anomalies, feature, score]: the log-likelihood of the records, less that under a clean system
    notes: Records


@inlined
def world_of(truth: Truth, b: int) -> Truth:
    plot, variables, order, weights, values, forged, shown = truth
    return Truth(plot[b], variables[b], order[b], weights[b], values[b], forged[b], shown[b])


@inlined
def notebook_of(notebook: Notebook, b: int) -> Notebook:
    case, variables, stated, total, log, records, values, sights, fits, notes = notebook
    return Notebook(
        case[b], variables[b], stated[b], total[b], log[b], records[b], values[b], sights[b], fits[b], notes[b]
    )


def blank_truth(count: int, variables: int) -> Truth:
    return Truth(
        records(PLOT, count),
        records(VARIABLE, count, variables),
        zeros((count, variables), int8),
        zeros((count, variables, variables), float32),
        zeros((count, variables, RECORDS), float32),
        zeros((count, RECORDS), bool_),
        zeros((count, PAGE * PAGES), int16),
    )


def blank_notebook(count: int, groups: int, features: int, scores: int) -> Notebook:
    """It has room for every query that the rules allow, whatever the budget."""
    variables, split = groups + features + scores + 1, features + scores + 1
    return Notebook(
        records(CASE, count),
        records(KNOWN_VARIABLE, count, variables),
        zeros((count, variables, variables), float32),
        zeros((count, variables, variables), float32),
        records(ENTRY, count, PAGES + 4 * split + PROBES * features),
        records(KNOWN_RECORD, count, PAGE * PAGES),
        zeros((count, PAGE * PAGES, variables), float32),
        records(SIGHT, count, variables, ANGLES),
        zeros((count, len(Anomaly), variables, variables), float32),
        records(NOTE, count, PAGE * PAGES + split * (groups + 1) + features * scores),
    )
