"""What an orchestrator earns, after parallel-agent RL (Kimi Team, 2026):

    score + l1 parallelism + l2 share of subtasks finished - latency weight * critical steps / budget

The first bonus keeps it from settling on one member at a time, and the second from spawning for its own sake. Both
fall to 0, so that in the end it pays only to be right and quick. A member with nothing to do adds no parallelism and
finishes nothing, so it can only lower the reward.
"""

from rt_core import Outcome, Side
from rt_core.contract.game import AnyGame
from rt_league.config.llm import SwarmConfig


def swarm_terms(game: AnyGame, outcome: Outcome, weights: SwarmConfig, update: int) -> dict[str, float]:
    """Those beside the score, each times its weight, for an outcome of one episode. Updates count from 0."""
    figures = {name: float(values[0]) for name, values in outcome.metrics.items()}
    budget = sum(seat.budget for seat in game.seats if seat.side is Side.INVESTIGATOR)
    left = max(1 - update / weights.anneal_updates, 0)
    return {
        "parallelism": left * weights.parallelism * figures["parallelism"],
        "finishing": left * weights.finishing * figures["subtasks_finished"] / max(figures["members_spawned"], 1),
        "latency": -weights.latency * figures["critical_steps"] / budget,
    }
