"""The whole fairness suite, with the one check that needs a network."""

from collections.abc import Iterator
from typing import Any

from rt_core import Game, Side, load_player
from rt_core.checks import CHECKS, Finding, difficulty, run_checks
from rt_league.config.root import Config
from rt_league.ppo.best_response import train_best_response
from rt_league.rollout.executor import Executor

BLIND = {"learner.device": "cpu", "learner.minibatch": 256, "investigator.skip_idle": False, "investigator.epochs": 1}
BLIND_UPDATES = 100


def check(game: Game[Any, Any, Any]) -> Iterator[Finding]:
    """Yield each finding as it is made."""
    return run_checks(game, {**CHECKS, "blind": _blind})


def _blind(game: Game[Any, Any, Any]) -> str:
    """A network with no budget finds whatever the opening gives away, also where the expert does not look."""
    if not (game.expert and game.views[Side.INVESTIGATOR].layout.fields):
        return difficulty.blind(game)
    config, rival = Config().changed(BLIND), load_player("random", game, Side.ADVERSARY)
    learned = train_best_response(Executor(), game, Side.INVESTIGATOR, rival, config, BLIND_UPDATES, inquiry_budget=0)
    return f"the better of the script and a trained network: {difficulty.blind(game, learned)}"
