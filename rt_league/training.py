"""Training a run to its last round, from wherever it stands."""

from collections.abc import Callable

from rt_league.arena import Arena
from rt_league.league import League
from rt_league.run import Run
from rt_league.standings import Standings


def train(
    run: Run,
    arena: Arena,
    on_update: Callable[[int, dict[str, float]], None] = lambda update, metrics: None,
    on_round: Callable[[Standings], None] = lambda standings: None,
) -> Standings:
    league = League(run, arena)
    while league.standings.round < run.config.league.rounds:
        league.play_round(on_update)
        on_round(league.standings)
    return league.standings
