"""A champion as the agent of a `GymEnv` or a `ZooEnv`, and its file. Neither needs Ray, a run or the game."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from rt_core import STOP, InputError, Layout, Mixture, Movers, Observation, Player, Side, Turn, View, stops
from rt_core.arrays import Floats
from rt_core.contract.episodes import standalone_turn
from rt_core.errors import explain
from rt_core.players.scripts import Random
from rt_league.config.league import NetworkConfig
from rt_league.models.policy import THRESHOLDS, NetworkPlayer

HEADER = "recalltrace.agent"
AMPLE = 2**30
"""A budget that masks nothing, since the observation's own mask has the real one."""


class _Member(BaseModel):
    weight: float = Field(gt=0)
    network: NetworkConfig | None
    """None for the `random` script."""
    temperature: float = 1.0


class _Header(BaseModel):
    format: Literal[1] = 1
    layout: Layout
    members: list[_Member] = Field(min_length=1)


class Agent:
    """Acts on the observations of `rt_core.adapters`. One member of a champion plays each whole episode."""

    def __init__(self, player: Player, seed: int | None = None) -> None:
        self._player = Mixture([player], [1])
        if scripts := [each for each in self._player.members if not isinstance(each, NetworkPlayer | Random)]:
            raise InputError(f"{type(scripts[0]).__name__} reads a notebook, and an agent has only the observation")
        networks = [each for each in self._player.members if isinstance(each, NetworkPlayer)]
        if not networks:
            raise InputError("an agent is made of networks, and this player has none")
        self._layout = networks[0].layout
        self._rng = np.random.default_rng(seed)
        self.reset()

    def reset(self) -> None:
        """Draw the member that plays the next episode."""
        self._member = self._player.members[self._rng.choice(len(self._player.members), p=self._player.weights)]

    def act(self, observation: Mapping[str, Any], verdict: bool = False) -> Any:
        """An action's number or, with `verdict`, the dictionary that an environment with `verdict=None` takes."""
        turn = _turn_of(self._layout, observation)
        picked = [int(part) for part in observation["picked"] if part >= 0]
        chances = self._later_chances(turn, picked) if picked else self._member.chances(turn)
        assert chances is not None
        chosen = self._rng.choice(chances[0].size, p=chances[0].ravel() / chances[0].sum())
        verb, slot = np.unravel_index(chosen, chances[0].shape)
        move = int(verb * turn.view.slots + slot)
        if not (verdict and self._layout.fields):
            return move
        if not isinstance(self._member, NetworkPlayer):
            raise InputError("this champion includes the script `random`, whose verdict needs the notebook")
        return {"move": move, "verdict": {name: array[0] for name, array in self._member.decide(turn).fields.items()}}

    def to_bytes(self) -> bytes:
        """As safetensors, with all else in its header."""
        members = []
        arrays: dict[str, Any] = {}
        for number, (member, weight) in enumerate(self._player.components()):
            if isinstance(member, NetworkPlayer):
                members.append(_Member(weight=weight, network=member.shape, temperature=member.temperature))
                arrays |= {
                    f"{number}/{key}": x for key, x in (member.weights | {THRESHOLDS: member.thresholds}).items()
                }
            else:
                members.append(_Member(weight=weight, network=None))
        return save(arrays, {HEADER: _Header(layout=self._layout, members=members).model_dump_json()})

    @classmethod
    def load(cls, file: str | Path, seed: int | None = None) -> Self:
        """From the file that `rt export` wrote. It holds no code, so a custom network's must be trusted."""
        header, arrays = _read(Path(file))
        players: list[Player] = []
        for number, member in enumerate(header.members):
            if member.network is None:
                players.append(Random(None))
                continue
            own = {key.partition("/")[2]: x for key, x in arrays.items() if key.startswith(f"{number}/")}
            if not NetworkPlayer.fits(header.layout, member.network, own):
                raise InputError(f"{file} is damaged: its weights are not those of its network")
            thresholds = own.pop(THRESHOLDS)
            players.append(NetworkPlayer(header.layout, member.network, own, thresholds, member.temperature))
        return cls(Mixture(players, [member.weight for member in header.members]), seed)

    def _later_chances(self, turn: Turn[Any], picked: list[int]) -> Floats:
        """Of the next argument of a move that has been begun. The environment's mask then lists that argument."""
        allowed = turn.observation.legal[:, picked[0]].copy()
        chances = np.zeros(turn.observation.legal.shape)
        chances[:, picked[0]] = allowed
        if isinstance(self._member, NetworkPlayer):
            actions = stops(1)
            actions[0, : len(picked)] = picked
            reading = self._member.read(self._member.focus(turn))
            chances[:, picked[0]] = self._member.argument_chances(reading, actions, len(picked) - 1, allowed)
        return chances


class _AdapterView(View[Mapping[str, Any]]):
    """Reads an adapter's observation back into the tensor view that it was made from."""

    def __init__(self, layout: Layout, observation: Mapping[str, Any]) -> None:
        self.layout = layout
        super().__init__(len(observation["idle"]), len(observation.get("links", ())))

    def observe(self, known: Mapping[str, Any], movers: Movers, seen: Observation) -> None:
        shown: dict[str, Any] = {"link_counts": seen.link_counts, **known, "legal": known["action_mask"]}
        for name, array in seen._asdict().items():
            if array.size != np.size(shown.get(name, ())):
                raise InputError(f"this observation is of another game or side than the agent's: its {name} do not fit")
            array[:] = np.reshape(shown.get(name, ()), array.shape)


def _turn_of(layout: Layout, observation: Mapping[str, Any]) -> Turn[Any]:
    movers = Movers(np.zeros(1, np.int64), 0, AMPLE, np.full(1, AMPLE))
    turn = standalone_turn(Side.INVESTIGATOR, _AdapterView(layout, observation), observation, movers)
    turn.observation.legal[0, STOP, 0] = (
        observation["action_mask"][0] or not turn.observation.legal[0, STOP + 1 :].any()
    )
    return turn


def _read(file: Path) -> tuple[_Header, dict[str, Floats]]:
    if not file.is_file():
        raise InputError(f"{file}: no such file")
    try:
        with safe_open(file, "np") as opened:
            header = _Header.model_validate_json((opened.metadata() or {})[HEADER])
            return header, {key: opened.get_tensor(key) for key in opened.keys()}  # noqa: SIM118
    except (SafetensorError, KeyError):
        raise InputError(f"{file} is not an agent that `rt export` wrote") from None
    except ValidationError as error:
        raise InputError(f"{file} is damaged, or of a later version: {explain(error, ())}") from None
