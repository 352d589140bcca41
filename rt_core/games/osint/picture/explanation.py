"""The parts of the score, with the names and the edges that the investigator never came across."""

from collections import defaultdict

from rt_core.arrays import NONE, Records
from rt_core.contract.explanation import Explanation, Grade, Item, Part, budget_part, graded_nodes, listed, named_slots
from rt_core.contract.scene import Edge, Node
from rt_core.contract.state import State
from rt_core.contract.turn import Fields
from rt_core.games.osint.picture.scene import COLUMNS
from rt_core.games.osint.prose import Prose
from rt_core.games.osint.schema import MAX_HOPS
from rt_core.games.osint.score import HASTE
from rt_core.games.osint.state import Notebook, Truth
from rt_core.games.osint.wording import Wording

HALF = 0.5


def explain(words: Wording, state: State[Truth, Notebook], row: int, verdict: Fields, spent: float) -> Explanation:
    world, prose = Truth._make(each[row] for each in state.truth), Prose(words, state.notebook, row)
    entries, free = world.entries[0], verdict["edges"].shape[1]
    first_post = len(world.nodes) + len(world.topics)

    def slot_of(thing: int) -> int:
        return free + int(thing) if entries[thing] == NONE else int(entries[thing])

    claims = {
        entry: words.claims[note.relation].format(prose.label(note.subject), prose.label(note.object))
        for entry, note in enumerate(prose.notes)
        if note.object != NONE
    }
    read, true, edges = set(claims), [], []
    nodes: dict[int, Node] = {}
    facts = [int(world.topics[hop.topic].fact) for hop in world.hops[: world.plot.hops]]
    depths = _depths(world.posts[facts])
    for fact in facts:
        post, slot = world.posts[fact], slot_of(first_post + fact)
        subject, target = (words.name(world.nodes[end]) for end in (post.subject, post.object))
        true.append(slot)
        for end, name in ((post.subject, subject), (post.object, target)):
            if entries[end] == NONE:
                nodes[slot_of(end)] = Node(slot_of(end), name, COLUMNS[depths[end]], unseen=True)
        if slot not in read:
            claims[slot] = f"{words.claims[post.relation].format(subject, target)} (never read)"
            nodes[slot] = Node(slot, f"→ {target}", parent=slot_of(post.subject), unseen=True)
            edges.append(Edge(slot, slot_of(post.object)))

    answer = int(world.plot.answer)
    parts = [
        _answer(prose, named_slots(verdict["answer"]), slot_of(answer), words.name(world.nodes[answer])),
        _edges(claims, read, named_slots(verdict["edges"]), true),
    ]
    earned = sum(part.value or 0 for part in parts)
    return Explanation([*parts, budget_part(earned, HASTE, spent)], list(nodes.values()), edges)


def _depths(posts: Records) -> dict[int, int]:
    """How many of the true edges lead up to each name, along its longest trail."""
    depths: dict[int, int] = defaultdict(int)
    for post in [*posts] * len(posts):
        depths[post.object] = min(max(depths[post.object], depths[post.subject] + 1), 2 * MAX_HOPS)
    return depths


def _answer(prose: Prose, named: list[int], true: int, truth: str) -> Part:
    labels = {slot: prose.label(slot) for slot in named if slot < len(prose.notes)}
    items = graded_nodes(labels, [true], (labels | {true: truth}).__getitem__)
    return Part("Answer", HALF * (true in named), f"{HALF} if right", listed(labels.values()), truth, items)


def _edges(claims: dict[int, str], read: set[int], named: list[int], true: list[int]) -> Part:
    drawn = read.intersection(named)
    items = graded_nodes(drawn, true, claims.__getitem__)
    items += [Item("a post that was never read", Grade.WRONG) for slot in named if slot not in read]
    apt = sum(slot in drawn for slot in true)
    answer, truth = f"{len(named)} named, {apt} rightly", f"{len(true)} lead to the answer"
    return Part("Edges", HALF * 2 * apt / (len(named) + len(true)), f"Up to {HALF}, by their F1", answer, truth, items)
