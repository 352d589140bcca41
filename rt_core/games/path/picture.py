"""The notebook as a graph: the places, in order."""

from rt_core.contract.scene import Node, Scene, in_columns
from rt_core.games.path.state import Notebook

TASK = "Someone hides on a line of places. Ask on which side of the edge after a place they are, until one is left."


def draw(places: int, known: Notebook, row: int) -> Scene:
    columns, possible = in_columns(places), range(known.low[row], known.high[row] + 1)
    nodes = [
        Node(
            slot,
            f"place {slot + 1}",
            column,
            note="possible" if slot in possible else "ruled out",
            done=slot not in possible,
        )
        for slot, column in enumerate(columns)
    ]
    return Scene(TASK, list(dict.fromkeys(columns)), nodes, [])
