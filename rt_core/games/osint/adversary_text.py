"""The adversary's text view of the trails, and the truth as it is told after the verdict."""

from typing import ClassVar

from rt_core.arrays import NONE, Record
from rt_core.contract.state import State
from rt_core.contract.text import Action, Text
from rt_core.contract.tools import Stop, Tool
from rt_core.games.osint.adversary_view import PLACES
from rt_core.games.osint.schema import Platform, Tactic
from rt_core.games.osint.state import Notebook, Truth
from rt_core.games.osint.wording import PLATFORMS, Wording
from rt_core.protocol.naming import find

Known = State[Truth, Notebook]


class Move(Tool):
    tactic: ClassVar[Tactic]
    hop: str


class Split(Move):
    """Name a hop's user by a new alias, which adds a hop. Costs 2."""

    tool, tactic = "split", Tactic.SPLIT


class Collide(Move):
    """Give an impostor the handle of a hop's alias. Costs 1."""

    tool, tactic = "collide", Tactic.COLLIDE


class Contradict(Move):
    """Have a new account make a rival claim, on the microblog or the forum. Costs 1."""

    tool, tactic = "contradict", Tactic.CONTRADICT
    platform: str


class Derail(Move):
    """Hide the topic of a hop's thread, and push its fact to the next page. Costs 1."""

    tool, tactic = "derail", Tactic.DERAIL


class FalseTrail(Move):
    """Plant a viral rival claim that leads on to a scapegoat, on the microblog or the forum. Costs 2."""

    tool, tactic = "false_trail", Tactic.FALSE_TRAIL
    platform: str


MOVES = (Split, Collide, Contradict, Derail, FalseTrail)


class AdversaryText(Text[Known]):
    tools = (*MOVES, Stop)

    def __init__(self, words: Wording) -> None:
        self._words = words

    def brief(self, known: Known, row: int) -> str:
        return f"Keep the investigator from the answer, and from its hops.\n{self.reveal(known.truth, row)}"

    def resolve(self, known: Known, row: int, call: Tool) -> Action:
        assert isinstance(call, Move)
        action = (call.tactic, find("hop", call.hop, [_id(hop) for hop in range(known.truth.plot[row].hops)]))
        return (
            (*action, find("platform", call.platform, PLACES)) if isinstance(call, Contradict | FalseTrail) else action
        )

    def phrase(self, known: Known, row: int, action: Action) -> Tool:
        move = MOVES[action[0] - 1]
        return move(hop=_id(action[1]), **{"platform": PLACES[action[2]]} if "platform" in move.model_fields else {})

    def result(self, known: Known, row: int, action: Action) -> str:
        changed = [action[1], *[known.truth.plot[row].hops - 1] * (action[0] == Tactic.SPLIT)]
        return "\n".join(self._hop(known.truth, row, index) for index in changed)

    def reveal(self, truth: Truth, row: int) -> str:
        plot, hops = truth.plot[row], truth.hops[row]
        order = sorted(range(plot.hops), key=lambda index: (hops[index].trail, hops[index].position, index))
        answer = f"The answer is {self._words.name(truth.nodes[row, plot.answer])}."
        return "\n".join([answer, *(self._hop(truth, row, index) for index in order)])

    def _hop(self, truth: Truth, row: int, index: int) -> str:
        hop, posts = truth.hops[row, index], truth.posts[row, : truth.plot[row].posts]
        topic = truth.topics[row, hop.topic]
        fact, usual = posts[topic.fact], PLATFORMS[truth.nodes[row, topic.subject].haunt]
        heated = f", {self._words.heated}" * bool(topic.heated and fact.platform == Platform.FORUM)
        line = f"{_id(index)}, on trail {hop.trail + 1}: {self._claim(truth, row, fact)}{heated}; usually {usual}"
        rivals = posts[(posts.topic == hop.topic) & (posts.object != NONE) & (posts.object != fact.object)]
        return "\n  ".join([line, *(f"False: {self._claim(truth, row, post)}" for post in rivals)])

    def _claim(self, truth: Truth, row: int, post: Record) -> str:
        ends = (self._words.name(truth.nodes[row, node]) for node in (post.subject, post.object))
        return f"{self._words.claims[post.relation].format(*ends)}, in the {PLATFORMS[post.platform]}"


def _id(hop: int) -> str:
    return f"H{hop + 1}"
