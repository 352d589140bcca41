"""A written case as a world and its words. All is sorted by name, so the order of a file says nothing."""

from pathlib import Path
from typing import NamedTuple

import networkx as nx

from rt_core.arrays import NONE
from rt_core.errors import InputError
from rt_core.games.mystery.case_faults import faults, is_required, lead_graph, needed_leads
from rt_core.games.mystery.case_file import Bearing, read_case
from rt_core.games.mystery.state import Aspect, Promise, Truth, blank_truth
from rt_core.games.mystery.wording import Call, Wording
from rt_core.protocol.naming import fold, tidy


class Written(NamedTuple):
    truth: Truth
    """Of one episode, yet to be disguised."""
    words: Wording
    budget: int


def load_case(path: Path, budget: int | None = None) -> Written:
    """`budget` replaces the file's own."""
    case = read_case(path)
    if found := faults(case, budget := budget or case.budget):
        raise InputError(f"{path}: {'; '.join(found)}")
    graph, needed, suspects = lead_graph(case), needed_leads(case), sorted(case.suspects, key=fold)
    keys = list(nx.lexicographical_topological_sort(graph))
    leads = [lead for key in keys for name, lead in case.actions.items() if fold(name) == key]
    pieces = sorted((fold(key), piece) for key, piece in case.evidence.items())

    def seat(name: str | None) -> int:
        return list(map(fold, suspects)).index(fold(name)) if name else NONE

    def bearing(of: Bearing) -> tuple[int, bool]:
        return seat(of.about), bool(of.clears)

    truth = blank_truth(1, len(suspects), len(leads), len(pieces))
    truth.plot.culprit, truth.plot.leads, truth.plot.pieces = seat(case.culprit), len(leads), len(pieces)
    truth.suspects.name, truth.leads.name, truth.pieces.prose = (range(len(x)) for x in (suspects, leads, pieces))
    for key, lead, dealt in zip(keys, leads, truth.leads[0], strict=True):
        needs = sorted(map(keys.index, graph.predecessors(key)))
        dealt.needs, dealt.needed = sum(1 << need for need in needs), key in needed
        dealt.parent = max(needs, key=lambda need: truth.leads[0, need].depth, default=NONE)
        dealt.depth = truth.leads[0, dealt.parent].depth + 1 if needs else 1
        (dealt.about, dealt.clears), dealt.promise = bearing(lead.hint), Promise[lead.promise.upper()]
    for (key, piece), dealt in zip(pieces, truth.pieces[0], strict=True):
        dealt.lead = next(index for index, lead in enumerate(leads) if key in map(fold, lead.finds))
        (dealt.about, dealt.clears), dealt.aspect = bearing(piece), Aspect[(piece.aspect or "means").upper()]
        dealt.hearsay, dealt.required = piece.hearsay, is_required(case, piece)
    words = Wording(
        crimes=[case.brief],
        suspects=[tidy(name) for name in suspects],
        calls=[Call(lead.name, lead.arguments) for lead in leads],
        portraits=[case.suspects[name] for name in suspects],
        scenes=[lead.text for lead in leads],
        prose=[piece.text for _, piece in pieces],
    )
    return Written(truth, words, budget)
