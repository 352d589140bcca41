"""The notebook as a graph: the nodes by their hops from the question, each with what was written of it."""

from rt_core.arrays import NONE, Record, Records
from rt_core.contract.layout import names
from rt_core.contract.scene import Edge, Line, Node, Scene
from rt_core.games.osint.prose import Prose
from rt_core.games.osint.schema import MAX_HOPS, NODE_KINDS, Kind
from rt_core.games.osint.state import Notebook, Stand, Standing
from rt_core.games.osint.wording import PLATFORMS, RELATIONS, Wording

COLUMNS = ("question", *(f"hop {hops + 1}" for hops in range(2 * MAX_HOPS)), "off the trails")
LINES = {Standing.DOUBTED: Line.DOUBTED, Standing.FIRM: Line.FIRM, Standing.REFUTED: Line.FAINT}


def draw(words: Wording, known: Notebook, row: int) -> Scene:
    prose, reaches = Prose(words, known, row), known.reaches[row]
    nodes, edges = [], []
    for slot, note in enumerate(prose.notes):
        if note.kind < NODE_KINDS:
            nodes.append(_node(prose, reaches, slot, note))
        else:
            nodes.append(_post(prose, slot, note))
            edges += [] if note.object == NONE else [Edge(slot, int(note.object), LINES[note.standing])]
    nodes.sort(key=lambda node: reaches[prose.notes[node.slot].reach].trail * (node.column in COLUMNS[:-1]))
    question, *trails = prose.task()
    sought = ", and also ".join(trail.removeprefix("- ") for trail in trails)
    task = f"{question} {sought}. Name it, and the posts that lead to it."
    return Scene(task, COLUMNS, nodes, edges, ("answer", "edges"))


def _node(prose: Prose, reaches: Records, slot: int, note: Record) -> Node:
    detail = f"{'A fake' if note.fake else 'A new' if note.new else 'A known'} {names(Kind)[note.kind]}."
    if note.haunt != NONE:
        detail += f" Facts about it are most often on the {PLATFORMS[note.haunt]}."
    node = Node(slot, prose.label(slot), COLUMNS[-1], detail=detail, marked=bool(note.new or note.fake))
    if note.reach == NONE:
        why = "fake" if note.fake else "check its profile" if note.vouches else names(Kind)[note.kind]
        return node._replace(note=why, done=bool(note.made), minor=not note.vouches)
    reach = reaches[note.reach]
    sought = "a trail ends here" if reach.stand == Stand.END else f"{RELATIONS[reach.wants]}? {PLATFORMS[note.haunt]}"
    return node._replace(
        column=COLUMNS[_hops(reaches, note.reach)], note=sought, done=bool(reach.stand == Stand.SETTLED)
    )


def _post(prose: Prose, slot: int, note: Record) -> Node:
    topic = prose.words.heated if note.relation == NONE else RELATIONS[note.relation]
    is_new = note.author != NONE and prose.notes[note.author].new
    return Node(
        slot,
        f"{prose.label(slot)} on {topic}" if note.object == NONE else f"→ {prose.label(note.object)}",
        parent=int(note.subject),
        detail=prose.line(note),
        done=bool(note.spent),
        marked=bool(note.viral or is_new or note.twin != NONE),
        minor=bool(note.reach == NONE and not note.leads_in),
        name="" if note.object == NONE else "{}: {} {}".format(*prose.edge(slot)),
    )


def _hops(reaches: Records, index: int) -> int:
    return 0 if reaches[index].via == NONE else 1 + _hops(reaches, reaches[index].parent)
