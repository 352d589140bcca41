"""The curriculum's buffer of worlds, for GRPO. A group's own episodes say what its world has left to teach."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from rt_core import Player, Side
from rt_core.contract.episodes import Episodes
from rt_league.population.league import League
from rt_league.search.match import regret
from rt_league.search.plans import OPEN, Openings, PlannedAdversary, complete, mutate, open_plans
from rt_llm.loops.groups import Group, Matchup
from rt_llm.rollout.conversation import ChatPlayer

MUTATED = 0.5
"""The share of replayed worlds in whose plan one move is drawn anew."""


def with_plans(league: League, matchups: Sequence[Matchup], rng: np.random.Generator) -> list[Matchup]:
    """Some of each stage's matchups move to worlds of its buffer, and all have their opponent's moves written down."""
    planned = []
    for stage, at_stage in groupby(sorted(matchups, key=lambda each: each.stage.name), lambda each: each.stage):
        own = list(at_stage)
        kept = list(zip(*league.curriculum.replay(stage, len(own), rng), strict=True))
        for matchup in own:
            adversary = league.member(stage.game, Side.ADVERSARY, matchup.opponent)
            if isinstance(adversary, ChatPlayer) or not stage.game.adversary_sees_all:
                planned.append(matchup)
                continue
            world, plan = kept.pop() if kept else (matchup.world, open_plans(stage.game))
            plans = plan[None]
            if (plans != OPEN).any() and rng.random() < MUTATED:
                plans = mutate(plans, plans, rng)
            plans = complete(Episodes(stage.game, np.array([world], np.uint64)), plans, adversary)
            planned.append(matchup._replace(world=int(world), plan=tuple(plans.ravel().tolist())))
    return planned


def adversary_of(league: League, matchup: Matchup) -> Player:
    game = matchup.stage.game
    member = league.member(game, Side.ADVERSARY, matchup.opponent)
    return PlannedAdversary(game, *_opening(matchup), member) if matchup.plan else member


def remember(league: League, groups: Sequence[Group]) -> None:
    for group in groups:
        if group.matchup.plan:
            scores = np.array([[attempt.terms["score"] for attempt in group.attempts]])
            league.curriculum.remember(group.matchup.stage, _opening(group.matchup), regret(scores))


def _opening(matchup: Matchup) -> Openings:
    shape = open_plans(matchup.stage.game, 1).shape
    return Openings(np.array([matchup.world], np.uint64), np.reshape(matchup.plan, shape))
