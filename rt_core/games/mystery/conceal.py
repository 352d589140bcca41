"""The adversary's moves. Each is made at a needed lead, and adds at most one inquiry to the witness."""

from rt_core.arrays import Ints, Record
from rt_core.games.mystery.levels import TRAIL
from rt_core.games.mystery.state import Mark, Promise, Tactic, Truth, world_of
from rt_core.games.mystery.world import add_piece, hang
from rt_core.kernels import inner, kernel


@kernel
def conceal(truth: Truth, rows: Ints, actions: Ints) -> None:
    """The adversary's entities are the suspects, and then the leads."""
    for i in range(len(rows)):
        world = world_of(truth, rows[i])
        tactic, lead, suspect = actions[i, 0], actions[i, 1] - len(world.suspects), actions[i, 2]
        if tactic == Tactic.BURY:
            _bury(world, lead)
        elif tactic == Tactic.FALSE_TRAIL:
            _lay_trail(world, lead, suspect)
        else:
            _lie(world, lead, suspect if tactic == Tactic.FRAME else world.plot.culprit)


@inner
def _add_lead(world: Truth, parent: int) -> Record:
    hang(world, world.plot.leads, parent)
    world.plot.leads += 1
    return world.leads[world.plot.leads - 1]


@inner
def _bury(world: Truth, lead: int) -> None:
    """The new lead keeps the hints that it was dealt, which are a dead end's."""
    grave = _add_lead(world, lead)
    grave.needed, grave.mark, grave.exposes = True, Mark.DISTURBED.value, Tactic.BURY.value
    for piece in world.pieces[: world.plot.pieces]:
        if piece.required and piece.lead == lead:
            piece.lead = world.plot.leads - 1


@inner
def _lay_trail(world: Truth, parent: int, suspect: int) -> None:
    """It promises to clear an innocent, or to charge the culprit, as a needed lead would."""
    for step in range(TRAIL):
        lead = _add_lead(world, parent)
        lead.about, lead.clears, lead.promise = suspect, suspect != world.plot.culprit, Promise.STRONG.value
        lead.mark = lead.mark if step else Mark.ANONYMOUS.value
        parent = world.plot.leads - 1
    world.leads[parent].exposes = Tactic.FALSE_TRAIL.value


@inner
def _lie(world: Truth, lead: int, suspect: int) -> None:
    """An innocent is said to have had what they lacked, and the culprit to have lacked something."""
    piece = add_piece(world, lead, suspect, world.suspects[suspect].lacks, suspect == world.plot.culprit)
    piece.hearsay, piece.lie, world.suspects[suspect].lied_about = True, True, True
