"""`rt league`: a run's standings, as tables."""

from rich.table import Table

from rt_app.output import Result
from rt_core import Side
from rt_league.config.roles import Role
from rt_league.config.run_kind import Kind
from rt_league.runs.sources import open_source
from rt_league.runs.state import Standings

MAX_COLUMNS = 9
"""Adversaries that fit across a terminal."""


def describe(source: str) -> Result:
    run = open_source(source)[0]
    standings = run.standings()
    heading = f"{source}: round {standings.round} of {run.rounds}, {standings.steps:,} steps"
    data = standings.model_dump(exclude={"restarts", "curriculum", "fingerprints"})
    if standings.value is None:
        why = "SFT keeps no table." if run.kind is Kind.SFT else "No round has finished, so there is no table yet."
        return Result(data, [heading, why])
    populations = [part for side in Side for part in ("", _population(standings, side))]
    return Result(
        data,
        [heading, *populations, f"\nThe payoff table has the value {standings.value:.3f}", _payoff_table(standings)],
    )


def _population(standings: Standings, side: Side) -> Table:
    """Best first, by Nash average."""
    retired = len(standings.retired[side])
    table = Table(side.capitalize(), "Role", box=None, caption=f"and {retired} retired" if retired else None)
    table.caption_justify = "left"
    for heading in ("Champion", "Nash average", "Elo"):
        table.add_column(heading, justify="right")
    for member in sorted(standings.members(side), key=lambda m: (-round(m.nash_average or 0, 6), -m.weight)):
        role = f"guest, {member.origin}" if member.role is Role.GUEST else member.role.replace("_", " ")
        weight = f"{member.weight:.0%}" if member.weight else ""
        table.add_row(member.id, role, weight, f"{member.nash_average:.3f}", f"{member.elo:.0f}")
    return table


def _payoff_table(standings: Standings) -> Table:
    """Where not all fit: the random adversary, the champion's members and the latest."""
    adversaries = standings.adversaries
    ranked = sorted(range(len(adversaries)), key=lambda i: (i == 0, adversaries[i].weight, i), reverse=True)
    shown = sorted(ranked[:MAX_COLUMNS])
    caption = f"{len(shown)} of {len(adversaries)} adversaries; --json has all." if ranked[MAX_COLUMNS:] else None
    table = Table("", *(adversaries[i].id for i in shown), box=None, caption=caption, caption_justify="left")
    for member, row in zip(standings.investigators, standings.payoff, strict=True):
        table.add_row(member.id, *(f"{row[i]:.3f}" for i in shown), style="bold" if member.weight else None)
    return table
