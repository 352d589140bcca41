"""The figures that go to MLflow."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from rt_core.players.registry import game_type
from rt_league.runs.state import Member, RoundRecord, Standings

LABELLED = 24
"""The most members a side whose names and scores still fit on the heatmap."""


def payoff_heatmap(standings: Standings) -> Figure:
    payoff = np.array(standings.payoff)
    figure = Figure(figsize=(6.5, 5), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(payoff, cmap="viridis", aspect="auto")
    figure.colorbar(image, label="Investigator's score")
    axes.set(title=f"Payoff table, value {standings.value:.3f}", xlabel="Adversary", ylabel="Investigator")
    axes.set_xticks(*_ticks(standings.adversaries), rotation=45, ha="right")
    axes.set_yticks(*_ticks(standings.investigators))
    if max(payoff.shape) <= LABELLED:
        for (row, column), score in np.ndenumerate(payoff):
            colour = "black" if score > payoff.min() + 0.6 * np.ptp(payoff) else "white"
            axes.text(
                column,
                row,
                f"{score:.2f}",
                ha="center",
                va="center",
                color=colour,
                fontsize=9 if max(payoff.shape) <= LABELLED // 2 else 6,
            )
    return figure


def training_panels(game: str, records: Sequence[RoundRecord]) -> Figure:
    """The game's two headline metrics, the adversary's reward and the steps, in the investigator's matches."""
    points = {n: point for record in records for n, point in record.points.items() if "investigator/reward" in point}
    first, second = (*game_type(game).headline, "score", "score")[:2]
    score = np.array([point["investigator/reward"] for point in points.values()])
    known = {"score": score, "adversary's reward": 1 - score}
    figure = Figure(figsize=(10, 7), layout="constrained")
    panels = figure.subplots(2, 2, sharex=True)
    for axes, name in zip(panels.flat, (first, "adversary's reward", second, "steps"), strict=True):
        curve = known[name] if name in known else [point[f"play/{name}"] for point in points.values()]
        axes.plot(list(points), curve, marker="." if len(points) < 20 else None)
        axes.set(title=name.replace("_", " ").capitalize())
        axes.grid(alpha=0.3)
    figure.supxlabel("Update")
    return figure


def _ticks(members: Sequence[Member]) -> tuple[list[int], list[str]]:
    """Members of the champion are always named, with their weights."""
    every = -(-len(members) // LABELLED)
    shown = {i: member for i, member in enumerate(members) if member.weight or i % every == 0}
    return list(shown), [f"{m.id} ({m.weight:.0%})" if m.weight else m.id for m in shown.values()]
