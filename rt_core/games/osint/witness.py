"""Lookups that show the whole truth: read each hop's post, and settle it if a rival claim was read on the way."""

from rt_core.arrays import NONE, Ints, Record
from rt_core.games.osint.deduce import voucher
from rt_core.games.osint.lookups import first_post, is_social
from rt_core.games.osint.schema import Lookup, Platform
from rt_core.games.osint.score import evidence_for
from rt_core.games.osint.state import Notebook, Standing, Truth, notebook_of, world_of
from rt_core.kernels import inner, kernel


@kernel
def next_witness_steps(truth: Truth, notebook: Notebook, rows: Ints, actions: Ints) -> None:
    for i in range(len(rows)):
        world, book = world_of(truth, rows[i]), notebook_of(notebook, rows[i])
        for index, hop in enumerate(world.hops[: world.plot.hops]):
            entry, subject = evidence_for(world, book, index), world.entries[0, world.topics[hop.topic].subject]
            if entry == NONE and subject != NONE:
                actions[i, 0], actions[i, 1] = _way_to(world, hop.topic, subject)
            elif entry != NONE and _is_contested(book, entry):
                actions[i, 0], actions[i, 1] = Lookup.GET_PROFILE.value, voucher(book, book.notes[entry])


@inner
def _way_to(world: Truth, topic: int, subject: int) -> tuple[int, int]:
    index = world.topics[topic].fact
    fact: Record = world.posts[index]
    if fact.platform == Platform.PROFILES:
        return Lookup.GET_CONNECTIONS.value if is_social(fact.relation) else Lookup.GET_PROFILE.value, subject
    if fact.platform == Platform.FORUM:
        thread = int(world.entries[0, len(world.nodes) + topic])
        return (Lookup.SEARCH_THREADS.value, subject) if thread == NONE else (Lookup.GET_THREAD.value, thread)
    post = int(world.entries[0, first_post(world) + (fact.twin if fact.echo else index)])
    return (Lookup.SEARCH_POSTS.value, subject) if post == NONE else (Lookup.GET_POST.value, post)


@inner
def _is_contested(book: Notebook, entry: int) -> bool:
    claim, rivals = book.notes[entry], 0
    for note in book.notes[: book.case.notes]:
        if (note.subject, note.relation) == (claim.subject, claim.relation) and note.object != NONE:
            rivals += note.standing == Standing.DOUBTED
    return bool(claim.standing == Standing.DOUBTED and rivals > 1)
