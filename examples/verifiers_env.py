"""One of our games as an environment of `verifiers` 0.3, which finds it by `load_environment`.

PYTHONPATH=examples vf-eval verifiers_env -m MODEL -b URL -k KEY_VARIABLE -a '{"game": "path"}'
"""

from collections.abc import Callable
from typing import Any

import verifiers as vf
from datasets import Dataset

from rt_core import Purpose, Side, load_player, make_game
from rt_core.adapters import TextEnv


class GameEnv(vf.MultiTurnEnv):  # type: ignore[misc]
    """Each rollout has its own `TextEnv`, and the rollouts of one example share its seed."""

    def __init__(self, new_env: Callable[[Purpose], TextEnv], worlds: int) -> None:
        self._new_env = new_env
        training, held_out = (self._examples(purpose, worlds) for purpose in (Purpose.TRAINING, Purpose.EVALUATION))
        super().__init__(dataset=training, eval_dataset=held_out, rubric=vf.Rubric(funcs=[game_score]))

    async def setup_state(self, state: Any) -> None:
        state["game"] = self._new_env(Purpose(state["info"]["purpose"]))
        state["game"].reset(seed=state["info"]["seed"])

    async def env_response(self, messages: Any, state: Any, **rest: Any) -> Any:
        answer, state["score"], ended, _, _ = state["game"].step(messages[-1].content or "")
        response = [vf.UserMessage(content=answer)]
        if ended:
            state["final_env_response"] = response
        return response

    def _examples(self, purpose: Purpose, worlds: int) -> Dataset:
        env = self._new_env(purpose)
        infos = [{"seed": seed, "purpose": int(purpose)} for seed in range(worlds)]
        prompts = [[{"role": "user", "content": env.reset(seed=seed)[0]}] for seed in range(worlds)]
        return Dataset.from_dict({"prompt": prompts, "info": infos})


def game_score(state: Any) -> float:
    return float(state.get("score", 0.0))


def load_environment(
    game: str = "path", level: str = "hard", against: str = "random", worlds: int = 256, max_turns: int = 40
) -> GameEnv:
    """`against` is a script, or a league's `RUN` or `RUN:ID`."""
    played = make_game(game, level)
    adversary = load_player(against, played, Side.ADVERSARY)
    return GameEnv(lambda purpose: TextEnv(played, adversary, purpose=purpose, max_turns=max_turns), worlds)
