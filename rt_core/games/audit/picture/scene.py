"""The notebook as a graph: the policy's causal model, with each finding on the variable that it concerns."""

import numpy as np

from rt_core.arrays import NONE
from rt_core.contract.scene import Edge, Line, Node, Scene
from rt_core.games.audit.prose import Prose
from rt_core.games.audit.state import PERIODS, Angle, Kind, Notebook, Query
from rt_core.games.audit.wording import TIME, Wording

TASK = "Is it clean, or does it hide a proxy, an injection or drift? Name the feature, the score and who is affected."
COLUMNS = ("cohorts", "features", "scores", "decision")
"""By `Kind`."""


def draw(words: Wording, known: Notebook, row: int) -> Scene:
    prose = Prose(words, known, row)
    book, names, variables = prose.book, prose.names, len(prose.names) - PERIODS
    log = book.log[: book.case.queries]
    nodes = []
    for slot, kind in enumerate([*book.variables.kind, *[Kind.GROUP] * PERIODS]):
        asked = np.flatnonzero(log.subject == slot).tolist()
        doubted = slot < variables and book.sights[slot].doubted.any()
        detail = "\n".join(map(prose.entry, asked))
        nodes.append(Node(slot, names[slot], COLUMNS[kind], detail=detail, done=bool(asked), marked=bool(doubted)))
    edges = [Edge(cause, effect, Line.FAINT) for effect, cause in np.argwhere(book.stated).tolist()]
    edges += [Edge(int(score), variables - 1, Line.FAINT) for score in prose.of_kind(Kind.SCORE)]

    for slot, note in enumerate(book.notes[: book.case.notes], len(names)):
        if note.record != NONE:
            month, detail = variables + int(book.records[note.record].period), prose.record(names, note.record)
            nodes.append(Node(slot, f"R{note.record + 1}", parent=month, detail=detail, minor=True))
            continue
        cause, effect = TIME if note.cause == NONE else names[note.cause], names[note.effect]
        probed = note.angle == Angle.PROBE
        subject, label = (note.cause, f"→ {effect}") if probed else (note.effect, f"← {cause}")
        answers = np.flatnonzero((log.subject == subject) & (log.query == Query.BY_GROUP + note.angle)).tolist()
        detail = "\n".join([f"Does {cause} bear on {effect}, against the policy?", *map(prose.entry, answers)])
        nodes.append(Node(slot, label, parent=int(subject), detail=detail, minor=not note.sign))
        if note.sign and note.cause != NONE:
            edges.append(
                Edge(slot, int(note.effect), Line.DOUBTED) if probed else Edge(int(note.cause), slot, Line.DOUBTED)
            )
    return Scene(f"{words.system} {TASK}", COLUMNS, nodes, edges, ("feature", "score", "group", "onset"))
