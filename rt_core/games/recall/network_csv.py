"""A user's own supply network, read from a CSV with `from` and `to` columns."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

import networkx as nx

from rt_core.errors import InputError
from rt_core.games.recall.levels import MAX_SITES
from rt_core.games.recall.state import Kind
from rt_core.naming import fold, tidy

MAX_ROUTES = 10_000
MAX_BYTES = 20_000_000
COLUMNS = ("from", "to")
SEPARATORS = ",;\t|"
HEADER_WITHIN = 20


@dataclass(frozen=True)
class SupplyNetwork:
    """Sites and routes in sorted order, so that the order of a file's rows changes nothing."""

    names: tuple[str, ...]
    kinds: tuple[Kind, ...]
    routes: tuple[tuple[int, int], ...]


def read_network(path: Path) -> SupplyNetwork:
    """Repeated rows are one route. A row from a site to itself adds the site and no route."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    spelling: dict[str, str] = {}
    for sender, receiver in _read_rows(path):
        for name in (sender, receiver):
            spelling[fold(name)] = min(name, spelling.get(fold(name), name))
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
        kinds=tuple(Kind.SUPPLIER if site in suppliers else _kind(graph, site) for site in index),
        routes=tuple(sorted((index[sender], index[receiver]) for sender, receiver in graph.edges)),
    )


def _suppliers(graph: "nx.DiGraph[str]") -> set[str]:
    """Sites that nothing supplies. In a loop that nothing supplies, the first by name."""
    loops = nx.condensation(graph)
    heads = (min(loops.nodes[loop]["members"]) for loop in loops if not loops.in_degree(loop))
    return {site for site in heads if graph.out_degree(site)}


def _kind(graph: "nx.DiGraph[str]", site: str) -> Kind:
    if not graph.out_degree(site):
        return Kind.RETAILER
    if graph.in_degree(site) > 1:
        return Kind.PLANT
    return Kind.WAREHOUSE if graph.out_degree(site) > 1 else Kind.CROSSDOCK


def _read_rows(path: Path) -> list[tuple[str, str]]:
    lines = io.StringIO(_read_text(path), newline="").readlines()
    start, separator, header = _find_header(path, lines)
    places = [header.index(column) for column in COLUMNS]
    reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    rows = []
    try:
        for cells in reader:
            if not "".join(cells).strip() or _is_header(cells, header):
                continue
            where = f"{path}, line {start + 1 + reader.line_num}"
            if "".join(cells[len(header) :]).strip():
                raise InputError(f"{where} has more cells than the header; quote names that hold {separator!r}")
            sender, receiver = (tidy(cells[place]) if place < len(cells) else "" for place in places)
            if not (sender and receiver):
                raise InputError(f"{where} has no {'to' if sender else 'from'!r} site")
            rows.append((sender, receiver))
    except csv.Error as error:
        raise InputError(f"{path}, line {start + 1 + reader.line_num} is not valid CSV: {error}") from None
    return rows


def _is_header(cells: list[str], header: list[str]) -> bool:
    """Exports that were pasted together repeat it."""
    return [fold(cell) for cell in cells] == header


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than {MAX_BYTES // 10**6} MB, which is the limit")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read the network {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from None


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The first line that holds both columns under some separator. A title may stand above it."""
    for number, line in enumerate(lines[:HEADER_WITHIN]):
        for separator in SEPARATORS:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
            header = [fold(cell) for cell in cells]
            if all(column in header for column in COLUMNS):
                if twice := [column for column in COLUMNS if header.count(column) > 1]:
                    raise InputError(f"{path}, line {number + 1} has two {twice[0]!r} columns")
                return number, separator, header
    first = next((line.strip()[:80] for line in lines if line.strip()), "")
    raise InputError(f"{path} needs the columns 'from' and 'to', but it begins with {first!r}")
