"""Nature's deal: who did it, a DAG of leads, the evidence in them, and their hints.

Opening leads hint at nobody, and the DAG is drawn without regard to who is guilty. So the brief tells nothing.
"""

from enum import IntEnum
from typing import NamedTuple

from rt_core.arrays import NONE, Ints, Record, Seeds
from rt_core.dice import below, deal_from, uniform
from rt_core.games.mystery.state import (
    ASPECTS,
    CODES,
    FIRST_CODE,
    MAX_LEADS,
    MAX_SUSPECTS,
    Mark,
    Promise,
    Truth,
    world_of,
)
from rt_core.kernels import inner, kernel

CRIMES = 4
OPENING_WEIGHT = 1.5
"""That a lead opens the case, against 1 for its hanging from a given other one."""
JOINS, WEB_JOINS = 0.15, 0.6
"""The chance that a needed lead waits for a second one."""


class Family(IntEnum):
    BUSH = 0
    CHAINS = 1
    HUB = 2
    WEB = 3


class Recipe(NamedTuple):
    families: Ints
    hops: int
    required: int
    relays: int
    dead_ends: int
    herrings: int
    hints: float
    promises: float
    noise: float


@kernel
def deal_cases(truth: Truth, recipe: Recipe, seeds: Seeds, deck: Ints) -> None:
    """`deck` is scratch, with room for every code."""
    for b in range(len(seeds)):
        world, dice = world_of(truth, b), seeds[b : b + 1]
        _cast(world, dice, deck)
        _lay_leads(world, recipe, dice, deck)
        _place_required(world, recipe, dice, deck)
        _place_herrings(world, recipe, dice, deck)
        _hint(world, recipe, dice)


@kernel
def disguise(truth: Truth, seeds: Seeds, deck: Ints) -> None:
    """Number the evidence, and choose the order of discovery, so that neither says anything."""
    for b in range(len(seeds)):
        world, dice = world_of(truth, b), seeds[b : b + 1]
        deal_from(dice, world.lead_order, len(world.leads), len(world.leads))
        deal_from(dice, world.piece_order, len(world.pieces), len(world.pieces))
        deal_from(dice, deck, CODES, len(world.pieces))
        for i, piece in enumerate(world.pieces):
            piece.code, piece.entry = FIRST_CODE + deck[i], NONE
        for lead in world.leads:
            lead.entry = NONE


@inner
def hang(world: Truth, index: int, parent: int) -> None:
    """Make a lead wait for another, or with NONE for nothing."""
    lead = world.leads[index]
    lead.parent, lead.needs, lead.depth = parent, 0, 1
    if parent != NONE:
        lead.needs, lead.depth = 1 << parent, world.leads[parent].depth + 1


@inner
def add_piece(world: Truth, lead: int, about: int, aspect: int, clears: bool) -> Record:
    piece = world.pieces[world.plot.pieces]
    piece.lead, piece.about, piece.aspect, piece.clears = lead, about, aspect, clears
    world.plot.pieces += 1
    return piece


@inner
def _cast(world: Truth, dice: Seeds, deck: Ints) -> None:
    world.plot.culprit, world.plot.crime = below(dice, len(world.suspects)), below(dice, CRIMES)
    deal_from(dice, deck, MAX_SUSPECTS, len(world.suspects))
    for i, suspect in enumerate(world.suspects):
        suspect.name, suspect.lacks = deck[i], below(dice, ASPECTS)
    deal_from(dice, deck, MAX_LEADS, len(world.leads))
    for i, lead in enumerate(world.leads):
        lead.name, lead.about = deck[i], NONE


@inner
def _lay_leads(world: Truth, recipe: Recipe, dice: Seeds, children: Ints) -> None:
    """One chain of the full depth, then the other needed leads, and then the dead ends. Counts each one's children."""
    family, needed = recipe.families[below(dice, len(recipe.families))], recipe.required + recipe.relays
    world.plot.leads = needed + recipe.dead_ends
    for i in range(world.plot.leads):
        parent = i - 1 if i < recipe.hops else _draw_parent(world, i, family, recipe.hops, dice, children)
        hang(world, i, parent)
        lead, children[i] = world.leads[i], 0
        lead.needed = i < needed
        if parent != NONE:
            children[parent] += 1
            other = below(dice, i)
            joins = uniform(dice) < (WEB_JOINS if family == Family.WEB else JOINS)
            if joins and lead.needed and world.leads[other].depth < lead.depth:
                lead.needs |= 1 << other


@inner
def _draw_parent(world: Truth, count: int, family: int, hops: int, dice: Seeds, children: Ints) -> int:
    parent, total = NONE, OPENING_WEIGHT
    for i in range(count):
        weight = 1.0
        if family == Family.CHAINS:
            weight = 0.5 if children[i] else 2.0
        elif family == Family.HUB:
            weight = 0.3 + children[i]
        if world.leads[i].depth < hops:
            total += weight
            parent = i if uniform(dice) * total < weight else parent
    return parent


@inner
def _place_required(world: Truth, recipe: Recipe, dice: Seeds, deck: Ints) -> None:
    """One piece in each needed lead, but for the relays, which are drawn from those that unlock a needed one."""
    needed, culprit, inner_leads = recipe.required + recipe.relays, world.plot.culprit, 0
    for lead in world.leads[:needed]:
        inner_leads |= 0 if lead.parent == NONE else 1 << lead.parent
    deal_from(dice, deck, needed, needed)
    relays, spare = 0, recipe.relays
    for lead in deck[:needed]:
        if spare and inner_leads >> lead & 1:
            relays, spare = relays | 1 << lead, spare - 1
    deal_from(dice, deck, needed, needed)  # again, or the first points would never lie in an inner lead
    for lead in deck[:needed]:
        if not relays >> lead & 1:
            point = world.plot.pieces
            if point < ASPECTS:
                add_piece(world, lead, culprit, point, False).required = True
            else:
                innocent = _innocent(world, point - ASPECTS)
                add_piece(world, lead, innocent, world.suspects[innocent].lacks, True).required = True


@inner
def _place_herrings(world: Truth, recipe: Recipe, dice: Seeds, deck: Ints) -> None:
    deal_from(dice, deck, (ASPECTS - 1) * (len(world.suspects) - 1), recipe.herrings)
    for card in deck[: recipe.herrings]:
        innocent = _innocent(world, card // (ASPECTS - 1))
        add_piece(world, NONE, innocent, (world.suspects[innocent].lacks + 1 + card % (ASPECTS - 1)) % ASPECTS, False)
    deal_from(dice, deck, recipe.dead_ends, recipe.herrings)
    for i in range(recipe.herrings):
        world.pieces[recipe.required + i].lead = recipe.required + recipe.relays + deck[i]


@inner
def _innocent(world: Truth, rank: int) -> int:
    return rank + (rank >= int(world.plot.culprit))


@inner
def _hint(world: Truth, recipe: Recipe, dice: Seeds) -> None:
    """A true hint tells of a lead's own piece, or else of one beyond it. Spare leads look like empty dead ends."""
    for piece in world.pieces[: world.plot.pieces]:
        lead = world.leads[piece.lead]
        lead.about, lead.clears, piece.hearsay = piece.about, piece.clears, uniform(dice) < 2 * recipe.noise
    for index in range(world.plot.leads - 1, -1, -1):
        lead = world.leads[index]
        parent = world.leads[index if lead.parent == NONE else lead.parent]
        if parent.about == NONE and parent.needed == lead.needed:
            parent.about, parent.clears = lead.about, lead.clears
    for lead in world.leads:
        if lead.about == NONE or uniform(dice) >= recipe.hints:
            lead.about, lead.clears = below(dice, len(world.suspects)), uniform(dice) < 0.5
        lead.promise = Promise.STRONG.value if lead.needed else Promise.FAINT.value
        if uniform(dice) >= recipe.promises:
            lead.promise = below(dice, Promise.STRONG + 1)
        roll = uniform(dice)
        if lead.depth == 1:
            lead.about, lead.clears = NONE, False
        elif roll < 2 * recipe.noise:
            lead.mark = Mark.DISTURBED.value if roll < recipe.noise else Mark.ANONYMOUS.value
