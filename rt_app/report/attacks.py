"""The scores under attack that a report shows. An attack takes minutes, so none is made twice."""

import hashlib
from contextlib import suppress
from importlib.metadata import version

from pydantic import BaseModel

from rt_core import Player
from rt_core.arrays import Floats
from rt_league import Run
from rt_league.config.league import ExploitConfig
from rt_league.evaluation.attack import Attacker
from rt_league.runs.atomic_io import read_model, write_whole
from rt_league.runs.state import ATTACK_VERSION

FOLDER = "report-attacks"


class UnderAttack(BaseModel, frozen=True):
    scores: list[float]
    """By world."""
    converged: bool


class Attacks:
    """`afresh` makes each again, whatever is kept."""

    def __init__(self, run: Run, attacker: Attacker, config: ExploitConfig, seed: int, afresh: bool) -> None:
        self._run, self._attacker, self._afresh = run, attacker, afresh
        self._terms, self._seed = config.model_dump_json(), seed

    def on(self, name: str, player: Player, played: Floats) -> UnderAttack:
        """`played` are its scores against a fixed adversary, by which a player that has changed is told apart."""
        facts = version("recalltrace"), ATTACK_VERSION, self._run.standings().round, name, self._terms, self._seed
        file = self._run.folder / FOLDER / f"{hashlib.sha256(repr(facts).encode() + played.tobytes()).hexdigest()}.json"
        if not self._afresh:
            if name == "champion" and (trained := self._of_training()):
                return trained
            if file.exists():
                return read_model(file, UnderAttack)
        attacked = self._attacker.attack(player)
        result = UnderAttack(scores=attacked.scores.tolist(), converged=attacked.converged)
        with suppress(OSError):  # a run that cannot be written to still has a report
            write_whole(file, result.model_dump_json().encode())
        return result

    def _of_training(self) -> UnderAttack | None:
        """The attack that training ended with, if it had these very terms."""
        saved = self._run.attack()
        if saved and (saved.terms, self._run.config.seed) == (self._terms, self._seed):
            return UnderAttack(scores=saved.by_world, converged=saved.converged)
        return None
