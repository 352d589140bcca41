"""`rt league`."""

from collections.abc import Sequence
from pathlib import Path

from rich.table import Table

from rt_app.output import Result
from rt_league.run import Run
from rt_league.standings import Member, Standings

WIDEST = 9
"""Adversaries that fit across a terminal."""


def describe(folder: Path) -> Result:
    run = Run.open(folder)
    standings = run.standings()
    heading = f"{folder}: round {standings.round} of {run.config.league.rounds}, {standings.steps:,} steps"
    if standings.value is None:
        return Result(standings.model_dump(), [heading, "No round has finished, so there is no table yet."])
    text = [
        heading,
        f"Investigators' champion: {_mixture(standings.investigators)}",
        f"Adversaries' champion:   {_mixture(standings.adversaries)}",
        f"Value: {standings.value:.3f}",
    ]
    return Result(standings.model_dump(), [*text, _table(standings)])


def _mixture(members: Sequence[Member]) -> str:
    return ", ".join(f"{member.id} {member.weight:.0%}" for member in members if member.weight)


def _table(standings: Standings) -> Table:
    """Where not all fit: the random adversary, the champion's members and the latest."""
    adversaries = standings.adversaries
    ranked = sorted(range(len(adversaries)), key=lambda i: (i == 0, adversaries[i].weight, i), reverse=True)
    shown = sorted(ranked[:WIDEST])
    caption = f"{len(shown)} of {len(adversaries)} adversaries; --json has all." if ranked[WIDEST:] else None
    table = Table("", *(adversaries[i].id for i in shown), box=None, caption=caption, caption_justify="left")
    for member, row in zip(standings.investigators, standings.payoff, strict=True):
        table.add_row(member.id, *(f"{row[i]:.3f}" for i in shown), style="bold" if member.weight else None)
    return table
