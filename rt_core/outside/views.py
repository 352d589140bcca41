"""A plain game's observations, which are numbers or `networkx` graphs, as tensor views."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from rt_core.contract.layout import STOP, Argument, Layout, Verb
from rt_core.contract.text import Action
from rt_core.contract.view import Movers, Observation, View
from rt_core.errors import GameError
from rt_core.outside.episode import ON_A_NODE, Move, Perspective

PLAY = "play"
"""The verb whose choices are all the actions that take no node."""
KIND, ANY_KIND = "kind", "edge"
MOST_NODES = 2**15
"""Links hold their ends in 16 bits."""


def is_graph(observation: Any) -> bool:
    """Without importing `networkx`, which takes a while."""
    return hasattr(observation, "is_directed")


class PlainView(View[Any]):
    """What both forms share: the verbs, the masks, and the way between moves and actions."""

    def __init__(self, game: str, declared: Sequence[Move], names: Mapping[str, Iterable[str]], *room: int) -> None:
        """`names` has the layout's features, summary and links, and `room` the most entities and links."""
        self._game = game
        signatures = [ON_A_NODE.fullmatch(move) if isinstance(move, str) else None for move in declared]
        self._choices = [move for move, signature in zip(declared, signatures, strict=True) if not signature]
        on_nodes = [Verb(each[1], 1, (Argument(each[2]),)) for each in signatures if each]
        if on_nodes and not room[0]:
            raise GameError(f"{game}'s action {on_nodes[0].name} takes a node, and its observation is no graph")
        if taken := {PLAY, "stop"} & {verb.name for verb in on_nodes}:
            raise GameError(f"{game} may not call an action on a node {taken.pop()!r}: that name is taken")
        play = Verb(PLAY, 1, (Argument("action", tuple(map(str, self._choices)) or ("wait",)),))
        verbs = (Verb("stop"), *([play] if self._choices or not on_nodes else []), *on_nodes)
        self.layout = Layout(verbs=verbs, **{part: tuple(own) for part, own in names.items()})  # type: ignore[arg-type]
        self._choice_slots = {move: slot for slot, move in enumerate(self._choices)}
        self._node_verbs = {verb.name: number for number, verb in enumerate(verbs) if verb in on_nodes}
        super().__init__(*room)

    def action_of(self, move: Move, nodes: Mapping[Any, int]) -> Action:
        """`nodes` has the slot of each node of the observation."""
        try:
            if move in self._choice_slots:
                return STOP + 1, self._choice_slots[move]
            name, node = move  # type: ignore[misc]
            return self._node_verbs[name], nodes[node]  # type: ignore[has-type]
        except (KeyError, TypeError, ValueError):
            wanted = "one of its actions" + ", or a pair of one and a node of the graph" * bool(self._node_verbs)
            raise GameError(f"{self._game} gave the move {move!r}, which is not {wanted}") from None

    def move_of(self, own: Perspective, row: int, verb: int, slot: int) -> Move:
        name = self.layout.verbs[verb].name
        return self._choices[slot] if name == PLAY else (name, list(own.observe(row))[slot])

    def slots_of(self, own: Perspective, row: int) -> Mapping[Any, int]:
        """Each node's slot."""
        return {}


class VectorView(PlainView):
    """The numbers are the summary, and there is no entity."""

    def __init__(self, game: str, declared: Sequence[Move], sample: Any) -> None:
        self._game = game
        size = self._numbers([sample]).shape[1]
        names = {"features": ["unused"], "summary": [f"x{i}" for i in range(size)], "links": []}
        super().__init__(game, declared, names, 0, 0)

    def observe(self, known: Any, movers: Movers, seen: Observation) -> None:
        own, rows = Perspective.of(known), movers.rows.tolist()
        numbers = self._numbers([own.observe(row) for row in rows])
        if numbers.shape[1] != len(self.layout.summary):
            raise GameError(f"{self._game} observes {numbers.shape[1]} numbers, and at first {seen.summary.shape[1]}")
        seen.summary[: len(rows)] = numbers
        legal = [own.legal(row) for row in rows]
        slots = [self.action_of(move, {})[1] for moves in legal for move in moves]
        seen.legal[np.arange(len(rows)).repeat(list(map(len, legal))), STOP + 1, np.array(slots, int)] = True

    def _numbers(self, observations: Sequence[Any]) -> Any:
        try:
            numbers = np.array(observations, np.float32).reshape(len(observations), -1)
        except (TypeError, ValueError) as error:
            raise GameError(
                f"{self._game} must observe a networkx graph or a fixed count of numbers: {error}"
            ) from None
        if not np.isfinite(numbers).all():
            raise GameError(f"{self._game} observes something that is not a finite number")
        return numbers


class GraphView(PlainView):
    """Nodes are entities, and their attributes features. The graph's own are the summary. An edge may have a `kind`."""

    def __init__(self, game: str, declared: Sequence[Move], samples: Sequence[Any], nodes: int, edges: int) -> None:
        """The attributes and the kinds are those that the `samples` have."""
        if not 0 < nodes <= MOST_NODES:
            raise GameError(f"{game}'s max_nodes is {nodes}, and may be 1 to {MOST_NODES}")
        features = {name for graph in samples for _, attributes in graph.nodes(data=True) for name in attributes}
        kinds = {str(kind) for graph in samples for *_, kind in graph.edges(data=KIND, default=ANY_KIND)}
        names = {
            "features": sorted(features) or ["unused"],
            "summary": sorted({name for graph in samples for name in graph.graph} - {"name"}),
            "links": sorted(kinds) or [ANY_KIND],
        }
        super().__init__(game, declared, names, nodes, 2 * edges)
        self._columns = {part: {name: i for i, name in enumerate(own)} for part, own in names.items()}
        self._most = nodes, edges

    def slots_of(self, own: Perspective, row: int) -> Mapping[Any, int]:
        return {node: slot for slot, node in enumerate(own.observe(row))}

    def observe(self, known: Any, movers: Movers, seen: Observation) -> None:
        own = Perspective.of(known)
        for i, row in enumerate(movers.rows.tolist()):
            graph, slots = own.observe(row), self.slots_of(own, row)
            self._require_room(len(slots), graph.number_of_edges())
            seen.entities[i] = len(slots)
            for slot, (_, attributes) in enumerate(graph.nodes(data=True)):
                self._write(attributes, "features", seen.features[i, slot])
            self._write({key: x for key, x in graph.graph.items() if key != "name"}, "summary", seen.summary[i])
            if links := [(slots[tail], slots[head], self._kind(rest)) for tail, head, rest in graph.edges(data=True)]:
                links += [] if graph.is_directed() else [(head, tail, kind) for tail, head, kind in links]
                seen.link_counts[i] = len(links)
                seen.links[i, : len(links)] = links
            for move in own.legal(row):
                seen.legal[(i, *self.action_of(move, slots))] = True

    def _require_room(self, *counts: int) -> None:
        for what, count, most in zip(("nodes", "edges"), counts, self._most, strict=True):
            if count > most:
                raise GameError(f"{self._game} observes a graph of {count} {what}; raise its max_{what} from {most}")

    def _write(self, attributes: Mapping[str, Any], part: str, values: Any) -> None:
        for name, value in attributes.items():
            if not isinstance(value, Real | np.bool_) or value != value:
                raise GameError(f"{self._game}'s graph has {name} = {value!r}, and an attribute must be a number")
            values[self._column(part, name)] = value

    def _kind(self, attributes: Mapping[str, Any]) -> int:
        if others := attributes.keys() - {KIND}:
            raise GameError(f"{self._game}'s graph has an edge with {others.pop()!r}, and an edge may have only a kind")
        return self._column("links", str(attributes.get(KIND, ANY_KIND)))

    def _column(self, part: str, name: str) -> int:
        if name not in self._columns[part]:
            raise GameError(
                f"{self._game}'s graph has {name!r}, which the sample of random play that fixed its layout never "
                "showed; give a rare attribute from the start, as 0"
            )
        return self._columns[part][name]
