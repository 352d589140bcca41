"""A trace as one HTML file: who holds the lot, the gaps, the advice, and a graph of its sites and stocks."""

from collections import defaultdict
from collections.abc import Iterable

import networkx as nx
from rapidfuzz.distance import Prefix

from rt_app.pages import render
from rt_app.pictures.board import Board, lay_out
from rt_app.pictures.placement import MOST_LETTERS
from rt_app.trace.findings import CAVEAT, Findings, amount, some
from rt_core import Edge, Line, Node, Scene

MOST_DRAWN, MOST_LISTED, MOST_RECORDS = 400, 2000, 20
FIRST_ROWS = 8
"""Of each table. The rest unfold, so that the gaps begin on a phone's first or second screen."""


def as_page(findings: Findings) -> str:
    trail = findings.trail
    stocks = list(trail.stocks(trail.by_holding()[:MOST_LISTED]))
    limits = {"FIRST_ROWS": FIRST_ROWS, "MOST_LISTED": MOST_LISTED, "MOST_DRAWN": MOST_DRAWN, "CAVEAT": CAVEAT}
    return render("trace.html", findings=findings, board=_board(findings), stocks=stocks, amount=amount, **limits)


def abbreviate(names: Iterable[str], most: int = MOST_LETTERS) -> dict[str, str]:
    """Each name in `most` letters: its start, and then the part where it differs from the names most like it."""
    ordered, short = sorted(set(names)), {}
    head, window = most // 3, most - most // 3 - 2
    for place, name in enumerate(ordered):
        neighbours = ordered[max(place - 1, 0) : place] + ordered[place + 1 : place + 2]
        shared = max((Prefix.similarity(name, other) for other in neighbours), default=0)
        if len(name) <= most:
            short[name] = name
        elif shared < head or shared >= len(name) - window:  # a URN's end tells most
            short[name] = f"{name[:head]}…{name[-window - 1 :]}"
        else:
            start = max(shared - window // 2, head)
            short[name] = f"{name[:head]}{'…' * (start > head)}{name[start : start + window]}…"
    return short


def _board(findings: Findings) -> Board:
    scene = _scene(findings)
    board, labels = lay_out(scene), {node.slot: node.label for node in scene.nodes}
    short = abbreviate(labels.values())
    for box in board.boxes:
        box.label = short[labels[box.slot]]
    return board


def _scene(findings: Findings) -> Scene:
    """A card for each site, in the column after those that ship to it. Transformations are dashed."""
    shown, doubts = findings.trail.reached[:MOST_DRAWN], defaultdict(list)
    stocks, (shipped, worked) = list(findings.trail.stocks(shown)), findings.trail.flows(shown)
    edges = [Edge(*pair) for pair in shipped] + [Edge(*pair, Line.DOUBTED) for pair in worked]
    for gap in findings.gaps:
        doubts[gap.site].append(gap)
    cards = {name: len(stocks) + i for i, name in enumerate(sorted({stock["site"] for stock in stocks}))}
    routes: nx.DiGraph[str] = nx.DiGraph((stocks[edge.source]["site"], stocks[edge.target]["site"]) for edge in edges)
    routes.add_nodes_from(cards)
    loops = nx.condensation(routes)
    stages = {loop: f"stage {n}" for n, each in enumerate(nx.topological_generations(loops), 1) for loop in each}

    nodes = []
    for name, slot in cards.items():
        detail = some([f"{gap.lot}: {gap.detail}" for gap in doubts[name]], MOST_RECORDS, "\n")
        nodes.append(Node(slot, name, stages[loops.graph["mapping"][name]], detail=detail, marked=bool(detail)))
    for slot, (number, stock) in enumerate(zip(shown.tolist(), stocks, strict=True)):
        own = [gap.detail for gap in doubts[stock["site"]] if gap.stock == number]
        sums = ", ".join(f"{part} {amount(stock, part)}" for part in ("came", "went", "held"))
        detail = "\n".join([sums, *own, some(stock["records"], MOST_RECORDS, "\n")])
        nodes.append(Node(slot, stock["lot"], parent=cards[stock["site"]], detail=detail, marked=bool(own)))
    return Scene("", list(dict.fromkeys(stages.values())), nodes, edges)
