"""What follows from a notebook alone: where each trail may have got to, what is in doubt, and what is left to do.

A claim is false only if a fake account wrote it, or if it names an impostor. The first leaves a mark, a new
account or a viral post, and the second an ambiguous handle. So a claim without a mark is firm, and refutes its rivals.
"""

from rt_core.arrays import NONE, Record
from rt_core.games.osint.lookups import has
from rt_core.games.osint.schema import MAX_TRAILS, Kind, Lookup, Relation
from rt_core.games.osint.state import REACHES, Notebook, Stand, Standing, notebook_of
from rt_core.kernels import inner, kernel

EXPLORING, LINKING = 1, 1 << MAX_TRAILS
"""The bits of the first trail's subtasks, in a note's `work`."""


@kernel
def deduce_all(notebook: Notebook) -> None:
    for b in range(len(notebook.case)):
        deduce(notebook_of(notebook, b))


@inner
def deduce(book: Notebook) -> None:
    _follow_trails(book)
    while _belie(book):
        _follow_trails(book)
    _compare_ends(book)
    _find_work(book)


@inner
def is_checked(note: Record) -> bool:
    return has(note.made, Lookup.GET_PROFILE)


@inner
def voucher(book: Notebook, post: Record) -> int:
    """The account whose profile would settle a post, or NONE if nothing casts doubt on it."""
    if post.twin != NONE:
        other = book.notes[book.notes[post.twin].object]
        return NONE if is_checked(book.notes[post.object]) or other.fake else int(post.object)
    if post.author == NONE or post.author == post.subject or is_checked(book.notes[post.author]):
        return NONE
    return int(post.author) if post.viral or book.notes[post.author].new else NONE


@inner
def _standing(book: Notebook, post: Record) -> int:
    """By its own marks, whether or not it has been read."""
    refuted = post.belied or (post.author != NONE and book.notes[post.author].fake)
    if post.twin != NONE:
        other = book.notes[book.notes[post.twin].object]
        refuted |= book.notes[post.object].fake or (is_checked(other) and not other.fake)
    if refuted:
        return Standing.REFUTED.value
    return Standing.FIRM.value if voucher(book, post) == NONE else Standing.DOUBTED.value


@inner
def bears_on(note: Record, reach: Record) -> bool:
    """Whether a thread or a post of the reach's node may tell what it wants."""
    on_topic = note.relation == reach.wants or note.relation == NONE
    return bool(on_topic and note.standing != Standing.REFUTED and (note.object != NONE or not note.spent))


@inner
def _follow_trails(book: Notebook) -> None:
    case = book.case
    for note in book.notes[: case.notes]:
        note.reach, note.leads_in, note.vouches, note.work = NONE, False, False, 0
        note.standing = _standing(book, note) if note.kind == Kind.POST else Standing.DOUBTED.value
    case.reaches, case.answer, index = 0, NONE, 0
    for trail in range(case.trails):
        _add_reach(book, book.trails[trail].anchor, trail, 0, NONE, NONE)
    while index < case.reaches:
        if book.reaches[index].stand != Stand.END:
            _go_on_from(book, index)
        index += 1


@inner
def _add_reach(book: Notebook, entry: int, trail: int, position: int, parent: int, via: int) -> None:
    if book.case.reaches == REACHES:
        return
    reach, node, asked = book.reaches[book.case.reaches], book.notes[entry], book.trails[trail]
    reach.note, reach.trail, reach.position, reach.parent, reach.via = entry, trail, position, parent, via
    reach.doubts = 0 if via == NONE else book.reaches[parent].doubts + (book.notes[via].standing != Standing.FIRM)
    reach.wants, reach.stand, reach.agreed = Relation.OWNER.value, Stand.BLANK.value, 0
    if node.kind != Kind.ALIAS and position < asked.length:
        reach.wants = asked.relations[position]
    elif node.kind != Kind.ALIAS:
        reach.wants, reach.stand = NONE, Stand.END.value
        book.case.answer = book.case.answer if reach.doubts else entry
    node.reach = book.case.reaches if node.reach == NONE else node.reach
    book.case.reaches += 1


@inner
def _go_on_from(book: Notebook, index: int) -> None:
    reach, firm = book.reaches[index], NONE
    entry = book.notes[reach.note].next
    while entry != NONE:
        note = book.notes[entry]
        firm = entry if bears_on(note, reach) and note.object != NONE and note.standing == Standing.FIRM else firm
        entry = note.next
    entry, is_settled = book.notes[reach.note].next, firm != NONE
    while entry != NONE:
        note = book.notes[entry]
        if bears_on(note, reach) and (firm == entry or not is_settled):
            note.reach = index if note.reach == NONE else note.reach
            stand = Stand.WAITING if note.object == NONE else Stand.SETTLED if is_settled else Stand.DOUBTED
            reach.stand = max(reach.stand, stand.value * (note.relation != NONE))
            if note.object != NONE:
                _add_reach(
                    book, note.object, reach.trail, reach.position + (reach.wants != Relation.OWNER), index, entry
                )
        elif note.relation == reach.wants and note.object != NONE:
            note.standing = Standing.REFUTED.value
        entry = note.next


@inner
def _belie(book: Notebook) -> bool:
    """If a trail ends away from a sure answer, and one claim on it is in doubt, that claim is false."""
    for end in book.reaches[: book.case.reaches]:
        if end.stand == Stand.END and end.doubts == 1 and NONE != book.case.answer != end.note:
            reach = end
            while book.reaches[reach.parent].doubts:
                reach = book.reaches[reach.parent]
            book.notes[reach.via].belied = True
            return True
    return False


@inner
def _compare_ends(book: Notebook) -> None:
    case, reaches = book.case, book.reaches[: book.case.reaches]
    case.ended = case.done = 0
    for index in range(len(reaches) - 1, -1, -1):
        reach = reaches[index]
        if reach.stand == Stand.END:
            case.ended |= 1 << reach.trail
            case.done |= (reach.note == case.answer) << reach.trail
            for other in reaches:
                reach.agreed += other.stand == Stand.END and other.note == reach.note and other.trail != reach.trail
        if reach.parent != NONE:
            reaches[reach.parent].agreed = max(reaches[reach.parent].agreed, reach.agreed)


@inner
def _find_work(book: Notebook) -> None:
    case = book.case
    for index, reach in enumerate(book.reaches[: case.reaches]):
        wanted = not has(case.done, reach.trail)
        if reach.stand == Stand.BLANK:
            book.notes[reach.note].work |= wanted * EXPLORING << reach.trail
        entry = book.notes[reach.note].next if reach.stand < Stand.SETTLED else NONE
        while entry != NONE:
            note = book.notes[entry]
            if bears_on(note, reach):
                _assign(book, note, index, wanted)
            entry = note.next
    _offer_the_answer(book)
    for note in book.notes[: case.notes]:
        if note.object != NONE and note.reach == NONE and note.standing != Standing.REFUTED:
            note.leads_in = open_ends(book, note.object, note.relation) > 0


@inner
def _offer_the_answer(book: Notebook) -> None:
    """One explorer may also search backwards from it."""
    for reach in book.reaches[: book.case.reaches * (book.case.answer != NONE)]:
        if reach.stand == Stand.BLANK and not has(book.case.ended, reach.trail):
            book.notes[book.case.answer].work |= EXPLORING << reach.trail
            return


@inner
def _assign(book: Notebook, note: Record, index: int, wanted: bool) -> None:
    """A heated thread may be about anything, so it is an explorer's."""
    reach = book.reaches[index]
    if note.object == NONE:
        work = EXPLORING * (reach.stand == Stand.BLANK) if note.relation == NONE else LINKING
        note.work |= wanted * work << reach.trail
    elif note.standing == Standing.DOUBTED:
        account = book.notes[voucher(book, note)]
        account.vouches = True
        account.work |= wanted * LINKING << reach.trail


@inner
def open_ends(book: Notebook, entry: int, relation: int) -> int:
    """If a trail ends at a node: the trails without an end whose last relation is this one, or with NONE any."""
    node, count = book.notes[entry], 0
    if node.reach != NONE and book.reaches[node.reach].stand == Stand.END:
        for index, trail in enumerate(book.trails[: book.case.trails]):
            last = trail.relations[trail.length - 1] if trail.length else Relation.OWNER.value
            fits = relation in (NONE, int(last), Relation.OWNER.value)
            count += fits and not has(book.case.ended, index)
    return count
