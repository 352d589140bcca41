"""A user's own supply network, from a table with `from` and `to` columns or from any file of shipment records."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networkx as nx

from rt_core.errors import InputError
from rt_core.games.recall.levels import MAX_SITES
from rt_core.games.recall.state import Kind
from rt_core.protocol.naming import fold

MAX_ROUTES = 10_000


@dataclass(frozen=True)
class SupplyNetwork:
    """Sites and routes in sorted order, so that the order of a file's rows changes nothing."""

    names: tuple[str, ...]
    kinds: tuple[Kind, ...]
    routes: tuple[tuple[int, int], ...]


def read_network(path: Path) -> SupplyNetwork:
    """Repeated rows are one route. A row from a site to itself adds the site and no route."""
    from rt_core.tracing.reading import read_routes  # most games need none of the readers, which are slow to import

    graph: nx.DiGraph[str] = nx.DiGraph()
    spelling: dict[str, str] = {}
    for sender, receiver in read_routes(path):
        spelling |= {fold(sender): sender, fold(receiver): receiver}
        graph.add_edge(fold(sender), fold(receiver))
        if len(graph) > MAX_SITES:
            raise InputError(f"{path} has more than {MAX_SITES} sites, which is the limit")
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    if not graph.edges:
        raise InputError(f"{path} has no row that leads from one site to another")
    if len(graph.edges) > MAX_ROUTES:
        raise InputError(f"{path} has more than {MAX_ROUTES} routes, which is the limit")

    index = {site: i for i, site in enumerate(sorted(graph))}
    suppliers = _suppliers(graph)
    return SupplyNetwork(
        names=tuple(spelling[site] for site in index),
        kinds=tuple(Kind.SUPPLIER if site in suppliers else kind_of(graph, site) for site in index),
        routes=tuple(sorted((index[sender], index[receiver]) for sender, receiver in graph.edges)),
    )


def _suppliers(graph: "nx.DiGraph[str]") -> set[str]:
    """Sites that nothing supplies. In a loop that nothing supplies, the first by name."""
    loops = nx.condensation(graph)
    heads = (min(loops.nodes[loop]["members"]) for loop in loops if not loops.in_degree(loop))
    return {site for site in heads if graph.out_degree(site)}


def kind_of(graph: "nx.DiGraph[Any]", site: object) -> Kind:
    if not graph.out_degree(site):
        return Kind.RETAILER
    if graph.in_degree(site) > 1:
        return Kind.PLANT
    return Kind.WAREHOUSE if graph.out_degree(site) > 1 else Kind.CROSSDOCK
