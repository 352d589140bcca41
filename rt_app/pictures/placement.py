"""Where each node of a scene goes. Lengths are in pixels."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from statistics import fmean

import numpy as np
from scipy.optimize import isotonic_regression

from rt_core import Edge, Node, Scene

LETTER, PADDING, MOST_LETTERS = 6.3, 26, 24
HEAD, NOTE, ROW = 22, 12, 16
GUTTER, GAP, TOP, MARGIN = 30, 7, 26, 16
SWEEPS = 4


def shown(scene: Scene, wanted: Collection[int]) -> set[int]:
    """The nodes that matter or are wanted, and the cards that those are on."""
    nodes = [node for node in scene.nodes if not node.minor or node.slot in wanted]
    return {node.slot for node in nodes} | {node.parent for node in nodes if node.parent is not None}


def head(node: Node) -> int:
    return ROW if node.parent is not None else HEAD + NOTE * bool(node.note)


class Placement:
    """One place for each node that any of some scenes shows, so that nothing moves as a film plays."""

    def __init__(self, scenes: Sequence[Scene], visible: Sequence[Collection[int]]) -> None:
        self.nodes: dict[int, Node] = {}
        """In order of appearance, each as it was when it last mattered."""
        letters: dict[int, int] = defaultdict(int)
        for scene, slots in zip(scenes, visible, strict=True):
            for node in (node for node in scene.nodes if node.slot in slots):
                if not (node.minor and node.slot in self.nodes):
                    self.nodes[node.slot] = node
                letters[node.slot] = max(letters[node.slot], len(node.label), len(node.note) * 7 // 8)
        self._rows: dict[int | None, list[int]] = defaultdict(list)
        for node in self.nodes.values():
            self._rows[node.parent].append(node.slot)

        stacks: dict[str, list[int]] = {title: [] for title in scenes[-1].columns}
        # In the last scene's order. A node may be gone by then.
        for slot in dict.fromkeys([*(node.slot for node in scenes[-1].nodes), *self.nodes]):
            if slot in self.nodes and self.nodes[slot].parent is None:
                stacks[self.nodes[slot].column].append(slot)
        stacks = {title: cards for title, cards in stacks.items() if cards}
        self.columns: dict[str, tuple[int, int]] = {}
        """The left side and the width of each."""
        left = MARGIN
        for title, cards in stacks.items():
            longest = max(len(title), *(letters[slot] for card in cards for slot in (card, *self._rows[card])))
            self.columns[title] = left, round(PADDING + LETTER * min(longest, MOST_LETTERS))
            left += self.columns[title][1] + GUTTER
        self._tops, tallest = self._align(list(stacks.values()), scenes[-1].edges)
        self.width, self.height = max(left - GUTTER, 0) + MARGIN, TOP + tallest + GAP

    def place(self, slot: int) -> tuple[int, int, int]:
        """The left side, the top and the width."""
        card = self._card(slot)
        (left, width), top = self.columns[self.nodes[card].column], self._tops[card]
        below = 0 if card == slot else head(self.nodes[card]) + ROW * self._rows[card].index(slot)
        return left, top + below, width

    def depth(self, slot: int, visible: Collection[int]) -> int:
        """A card grows as its lines appear."""
        rows = sum(row in visible for row in self._rows[slot])
        return head(self.nodes[slot]) + ROW * rows + 2 * bool(rows)

    def _card(self, slot: int) -> int:
        parent = self.nodes[slot].parent
        return slot if parent is None else parent

    def _align(self, stacks: Sequence[Sequence[int]], edges: Sequence[Edge]) -> tuple[dict[int, int], int]:
        """Draw each card level with its neighbours. Keeping order and spacing makes that an isotonic regression."""
        neighbours = defaultdict(list)
        for edge in (edge for edge in edges if edge.source in self.nodes and edge.target in self.nodes):
            one, other = self._card(edge.source), self._card(edge.target)
            if self.nodes[one].column != self.nodes[other].column:
                neighbours[one].append(other)
                neighbours[other].append(one)
        room = {card: self.depth(card, self.nodes) + GAP for stack in stacks for card in stack}
        tallest = max((sum(room[card] for card in stack) for stack in stacks), default=0)
        middle = {card: tallest * (place + 0.5) / len(stack) for stack in stacks for place, card in enumerate(stack)}
        for stack in [*stacks] * SWEEPS:
            sizes = np.array([room[card] for card in stack])
            packed = sizes.cumsum() - sizes / 2
            wanted = np.array([fmean(middle[each] for each in neighbours[card] or [card]) for card in stack])
            slack = isotonic_regression(wanted - packed).x.clip(0, tallest - sizes.sum())
            middle.update(zip(stack, (packed + slack).tolist(), strict=True))
        return {card: TOP + round(middle[card] - room[card] / 2) for card in room}, tallest
