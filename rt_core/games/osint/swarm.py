"""A swarm's stages: who is spawned for which subtask, whose move it is, and the sharing of what they found.

Each trail has up to two subtasks, by the shared notebook alone. An explorer searches where nothing is known yet. A
linker reads what was found, and settles doubts. A member may only look up what its subtask is about, so that
copies of one player do not all make the same move. Once the orchestrator stops, or no member is left, the reasoner
answers.
"""

from rt_core.arrays import NONE, Bools, Ints, Record
from rt_core.games.osint.deduce import EXPLORING, LINKING, deduce
from rt_core.games.osint.inquire import note_step
from rt_core.games.osint.schema import NODE_KINDS, TAKES, Lookup, Role
from rt_core.games.osint.state import Notebook, Truth, notebook_of, world_of
from rt_core.kernels import inner, kernel


@inner
def open_lookups(note: Record, role: int, trail: int) -> int:
    """Those that a seat may make on a note, as bits."""
    lookups = TAKES[int(note.kind)] & ~int(note.spent)
    if role == Role.REASONER:
        return lookups
    if role == Role.LINKER and note.kind < NODE_KINDS:
        lookups &= 1 << Lookup.GET_PROFILE.value
    return lookups if int(note.work) & (LINKING if role == Role.LINKER else EXPLORING) << trail else 0


@kernel
def choose_seats(truth: Truth, notebook: Notebook, rows: Ints, stopped: Bools, length: int, seats: Ints) -> None:
    """`stopped` and `seats` count from the reasoner to the orchestrator. `length` is that of a stage."""
    for i in range(len(rows)):
        world, own = world_of(truth, rows[i]), _seats_of(truth, notebook, rows[i])
        orchestrator = len(own.case)
        if world.crew.plan:
            _spawn(world, own, stopped[i])
        seat = _next_member(own, stopped[i], length)
        if not seat and world.crew.is_working:
            _close_stage(world, own)
        if not seat and not stopped[i, orchestrator]:
            own.case[0].members = orchestrator - 1 - stopped[i, 1:orchestrator].sum()
            seat = orchestrator if own.case[0].members else 0
        seats[i] = NONE if stopped[i, 0] else seat


@inner
def count_leads(book: Notebook, role: int, trail: int) -> int:
    """The notes that a subtask may look up."""
    count = 0
    for note in book.notes[: book.case.notes]:
        count += open_lookups(note, role, trail) != 0
    return count


@inner
def _seats_of(truth: Truth, notebook: Notebook, b: int) -> Notebook:
    """One episode's notebooks, by seat."""
    every = len(truth.plot)
    return Notebook(
        notebook.case[b::every], notebook.trails[b::every], notebook.notes[b::every], notebook.reaches[b::every]
    )


@inner
def _next_member(own: Notebook, stopped: Bools, length: int) -> int:
    for seat in range(1, len(own.case)):
        case = own.case[seat]
        may_move = case.role != Role.REASONER and case.stage_moves < length and not stopped[seat]
        if may_move and count_leads(notebook_of(own, seat), case.role, case.trail):
            return seat
    return 0


@inner
def _close_stage(world: Truth, own: Notebook) -> None:
    """One in which nobody worked still takes a step."""
    crew, longest = world.crew, 1
    for seat in range(len(own.case)):
        book = notebook_of(own, seat)
        case = book.case
        if case.role != Role.REASONER:
            crew.finished += case.stage_moves > 0 and not count_leads(book, case.role, case.trail)
        longest, case.role, case.stage_moves = max(longest, case.stage_moves), Role.REASONER.value, 0
        for step in world.stage[: crew.steps]:
            if step.seat != seat:
                note_step(world, book, seat, step)
        deduce(book)
    for step in world.stage[: crew.steps]:
        crew.fresh += not step.stale
    crew.critical, crew.steps, crew.is_working = crew.critical + longest, 0, False


@inner
def _spawn(world: Truth, own: Notebook, stopped: Bools) -> None:
    """Each subtask goes to the free member that has worked least, so that their budgets run out together.

    One with nothing to look up counts as spawned, and changes nothing else.
    """
    shared, crew, working = notebook_of(own, 0), world.crew, 0
    for role, first in ((Role.LINKER.value, LINKING), (Role.EXPLORER.value, EXPLORING)):
        for trail in range(shared.case.trails):
            if crew.plan & first << trail:
                crew.spawned += 1
                if count_leads(shared, role, trail):
                    case = own.case[_least_worked(own, stopped)]
                    case.role, case.trail, working = role, trail, working + 1
    crew.stages, crew.breadth = crew.stages + 1, max(crew.breadth, working)
    crew.plan, crew.is_working = 0, True


@inner
def _least_worked(own: Notebook, stopped: Bools) -> int:
    best = 0
    for seat in range(1, len(own.case)):
        case = own.case[seat]
        if case.role == Role.REASONER and not stopped[seat] and (not best or case.moves < own.case[best].moves):
            best = seat
    return best
