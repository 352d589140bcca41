"""A game's explanation of a score, made ready to show: as the rows of a table, and on the last board."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rt_app.pictures.board import Board, Box
from rt_app.pictures.placement import GAP, HEAD, LETTER, MARGIN, NOTE, PADDING, TOP
from rt_core import Explanation, Grade, Item, Scene

DIGITS = 3
MEANINGS = {Grade.RIGHT: "right", Grade.PARTLY: "partly right", Grade.MISSED: "missed", Grade.WRONG: "wrong"}
SIGNS = {Grade.RIGHT: "✓", Grade.PARTLY: "≈", Grade.MISSED: "○", Grade.WRONG: "✗"}


@dataclass(frozen=True)
class ScoreRow:
    name: str
    value: str
    """As it is shown, with its sign. It is empty if the game gives none."""
    rule: str
    answer: str
    truth: str
    grade: Grade | None
    mistakes: list[Item]
    note: str


def score_rows(explanation: Explanation) -> list[ScoreRow]:
    """It is the running total that is rounded, so that the values as shown add up to the score as shown."""
    rows, total = [], 0.0
    for part in explanation.parts:
        before, total = round(total, DIGITS), total + (part.value or 0)
        value = "" if part.value is None else _signed(round(total, DIGITS) - before)
        mistakes = [item for item in part.items if item.grade is not Grade.RIGHT]
        note = part.note or (MEANINGS[part.grade] if part.grade else "")
        rows.append(ScoreRow(part.name, value, part.rule, part.answer, part.truth, part.grade, mistakes, note))
    return rows


def _signed(value: float) -> str:
    return f"{value:+.{DIGITS}f}" if value else "0"


def with_truth(scene: Scene, explanation: Explanation) -> Scene:
    """The scene with the explanation's nodes and edges, and with what it says of each node as that node's detail."""
    nodes = {node.slot: node for node in (*scene.nodes, *explanation.nodes)}
    remarks = defaultdict(list)
    for part in explanation.parts:
        for item in part.items:
            remarks[item.slot].append(f"{part.name}, {MEANINGS[item.grade]}: {item.text}")
    told = [node._replace(detail="\n".join(remarks[slot]) or node.detail) for slot, node in nodes.items()]
    return scene._replace(nodes=told, edges=[*scene.edges, *explanation.edges])


def grades_of(explanation: Explanation) -> dict[int, Grade]:
    """The worst of each node's."""
    items = [item for part in explanation.parts for item in part.items]
    items.sort(key=lambda item: list(Grade).index(item.grade))
    return {item.slot: item.grade for item in items if item.slot is not None}


def graded(board: Board, grades: Mapping[int, Grade], rows: Sequence[ScoreRow]) -> Board:
    """The last board. Each part of the score is a card under the graph, so a mistake without a node is there too."""
    boxes = [replace(box, grade=grades.get(box.slot)) for box in board.boxes] + _cards(board, rows)
    return replace(
        board,
        width=max([board.width, *(box.x + box.width + MARGIN for box in boxes)]),
        height=max([board.height, *(box.y + box.height + GAP for box in boxes)]),
        boxes=[replace(box, sign=SIGNS[box.grade] if box.grade else "") for box in boxes],
    )


def _cards(board: Board, rows: Sequence[ScoreRow]) -> list[Box]:
    labels = [f"{row.name}: {row.value}" if row.value else row.name for row in rows]
    width, height = round(PADDING + LETTER * max(map(len, labels), default=0)), HEAD + NOTE
    across = max((board.width - 2 * MARGIN + GAP) // (width + GAP), 1)
    cards = []
    for place, (row, label) in enumerate(zip(rows, labels, strict=True)):
        down, along = divmod(place, across)
        left, top = MARGIN + along * (width + GAP), board.height + TOP // 2 + down * (height + GAP)
        words = row.name, label, row.note, row.rule
        cards.append(Box(-1 - place, left, top, width, height, False, *words, grade=row.grade))
    return cards
