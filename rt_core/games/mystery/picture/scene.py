"""The notebook as a graph: the leads by depth, each with the evidence that it gave, and then the suspects."""

from rt_core.arrays import NONE, Record, Records
from rt_core.contract.layout import names
from rt_core.contract.scene import Edge, Line, Node, Scene
from rt_core.games.mystery.state import MAX_LEADS, Aspect, Notebook, Standing
from rt_core.games.mystery.wording import Wording

TASK = (
    "Name the culprit. Cite evidence of their means, motive and opportunity, and one piece to clear each other suspect."
)
COLUMNS = ("given", *(f"step {depth + 1}" for depth in range(MAX_LEADS)), "suspects")


def draw(words: Wording, known: Notebook, row: int) -> Scene:
    suspects, notes = known.suspects[row], known.notes[row, : known.case[row].notes]
    nodes, edges, first = [_suspect(words, slot, each) for slot, each in enumerate(suspects)], [], len(suspects)

    def lineage(entry: int) -> list[int]:
        return [] if entry == NONE else [*lineage(notes[entry].origin), entry]

    for entry in sorted(range(len(notes)), key=lineage):  # so that no two trails cross
        note, slot = notes[entry], first + entry
        origin = None if note.origin == NONE else first + int(note.origin)
        if note.is_lead:
            nodes.append(_lead(words, suspects, slot, note))
            edges += [] if origin is None else [Edge(origin, slot)]
        else:
            nodes.append(_piece(words, suspects, slot, note)._replace(parent=origin))
            if note.about != NONE and note.standing != Standing.REFUTED:
                edges.append(Edge(slot, int(note.about), Line.DOUBTED if note.standing else Line.FAINT))
    return Scene(f"{words.crimes[known.case[row].crime]} {TASK}", COLUMNS, nodes, edges, ("culprit", "citations"))


def lead_label(words: Wording, lead: Record) -> str:
    """Of a lead in the truth or in a notebook."""
    action, arguments = words.calls[lead.name]
    return " ".join([action.replace("_", " "), *arguments.values()])


def piece_label(words: Wording, suspects: Records, piece: Record, code: int) -> str:
    if piece.about == NONE:
        return f"E{code}"
    return f"E{code} {'clears' if piece.clears else 'charges'} {words.suspects[suspects[piece.about].name]}"


def _suspect(words: Wording, slot: int, suspect: Record) -> Node:
    had, lacked = (
        [aspect for bit, aspect in enumerate(names(Aspect)) if bits >> bit & 1]
        for bits in (suspect.had, suspect.lacked)
    )
    said = ", ".join([*had, *(f"no {aspect}" for aspect in lacked)])
    portrait = words.portraits[suspect.name] if words.portraits else ""
    detail = "\n".join(filter(None, (portrait, said and f"By the evidence so far: {said}.")))
    note = "cleared" if suspect.innocent else "said to be clear" if lacked else f"{len(had)} of {len(Aspect)} shown"
    return Node(slot, words.suspects[suspect.name], COLUMNS[-1], note=note, detail=detail, done=bool(suspect.innocent))


def _lead(words: Wording, suspects: Records, slot: int, lead: Record) -> Node:
    note = words.promises[lead.promise]
    if lead.about != NONE:
        note += f": {'for' if lead.clears else 'against'} {words.suspects[suspects[lead.about].name]}"
    label, hint = lead_label(words, lead), words.hint(suspects, lead)
    return Node(slot, label, COLUMNS[lead.depth], note=note, detail=hint, done=bool(lead.done), marked=bool(lead.mark))


def _piece(words: Wording, suspects: Records, slot: int, piece: Record) -> Node:
    refuted, standing = piece.standing == Standing.REFUTED, ("", " [hearsay]", " [false]")[piece.standing]
    label = f"E{piece.name} is false" if refuted else piece_label(words, suspects, piece, piece.name)
    detail, hearsay = words.claim(suspects, piece, piece.name) + standing, piece.standing == Standing.HEARSAY
    return Node(slot, label, COLUMNS[0], detail=detail, done=bool(piece.done), marked=bool(hearsay))
