"""The notebook as a graph: the places, in order. And the score in words."""

from rt_core.contract.explanation import Explanation, Item, Part, grade_of
from rt_core.contract.scene import Guide, Node, Scene, in_columns
from rt_core.contract.state import State
from rt_core.games.path.state import Notebook, Truth

TASK = "Someone hides on a line of places. Ask on which side of the edge after a place they are, until one is left."
GUIDE = Guide(
    about="Someone hides on a line of places, and you have a few questions to find them.",
    scoring="You score 1 if only one place is left, and otherwise 0.",
    verbs={"ask": "Learn whether the hider is beyond this place."},
    done="ruled out",
)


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


def explain(state: State[Truth, Notebook], row: int) -> Explanation:
    place, low, high = (int(array[row]) for array in (*state.truth, *state.notebook))
    truth, found = f"place {place + 1}", low == high
    answer = truth if found else f"one of {low + 1} to {high + 1}"
    item = Item(truth, grade_of(found, True), place)
    return Explanation([Part("Hider", float(found), "1 if only one place is left", answer, truth, [item])])
