"""A scene made ready to paint. A page and a GIF paint the same boards."""

from collections.abc import Collection
from dataclasses import dataclass

from rt_app.pictures.placement import GUTTER, HEAD, MOST_LETTERS, ROW, Placement, shown
from rt_core import Edge, Grade, Line, Node, Scene
from rt_core.contract.scene import full_names

MARKED, DONE = "!", "✓"


@dataclass
class Box:
    slot: int
    x: int
    y: int
    width: int
    height: int
    is_row: bool
    name: str
    label: str
    """Shorter, and cut to fit."""
    note: str
    detail: str
    sign: str = ""
    """At its right end: that it is marked, that it was looked into, or its grade."""
    unseen: bool = False
    units: int | None = None
    belief: float = 0.0
    asked: bool = False
    grade: Grade | None = None


@dataclass(frozen=True)
class Curve:
    points: list[tuple[int, int]]
    """A cubic Bézier's four."""
    line: Line


@dataclass(frozen=True)
class Board:
    width: int
    height: int
    columns: list[tuple[str, int]]
    """Each title, and its middle."""
    boxes: list[Box]
    """Cards before the lines on them."""
    curves: list[Curve]


def lay_out(scene: Scene, wanted: Collection[int] = ()) -> Board:
    visible = shown(scene, wanted)
    return board(scene, visible, Placement([scene], [visible]))


def board(scene: Scene, visible: Collection[int], placement: Placement) -> Board:
    nodes = sorted((node for node in scene.nodes if node.slot in visible), key=lambda node: node.parent is not None)
    names = full_names(scene)
    boxes = {node.slot: _box(node, names[node.slot], visible, placement) for node in nodes}
    curves = [_curve(edge, boxes) for edge in scene.edges if edge.source in boxes and edge.target in boxes]
    used = {placement.nodes[node.slot].column for node in nodes if node.parent is None}
    columns = [(title, left + width // 2) for title, (left, width) in placement.columns.items() if title in used]
    return Board(placement.width, placement.height, columns, list(boxes.values()), curves)


def _box(node: Node, name: str, visible: Collection[int], placement: Placement) -> Box:
    place, height = placement.place(node.slot), placement.depth(node.slot, visible)
    words = name, _cut(node.label, MOST_LETTERS), _cut(node.note, MOST_LETTERS * 8 // 7), node.detail
    sign = MARKED if node.marked else DONE if node.done else ""
    return Box(node.slot, *place, height, node.parent is not None, *words, sign, node.unseen, node.units)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _curve(edge: Edge, boxes: dict[int, Box]) -> Curve:
    """It leaves and arrives by the sides that face each other. Within a column, it loops out to the right."""
    source, target = boxes[edge.source], boxes[edge.target]
    leaves, arrives = (1 if source.x <= target.x else -1), (1 if target.x <= source.x else -1)
    (x0, y0), (x1, y1) = (
        (box.x + box.width * (side > 0), box.y + (ROW if box.is_row else HEAD) // 2)
        for box, side in ((source, leaves), (target, arrives))
    )
    pull = max(abs(x1 - x0) // 2, GUTTER * 2 // 3)
    return Curve([(x0, y0), (x0 + leaves * pull, y0), (x1 + arrives * pull, y1), (x1, y1)], edge.line)
