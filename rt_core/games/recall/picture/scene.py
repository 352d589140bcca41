"""The notebook as a graph: the sites by kind, each with its known stock."""

from rt_core.arrays import NONE
from rt_core.contract.scene import Edge, Line, Node, Scene
from rt_core.games.recall.state import Notebook, Paper
from rt_core.games.recall.text import InvestigatorText


def draw(text: InvestigatorText, known: Notebook, row: int) -> Scene:
    page, case = text.page(known, row), known.case[row]
    columns, first = page.words.kinds, len(page.sites)
    nodes = [
        Node(slot, page.site(slot), columns[site.kind], detail=text.routes(known, row, slot), done=bool(site.inspected))
        for slot, site in enumerate(page.sites)
    ]
    for entry, stock in enumerate(page.stocks):
        tested = "" if stock.tested == NONE else f" · {stock.tested:.0%}"
        node = Node(
            first + entry,
            f"{page.lot(stock)} · {stock.held:,}{tested}",
            parent=int(stock.site),
            detail="\n".join(text.ledger(known, row, [entry])),
            done=bool(stock.traced),
            marked=bool(page.marks(stock)),
            minor=not (stock.suspect or stock.traced or tested),
            name=page.stock(stock),
            units=int(stock.held),
        )
        nodes.append(node)
    edges = [Edge(int(route.sender), int(route.receiver), Line.FAINT) for route in known.routes[row, : case.routes]]
    edges += [
        Edge(
            first + int(flow.source), first + int(flow.target), Line.FIRM if flow.paper == Paper.KEPT else Line.DOUBTED
        )
        for flow in known.flows[row, : case.flows]
    ]
    return Scene(" ".join(text.task(known, row)), columns, nodes, edges, ("quarantine", "notify"))
