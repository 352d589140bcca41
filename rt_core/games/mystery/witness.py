"""Inquiries that show the whole truth: follow every needed lead, and verify every lie."""

from rt_core.arrays import NONE, Ints
from rt_core.games.mystery.state import Inquiry, Notebook, Truth, notebook_of, world_of
from rt_core.kernels import kernel


@kernel
def next_witness_steps(truth: Truth, notebook: Notebook, rows: Ints, actions: Ints) -> None:
    for i in range(len(rows)):
        world, book = world_of(truth, rows[i]), notebook_of(notebook, rows[i])
        for piece in world.pieces[: world.plot.pieces]:
            if piece.lie and piece.entry != NONE and not book.notes[piece.entry].done:
                actions[i, 0], actions[i, 1] = Inquiry.VERIFY.value, len(world.suspects) + piece.entry
        for lead in world.leads[: world.plot.leads]:
            if lead.needed and lead.entry != NONE and not book.notes[lead.entry].done:
                actions[i, 0], actions[i, 1] = Inquiry.FOLLOW.value, len(world.suspects) + lead.entry
