"""Ids, order and wording do not predict the answer.

Each check forms groups whose members should be interchangeable, and asks whether any sign goes with the answer
within them, by the Cochran-Mantel-Haenszel test:  z = sum Sxy / sqrt(sum Sxx Syy / (n - 1)),  over the groups.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import networkx as nx
import numpy as np

from rt_core.arrays import Bools, Ints
from rt_core.checks.finding import InapplicableError, UnfairError
from rt_core.checks.playing import both_sides, open_inquiry, row_bytes, worlds
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import Side
from rt_core.contract.turn import Turn
from rt_core.contract.view import Observation

EPISODES, EPISODES_IN_WORDS = 1000, 200
MAX_DEVIATIONS = 5.0
MIN_VARIANCE = 5.0
"""Below this, z is too far from normal to judge."""
WORD = re.compile(r"[\w-]+")
NEARBY = 2

Group: TypeAlias = tuple[str, Sequence[Iterable[str]], Bools]
"""What is asked, the signs that each member bears, and whether the answer is yes for it."""


def order(game: AnyGame) -> str:
    _, peers = _found_together(game, EPISODES)
    return _test_association((field, _ranks(len(slots)), truths) for field, _, slots, truths in peers)


def ids(game: AnyGame) -> str:
    turn, peers = _found_together(game, EPISODES_IN_WORDS)

    def by_number(field: str, row: int, slots: Ints, truths: Bools) -> Group:
        numbers = [list(map(int, re.findall(r"\d+", " ".join(name)))) for name in _names(game, turn, row, field, slots)]
        signs = _ranks(len(slots))
        return field, [[f"numbered {sign}" for sign in signs[sorted(numbers).index(each)]] for each in numbers], truths

    return _test_association(by_number(*group) for group in peers)


def wording(game: AnyGame) -> str:
    """Where the tensor view cannot tell two entities apart, or two openings, their words must not either."""
    _require_many_answers(game)
    episodes = Episodes(game, worlds(EPISODES_IN_WORDS))
    turn = open_inquiry(episodes, both_sides(game))
    answer, seen = game.answer(episodes.state, episodes.rows), turn.observation
    briefs = [WORD.findall(game.texts[turn.side].brief(turn.known, row)) for row in range(len(turn))]
    fields = turn.view.layout.fields
    if not fields:
        raise InapplicableError("the game has no verdict")

    groups: list[Group] = []
    for rows in _alike({row: row_bytes(seen, row) for row in range(len(turn))}):
        signs = [[f"the word {word!r} in the brief" for word in briefs[row]] for row in rows]
        for name, right in answer.items():
            groups += [(f"{name} {slot}", signs, right[rows, slot] > 0) for slot in np.flatnonzero(right[rows].any(0))]
    for row, brief in enumerate(briefs):
        looks = _looks(seen, row)
        for i, field in enumerate(fields):
            eligible = np.flatnonzero(seen.eligible[row, i]).tolist() if not field.choices else []
            for slots in _alike({slot: looks[slot] for slot in eligible}):
                if len(set(truths := answer[field.name][row, slots] > 0)) > 1:
                    names = _names(game, turn, row, field.name, slots)
                    groups.append((field.name, [list(_words_about(name, brief)) for name in names], truths))
    return _test_association(groups)


def _require_many_answers(game: AnyGame) -> None:
    if game.one_answer:
        raise InapplicableError("every seed has the same answer")


def _test_association(groups: Iterable[Group]) -> str:
    together: dict[tuple[str, str], float] = defaultdict(float)
    variance: dict[tuple[str, str], float] = defaultdict(float)
    count = 0
    for question, members, truths in groups:
        size, centred, count = len(truths), truths - truths.mean(), count + 1
        bearers: Counter[str] = Counter()
        for signs, truth in zip(map(set, members), centred.tolist(), strict=True):
            bearers.update(signs)
            for sign in signs:
                together[question, sign] += truth
        for sign, bearing in bearers.items():
            variance[question, sign] += bearing * (1 - bearing / size) * float(centred @ centred) / (size - 1)
    deviations = {
        key: together[key] / spread**0.5 for key, spread in sorted(variance.items()) if spread >= MIN_VARIANCE
    }
    if not deviations:
        return f"no sign is frequent enough to judge, in {count} groups of interchangeable members"
    (question, sign), z = max(deviations.items(), key=lambda item: abs(item[1]))
    if abs(z) > MAX_DEVIATIONS:
        raise UnfairError(f"{sign} predicts {question} (z = {z:.1f})")
    return f"none of {len(deviations)} signs predicts the answer (largest |z| = {abs(z):.1f})"


def _found_together(game: AnyGame, count: int) -> tuple[Turn[Any], list[tuple[str, int, Ints, Bools]]]:
    """After random inquiries: the entities of a field and an episode that were discovered at one stroke."""
    _require_many_answers(game)
    fields = [
        (i, field.name) for i, field in enumerate(game.views[Side.INVESTIGATOR].layout.fields) if not field.choices
    ]
    if not fields:
        raise InapplicableError("no verdict names an entity")
    episodes = Episodes(game, worlds(count))
    sizes: list[list[int]] = [[] for _ in range(count)]

    def watch(turn: Turn[Any], actions: Ints) -> None:
        if turn.side is Side.INVESTIGATOR:
            for row, size in zip(turn.movers.rows, turn.observation.entities.tolist(), strict=True):
                sizes[row].append(size)
        episodes.advance(turn, actions)

    answer, turn, peers = episodes.play(both_sides(game), watch).answer, episodes.last_turn(), []
    for row in range(count):
        for i, name in fields:
            eligible = np.flatnonzero(turn.observation.eligible[row, i])
            strokes = np.searchsorted(sizes[row], eligible, side="right")
            for slots in _alike(dict(zip(eligible.tolist(), strokes.tolist(), strict=True))):
                if len(set(truths := answer[name][row, slots] > 0)) > 1:
                    peers.append((name, row, slots, truths))
    return turn, peers


def _ranks(size: int) -> list[list[str]]:
    halves = ["in the first half", "in the second half"]
    return [[f"{i + 1} from the start", f"{size - i} from the end", halves[2 * i >= size]] for i in range(size)]


def _alike(looks: Mapping[int, Hashable]) -> list[Ints]:
    groups = defaultdict(list)
    for member, look in looks.items():
        groups[look].append(member)
    return [np.array(members) for members in groups.values() if len(members) > 1]


def _looks(seen: Observation, row: int) -> dict[int, str]:
    """A label for each entity that only those with the same features, in the same surroundings, share."""
    graph: nx.Graph[Any] = nx.Graph()
    graph.add_nodes_from(
        (slot, {"look": seen.features[row, slot].tobytes().hex()}) for slot in range(seen.entities[row])
    )
    for number, (sender, receiver, kind) in enumerate(seen.links[row, : seen.link_counts[row]].tolist()):
        tail, head = (number, "tail"), (number, "head")
        graph.add_nodes_from((end, {"look": f"{end[1]} {kind}"}) for end in (tail, head))
        nx.add_path(graph, [sender, tail, head, receiver])
    hashes = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="look", iterations=9)
    return {slot: hashes[slot][-1] for slot in range(seen.entities[row])}


def _names(game: AnyGame, turn: Turn[Any], row: int, field: str, slots: Ints) -> list[list[str]]:
    """The words by which a verdict would name each entity, less those that all of them share."""
    names = []
    for slot in slots:
        verdict = turn.view.blank_fields(1)
        verdict[field][0, slot] = 1
        calls = game.texts[turn.side].closing_calls(turn.known, row, verdict)
        names.append(
            WORD.findall(" ".join(str(value) for call in calls for value in call.body()["arguments"].values()))
        )
    shared = set.intersection(*map(set, names))
    return [[word for word in name if word not in shared] for name in names]


def _words_about(name: Sequence[str], brief: Sequence[str]) -> Iterator[str]:
    """A name's own words and length, how often the brief mentions it, and the plain words beside the mentions."""
    mentions = [i for i, word in enumerate(brief) if word in name]
    yield from (f"{part!r} in a name" for word in name for part in re.findall(r"[^\W\d]+", word))
    yield f"a name of {len(''.join(name))} characters"
    yield f"being mentioned {len(mentions)} times"
    for i in mentions:
        yield from (f"{word!r} beside a name" for word in brief[max(i - NEARBY, 0) : i + NEARBY + 1] if word.isalpha())
