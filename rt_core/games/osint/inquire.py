"""The investigator's moves: what each copies from the truth into a seat's notebook."""

from rt_core.arrays import NONE, Floats, Ints, Record
from rt_core.games.osint.deduce import deduce
from rt_core.games.osint.lookups import fetch, first_post, has
from rt_core.games.osint.schema import Kind, Lookup, Platform, Role
from rt_core.games.osint.state import RECENT, Notebook, Truth, notebook_of, world_of
from rt_core.kernels import inner, kernel


@kernel
def open_cases(truth: Truth, notebook: Notebook) -> None:
    for row in range(len(notebook.case)):
        seat, b = divmod(row, len(truth.plot))
        world, book = world_of(truth, b), notebook_of(notebook, row)
        case, plot = book.case, world.plot
        case.question, case.sought, case.trails = plot.question, world.nodes[plot.answer].kind, plot.trails
        for index, trail in enumerate(book.trails[: plot.trails]):
            asked = world.trails[index]
            trail.anchor, trail.length = _point_to(world, book, seat, asked.anchor), asked.length
            for position in range(asked.length):
                trail.relations[position] = asked.relations[position]
        deduce(book)


@kernel
def inquire(truth: Truth, notebook: Notebook, seat: int, rows: Ints, actions: Ints, wasted: Floats) -> None:
    """`notebook` is the seat's. `wasted` marks the lookups that repeat what it, or its stage, has found."""
    for i in range(len(rows)):
        world, book = world_of(truth, rows[i]), notebook_of(notebook, rows[i])
        case, crew, lookup, entry = book.case, world.crew, actions[i, 0], actions[i, 1]
        step = world.stage[crew.steps]
        step.seat, step.lookup, step.target = seat, lookup, world.cast[seat, entry]
        fetch(world, book, step)
        for earlier in world.stage[: crew.steps]:
            step.stale |= earlier.seat != seat and earlier.lookup == lookup and earlier.target == step.target
        case.recent[case.moves % RECENT, 0], case.recent[case.moves % RECENT, 1] = lookup, entry
        case.moves, case.stage_moves, wasted[i] = case.moves + 1, case.stage_moves + 1, step.stale
        crew.steps += case.role != Role.REASONER  # the reasoner comes last, and has nobody to tell
        note_step(world, book, seat, step)
        deduce(book)


@inner
def note_step(world: Truth, book: Notebook, seat: int, step: Record) -> None:
    """Its own, or one that another seat has shared."""
    target, shared = book.notes[world.entries[seat, step.target]], step.seat != seat
    for thing in step.results[: step.count]:
        if thing < first_post(world):
            _note_thread(world, book, seat, thing, shared)
        else:
            _note_post(world, book, seat, thing, step.lookup != Lookup.SEARCH_POSTS, shared)
            twin = world.posts[thing - first_post(world)].twin
            if twin != NONE and step.lookup != Lookup.SEARCH_POSTS:
                _note_twins(world, book, seat, thing, first_post(world) + twin, shared)
    if step.lookup == Lookup.GET_PROFILE and not has(target.made, step.lookup):
        target.fake = world.nodes[step.target].fake
        _stamp(book, target, shared)
    if step.lookup == Lookup.GET_THREAD:
        target.relation = world.topics[step.target - len(world.nodes)].relation
    target.made |= 1 << step.lookup
    target.spent |= (not step.more) << step.lookup


@inner
def _note_thread(world: Truth, book: Notebook, seat: int, thing: int, shared: bool) -> None:
    if world.entries[seat, thing] == NONE:
        topic = world.topics[thing - len(world.nodes)]
        note = _file(world, book, seat, thing, Kind.THREAD, topic.subject)
        note.name, note.relation = topic.code, NONE if topic.heated else topic.relation
        note.platform = Platform.FORUM.value
        _stamp(book, note, shared)


@inner
def _note_post(world: Truth, book: Notebook, seat: int, thing: int, whole: bool, shared: bool) -> None:
    post = world.posts[thing - first_post(world)]
    if world.entries[seat, thing] == NONE:
        note = _file(world, book, seat, thing, Kind.POST, post.subject)
        note.name, note.relation, note.platform, note.viral = post.code, post.relation, post.platform, post.viral
        note.author = NONE if post.author == NONE else _note_node(world, book, seat, post.author)
        _stamp(book, note, shared)
    note = book.notes[world.entries[seat, thing]]
    if whole and not note.spent:
        note.made = note.spent = 1 << Lookup.GET_POST.value
        note.object = NONE if post.object == NONE else _point_to(world, book, seat, post.object)
        _stamp(book, note, shared)


@inner
def _note_twins(world: Truth, book: Notebook, seat: int, thing: int, twin: int, shared: bool) -> None:
    _note_post(world, book, seat, twin, True, shared)
    first, second = world.entries[seat, thing], world.entries[seat, twin]
    book.notes[first].twin, book.notes[second].twin = second, first


@inner
def _file(world: Truth, book: Notebook, seat: int, thing: int, kind: int, subject: int) -> Record:
    """A thread or a post, under the node that it is about."""
    about = _note_node(world, book, seat, subject)
    note, node = _add_note(world, book, seat, thing, kind), book.notes[about]
    note.subject, note.next, node.next = about, node.next, book.case.notes - 1
    return note


@inner
def _point_to(world: Truth, book: Notebook, seat: int, index: int) -> int:
    entry = _note_node(world, book, seat, index)
    book.notes[entry].haunt = world.nodes[index].haunt
    return entry


@inner
def _note_node(world: Truth, book: Notebook, seat: int, index: int) -> int:
    if world.entries[seat, index] == NONE:
        node = world.nodes[index]
        note = _add_note(world, book, seat, index, node.kind)
        note.name, note.spelling, note.new = node.name, node.spelling, node.new
    return int(world.entries[seat, index])


@inner
def _add_note(world: Truth, book: Notebook, seat: int, thing: int, kind: int) -> Record:
    entry = book.case.notes
    world.entries[seat, thing], world.cast[seat, entry], book.case.notes = entry, thing, entry + 1
    note = book.notes[entry]
    note.kind, note.stamp = kind, NONE
    note.next = note.haunt = note.subject = note.object = note.author = note.twin = NONE
    return note


@inner
def _stamp(book: Notebook, note: Record, shared: bool) -> None:
    note.stamp, note.shared = book.case.moves, shared
