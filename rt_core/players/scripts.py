"""Players that every game has: `random`, `blind`, and mixtures of other players."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rt_core.arrays import Bools, Floats, Ints, Seeds
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import MAX_ARGUMENTS, STOP, Form, Side
from rt_core.contract.turn import Player, Turn, Verdict, stops
from rt_core.dice import branch, draw, uniforms


def random_actions(turn: Turn[Any], dice: Seeds, may_stop: bool) -> Ints:
    """A legal verb and then its arguments, all uniformly."""
    rolls, legal = uniforms(dice, 1 + MAX_ARGUMENTS), turn.observation.legal
    actions = stops(len(turn))
    actions[:, 0] = draw(_open_verbs(legal, may_stop), rolls[:, 0])
    actions[:, 1] = draw(legal[np.arange(len(turn)), actions[:, 0]], rolls[:, 1])
    for position in range(1, turn.view.layout.arity):
        actions[:, 1 + position] = draw(turn.options(actions, position), rolls[:, 1 + position])
    return actions


def _open_verbs(legal: Bools, may_stop: bool) -> Bools:
    verbs = np.asarray(legal.any(axis=2))
    verbs[:, STOP] = (may_stop & verbs[:, STOP]) | ~verbs[:, STOP + 1 :].any(axis=1)
    return verbs


def random_verdict(turn: Turn[Any]) -> Verdict:
    """Anything eligible, from none of it to all of it, whole or in part."""
    fields = turn.view.blank_fields(len(turn))
    for i, (field, named) in enumerate(zip(turn.view.layout.fields, fields.values(), strict=True)):
        eligible = turn.observation.eligible[:, i, : named.shape[1]]
        rolls = uniforms(branch(turn.luck, i), eligible.shape[1] + 1)
        parts = eligible * np.clip(rolls[:, 1:] + 3 * rolls[:, :1] - 1.5, 0, 1)
        if field.form is Form.ONE:
            parts *= np.arange(parts.shape[1]) == (eligible * rolls[:, 1:]).argmax(axis=1, keepdims=True)
        named[:, : eligible.shape[1]] = parts if field.form is Form.FRACTION else parts > 0
    return Verdict(fields)


class Blind(Player):
    """Makes no inquiry, and gives the expert's verdict or, in a game that has no expert, a random one."""

    def __init__(self, expert: Player | None) -> None:
        self._expert = expert

    def act(self, turn: Turn[Any]) -> Ints:
        return stops(len(turn))

    def chances(self, turn: Turn[Any]) -> Floats:
        chances = np.zeros(turn.observation.legal.shape)
        chances[:, STOP, 0] = 1
        return chances

    def decide(self, turn: Turn[Any]) -> Verdict:
        return self._expert.decide(turn) if self._expert else random_verdict(turn)


class Random(Blind):
    """Makes random moves until none is left. Either side can use it."""

    def act(self, turn: Turn[Any]) -> Ints:
        return random_actions(turn, turn.dice(), may_stop=False)

    def chances(self, turn: Turn[Any]) -> Floats:
        legal = turn.observation.legal
        verbs = _open_verbs(legal, may_stop=False)
        shares = verbs / verbs.sum(axis=1, keepdims=True) / np.maximum(legal.sum(axis=2), 1)
        chances: Floats = legal * shares[..., None]
        return chances


class UniformPlayer(Player):
    """Picks uniformly among the legal verbs, the stop among them, and then among their arguments."""

    def act(self, turn: Turn[Any]) -> Ints:
        return random_actions(turn, turn.dice(), may_stop=True)


class EpsilonMixing(Player):
    """ε-mixing: each move is another player's with a small probability. `others` gives each with its own ε."""

    def __init__(self, player: Player, others: Sequence[tuple[Player, float]]) -> None:
        self._player, self._others = player, others

    def act(self, turn: Turn[Any]) -> Ints:
        actions, edges = self._player.act(turn), np.cumsum([epsilon for _, epsilon in self._others])
        drawn = edges.searchsorted(uniforms(branch(turn.dice(), 1), 1)[:, 0], side="right")
        for number, (other, _) in enumerate(self._others):
            if len(index := np.flatnonzero(drawn == number)):
                actions[index] = other.act(turn.select(index))
        return actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        return self._player.decide(turn)


class Mixture(Player):
    """One member plays the whole of each episode, drawn in proportion to its weight."""

    def __init__(self, members: Sequence[Player], weights: Sequence[float] | Floats) -> None:
        self.members: list[Player] = []
        self.weights: list[float] = []
        # A mixture inside a mixture would draw with the same luck, so it is flattened.
        for member, weight in zip(members, np.divide(weights, np.sum(weights)), strict=True):
            parts = zip(member.members, member.weights, strict=True) if isinstance(member, Mixture) else None
            for part, share in parts or [(member, 1.0)]:
                self.members.append(part)
                self.weights.append(float(weight * share))
        self.orchestrates = all(member.orchestrates for member in self.members)

    def act(self, turn: Turn[Any]) -> Ints:
        actions = stops(len(turn))
        for member, index, share in self._split(turn):
            actions[index] = member.act(share)
        return actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        if not turn.view.layout.fields:
            return Verdict({})
        fields, belief = turn.view.blank_fields(len(turn)), turn.view.blank_fields(len(turn))
        for member, index, share in self._split(turn):
            verdict = member.decide(share)
            belief = {name: array for name, array in belief.items() if name in verdict.belief}
            for whole, part in ((fields, verdict.fields), (belief, verdict.belief)):
                for name, array in whole.items():
                    array[index] = part[name]
        return Verdict(fields, belief)

    def components(self) -> list[tuple[Player, float]]:
        return list(zip(self.members, self.weights, strict=True))

    def drawn(self, turn: Turn[Any]) -> Ints:
        """The number of the member that plays each episode."""
        return draw(np.tile(self.weights, (len(turn), 1)), uniforms(turn.luck, 1)[:, 0])

    def _split(self, turn: Turn[Any]) -> Iterator[tuple[Player, Ints, Turn[Any]]]:
        drawn = self.drawn(turn)
        for member in np.unique(drawn):
            index = np.flatnonzero(drawn == member)
            yield self.members[member], index, turn if len(index) == len(turn) else turn.select(index)


def scripts(game: AnyGame, side: Side) -> dict[str, Player]:
    """Every script that can play a side, by name."""
    reference: dict[str, Player] = {"random": Random(game.expert)}
    if side is Side.INVESTIGATOR and game.may_stop:
        reference["blind"] = Blind(game.expert)
    return reference | dict(game.scripts.get(side, {}))


def baselines(game: AnyGame, *names: str) -> dict[str, Player]:
    """Those of some investigators' scripts that the game has."""
    known = scripts(game, Side.INVESTIGATOR)
    return {name: known[name] for name in names if name in known}


def benchmark_script(game: AnyGame) -> str:
    """The investigator that stands in where any script will do, though a good one is better."""
    return "expert" if game.expert else "random"
