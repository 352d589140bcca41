"""A trace as one HTML file: a graph of its sites and stocks, above its tables."""

from collections import defaultdict

import networkx as nx
import numpy as np

from rt_app.pages import render
from rt_app.pictures.board import lay_out
from rt_app.pictures.placement import MOST_LETTERS
from rt_app.trace.findings import CAVEAT, Findings, amount
from rt_core import Edge, Line, Node, Scene
from rt_core.arrays import NONE, Ints
from rt_core.tracing import Stock
from rt_core.tracing.books import Books
from rt_core.tracing.ledger import Deed

MOST_STOCKS, MOST_GAPS, MOST_RECORDS = 400, 200, 20


def as_page(findings: Findings) -> str:
    shown = findings.trail.reached[:MOST_STOCKS]
    stocks = list(findings.trail.stocks(shown))
    board = lay_out(_scene(findings, shown, stocks))
    rows = sorted(stocks, key=lambda stock: (stock["lot"], stock["site"]))
    gaps = findings.gaps[:MOST_GAPS]
    return render("trace.html", findings=findings, board=board, stocks=rows, gaps=gaps, amount=amount, CAVEAT=CAVEAT)


def _scene(findings: Findings, shown: Ints, stocks: list[Stock]) -> Scene:
    """A card for each site, in the column after those that ship to it."""
    edges, doubts = _edges(findings.trail.books, shown), defaultdict(list)
    for gap in findings.gaps:
        doubts[gap.site].append(gap)
    cards = {name: len(stocks) + i for i, name in enumerate(sorted({stock["site"] for stock in stocks}))}
    routes: nx.DiGraph[str] = nx.DiGraph((stocks[edge.source]["site"], stocks[edge.target]["site"]) for edge in edges)
    routes.add_nodes_from(cards)
    loops = nx.condensation(routes)
    stages = {loop: f"stage {n}" for n, each in enumerate(nx.topological_generations(loops), 1) for loop in each}

    nodes = []
    for name, slot in cards.items():
        detail = "\n".join(f"{gap.lot}: {gap.detail}" for gap in doubts[name][:MOST_RECORDS])
        nodes.append(Node(slot, name, stages[loops.graph["mapping"][name]], detail=detail, marked=bool(detail)))
    for slot, (number, stock) in enumerate(zip(shown.tolist(), stocks, strict=True)):
        own = [gap.detail for gap in doubts[stock["site"]] if gap.stock == number]
        sums = ", ".join(f"{part} {amount(stock, part)}" for part in ("came", "went", "held"))
        detail = "\n".join([stock["lot"], sums, *own, *stock["records"][:MOST_RECORDS]])
        lot = stock["lot"]
        label = lot if len(lot) <= MOST_LETTERS else "…" + lot[1 - MOST_LETTERS :]  # a URN's end tells most
        nodes.append(Node(slot, label, parent=cards[stock["site"]], detail=detail, marked=bool(own)))
    return Scene("", list(dict.fromkeys(stages.values())), nodes, edges)


def _edges(books: Books, shown: Ints) -> list[Edge]:
    """Shipments are firm lines, and transformations dashed."""
    entries, slot = books.ledger.entries, np.full(books.count, NONE)
    slot[shown] = np.arange(len(shown))
    ends = slot[np.array([books.sender, books.receiver])]
    edges = [Edge(*pair) for pair in np.unique(ends[:, (ends != NONE).all(axis=0)], axis=1).T.tolist()]
    parts: dict[tuple[int, int], set[int]] = defaultdict(set)
    for entry in np.flatnonzero((slot[books.here] != NONE) & (entries.other != NONE) & (entries.deed >= Deed.MADE)):
        parts[entries.other[entry], entries.deed[entry]].add(int(slot[books.here[entry]]))
    made = {
        (a, b)
        for (x, deed), used in parts.items()
        if deed == Deed.USED
        for a in used
        for b in parts.get((x, Deed.MADE), ())
    }
    return edges + [Edge(used, output, Line.DOUBTED) for used, output in sorted(made) if used != output]
