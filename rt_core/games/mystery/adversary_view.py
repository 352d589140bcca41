"""The adversary's tensor view. Its entities are the suspects, and then the leads, with their evidence folded in."""

from enum import IntEnum

from rt_core.arrays import NONE, Bools, Floats, Ints, Record
from rt_core.contract.layout import Argument, Layout, Verb, names
from rt_core.contract.state import State
from rt_core.contract.view import Movers, Observation, View, add_link
from rt_core.games.mystery.state import Mark, Notebook, Promise, Tactic, Truth, world_of
from rt_core.games.mystery.view import MANY
from rt_core.kernels import inner, kernel


class Feature(IntEnum):
    SUSPECT = 0
    CULPRIT = 1  # or, for a lead, that its hint is about the culprit
    LIED_ABOUT = 2
    NEEDED = 3
    OPENING = 4
    DEPTH = 5
    BEYOND = 6  # the required pieces in a lead and past it
    UNLOCKS = 7
    # What a lead holds, or what is said of a suspect.
    CLEARING = 8
    CHARGE = 9
    HERRING = 10
    LIE = 11
    HEARSAY = 12
    # A lead's looks.
    MAY_CLEAR = 13
    TRUE_HINT = 14
    STRONG = 15
    FAINT = 16
    DISTURBED = 17
    ANONYMOUS = 18
    GRAVE = 19
    FALSE_TRAIL = 20


class Summary(IntEnum):
    LEFT = 0
    BURIALS = 1
    FALSE_TRAILS = 2
    FRAMES = 3
    FALSE_ALIBI = 4


class Link(IntEnum):
    UNLOCKS = 0
    HINTS_AT = 1
    TELLS_OF = 2


_LEAD, _SUSPECT = Argument("lead"), Argument("suspect")


class AdversaryView(View[State[Truth, Notebook]]):
    layout = Layout(
        features=names(Feature),
        summary=names(Summary),
        links=names(Link),
        verbs=(
            Verb("stop"),
            Verb("bury", 1, (_LEAD,)),
            Verb("false_trail", 1, (_LEAD, _SUSPECT)),
            Verb("frame", 1, (_LEAD, _SUSPECT)),
            Verb("false_alibi", 1, (_LEAD,)),
        ),
    )

    def __init__(self, suspects: int, leads: int, pieces: int, tactics: tuple[bool, ...]) -> None:
        """`tactics` says which are open, by `Tactic`."""
        super().__init__(suspects + leads, 2 * leads + pieces)
        self._tactics = tactics

    def observe(self, known: State[Truth, Notebook], movers: Movers, seen: Observation) -> None:
        _observe(known.truth, movers, self._tactics, seen)

    def narrow(
        self, known: State[Truth, Notebook], movers: Movers, actions: Ints, position: int, options: Bools
    ) -> None:
        _mark_suspects(known.truth, movers.rows, actions, options)


@kernel
def _observe(truth: Truth, movers: Movers, tactics: tuple[bool, ...], seen: Observation) -> None:
    for i in range(len(movers.rows)):
        world, features, summary = world_of(truth, movers.rows[i]), seen.features[i], seen.summary[i]
        first, culprit, frameable = len(world.suspects), world.suspects[world.plot.culprit], False
        seen.entities[i], summary[Summary.LEFT.value] = first + world.plot.leads, movers.left[i] / movers.budget
        for slot, suspect in enumerate(world.suspects):
            features[slot, Feature.SUSPECT.value], features[slot, Feature.LIED_ABOUT.value] = 1, suspect.lied_about
            frameable |= _may_be_framed(world, slot)
        features[world.plot.culprit, Feature.CULPRIT.value] = 1
        for piece in world.pieces[: world.plot.pieces]:
            _describe_piece(world, piece, features, summary)
            seen.legal[i, Tactic.BURY.value, first + piece.lead] |= piece.required and tactics[Tactic.BURY.value]
            if piece.about != NONE:
                add_link(seen, i, first + piece.lead, piece.about, Link.TELLS_OF)
        for index in range(world.plot.leads - 1, -1, -1):
            lead, slot = world.leads[index], first + index
            _describe_lead(world, lead, features[slot], summary)
            if lead.about != NONE:
                add_link(seen, i, slot, lead.about, Link.HINTS_AT)
            if lead.parent != NONE:
                add_link(seen, i, first + lead.parent, slot, Link.UNLOCKS)
                features[first + lead.parent, Feature.BEYOND.value] += features[slot, Feature.BEYOND.value]
                features[first + lead.parent, Feature.UNLOCKS.value] += 1 / MANY
            allowed = (False, False, True, frameable, not culprit.lied_about)
            for tactic in range(Tactic.FALSE_TRAIL.value, len(tactics)):
                seen.legal[i, tactic, slot] = lead.needed and tactics[tactic] and allowed[tactic]


@kernel
def _mark_suspects(truth: Truth, rows: Ints, actions: Ints, options: Bools) -> None:
    for i in range(len(rows)):
        world = world_of(truth, rows[i])
        for suspect in range(len(world.suspects)):
            options[i, suspect] = actions[i, 0] == Tactic.FALSE_TRAIL or _may_be_framed(world, suspect)


@inner
def _may_be_framed(world: Truth, suspect: int) -> bool:
    return suspect != world.plot.culprit and not world.suspects[suspect].lied_about


@inner
def _describe_piece(world: Truth, piece: Record, features: Floats, summary: Floats) -> None:
    lead, row = world.leads[piece.lead], features[len(world.suspects) + piece.lead]
    kind = Feature.LIE.value if piece.lie else Feature.HERRING.value
    if piece.required:
        kind = Feature.CLEARING.value if piece.clears else Feature.CHARGE.value
        row[Feature.BEYOND.value] += 2 / MANY
        row[Feature.TRUE_HINT.value] = lead.about == piece.about and lead.clears == piece.clears
        row[Feature.HEARSAY.value] = piece.hearsay
        features[piece.about, Feature.HEARSAY.value] += piece.hearsay / 2
        features[piece.about, Feature.DEPTH.value] = lead.depth * 2 / MANY
    row[kind] += 1
    if piece.about != NONE:
        features[piece.about, kind] += 0.5
    summary[Summary.FALSE_ALIBI.value if piece.clears else Summary.FRAMES.value] += piece.lie


@inner
def _describe_lead(world: Truth, lead: Record, row: Floats, summary: Floats) -> None:
    row[Feature.CULPRIT.value], row[Feature.MAY_CLEAR.value] = lead.about == world.plot.culprit, lead.clears
    row[Feature.NEEDED.value], row[Feature.OPENING.value] = lead.needed, lead.parent == NONE
    row[Feature.DEPTH.value] = lead.depth * 2 / MANY
    row[Feature.STRONG.value], row[Feature.FAINT.value] = lead.promise == Promise.STRONG, lead.promise == Promise.FAINT
    row[Feature.DISTURBED.value], row[Feature.ANONYMOUS.value] = (
        lead.mark == Mark.DISTURBED,
        lead.mark == Mark.ANONYMOUS,
    )
    row[Feature.GRAVE.value] = lead.exposes == Tactic.BURY
    row[Feature.FALSE_TRAIL.value] = lead.exposes == Tactic.FALSE_TRAIL
    summary[Summary.BURIALS.value] += lead.exposes == Tactic.BURY
    summary[Summary.FALSE_TRAILS.value] += lead.exposes == Tactic.FALSE_TRAIL
