"""The figures that go to MLflow."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any, TypeAlias

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rt_core.players.registry import game_type
from rt_core.plugins import may_load
from rt_league.runs.state import Member, RoundRecord, Standings
from rt_league.runs.study import StudyResult

Curve: TypeAlias = dict[int, float]

FIRST = ("arms-race.png", "payoff.png", "tactics.png")
"""The figures that a run's description shows."""
ARMS_RACE: dict[str, tuple[str, dict[str, Any]]] = {
    "league/under_attack": ("Investigator under attack", {"color": "tab:red", "linewidth": 2.5}),
    "league/value": ("Value of the payoff table", {"color": "black", "linestyle": "--"}),
    "league/investigator_vs_past": ("Investigator against past adversaries", {"color": "tab:blue"}),
    "league/adversary_vs_past": ("Adversary against past investigators", {"color": "tab:orange"}),
}
TACTIC = "play/tactic/"
SIZE = (6.5, 5)
FEW = 20
"""Points that still get a marker each."""
LABELLED = 24
"""The most members a side whose names and scores still fit on the heatmap."""


class Curves:
    """What the figures need of the rounds so far."""

    def __init__(self) -> None:
        self.by_update: dict[str, Curve] = defaultdict(dict)
        self.by_round: dict[str, Curve] = defaultdict(dict)

    def add(self, number: int, record: RoundRecord) -> None:
        for update, point in record.points.items():
            for name, value in point.items():
                if name in ARMS_RACE:
                    self.by_round[name][number] = value
                elif name.startswith(("play/", "investigator/reward")):
                    self.by_update[name][update] = value


def run_figures(game: str, curves: Curves, standings: Standings) -> dict[str, Figure]:
    """By file name. One that the run has nothing for is left out."""
    shares = {name.removeprefix(TACTIC): curve for name, curve in curves.by_update.items() if name.startswith(TACTIC)}
    figures = {
        "arms-race.png": arms_race(curves) if curves.by_round else None,
        "payoff.png": payoff_heatmap(standings) if standings.payoff else None,
        "tactics.png": tactics(shares) if any(any(curve.values()) for curve in shares.values()) else None,
        "training.png": training_panels(game, curves) if "investigator/reward" in curves.by_update else None,
    }
    return {name: figure for name, figure in figures.items() if figure}


def payoff_heatmap(standings: Standings) -> Figure:
    payoff = np.array(standings.payoff)
    figure = Figure(figsize=SIZE, layout="constrained")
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


def arms_race(curves: Curves) -> Figure:
    figure = Figure(figsize=SIZE, layout="constrained")
    axes = figure.subplots()
    for name, (label, style) in ARMS_RACE.items():
        if curve := curves.by_round.get(name):
            axes.plot(list(curve), list(curve.values()), label=label, marker="o" * (len(curve) <= FEW), **style)
    axes.set(title="The arms race", xlabel="Round", ylabel="Reward")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=9)
    return figure


def tactics(shares: Mapping[str, Curve]) -> Figure:
    """The adversary's moves in the investigator's matches."""
    updates = sorted({update for curve in shares.values() for update in curve})
    heights = [[curve.get(update, 0) for update in (updates[0], *updates)] for curve in shares.values()]
    figure = Figure(figsize=SIZE, layout="constrained")
    axes = figure.subplots()
    labels = [name.replace("_", " ") for name in shares]
    axes.stackplot([updates[0] - 1, *updates], heights, labels=labels, step="pre", alpha=0.85, linewidth=0)
    axes.set(title="The adversary's tactics", xlabel="Update", ylabel="Share of its moves")
    axes.margins(0)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return figure


def training_panels(game: str, curves: Curves) -> Figure:
    """The game's two headline metrics, the adversary's reward and the steps, in the investigator's matches."""
    headline = game_type(game).headline if may_load(game) else ()
    first, second = (*headline, "score", "score")[:2]
    score = curves.by_update["investigator/reward"]
    known = {"score": score, "adversary's reward": {update: 1 - value for update, value in score.items()}}
    figure = Figure(figsize=(10, 7), layout="constrained")
    panels = figure.subplots(2, 2, sharex=True)
    for axes, name in zip(panels.flat, (first, "adversary's reward", second, "steps"), strict=True):
        curve = known[name] if name in known else curves.by_update.get(f"play/{name}", {})
        axes.plot(list(curve), list(curve.values()), marker="." * (len(curve) <= FEW))
        axes.set(title=name.replace("_", " ").capitalize())
        axes.grid(alpha=0.3)
    figure.supxlabel("Update")
    return figure


def variants(results: StudyResult) -> Figure:
    """Each variant's mean and interval, over a dot for each of its runs."""
    figure = Figure(figsize=(7.5, 1.5 + 0.45 * len(results.variants)), layout="constrained")
    axes = figure.subplots()
    for row, variant in enumerate(results.variants):
        seeds = [run.score.mean for run in results.runs if run.score and run.variant == variant.name]
        axes.plot(seeds, [row + 0.2] * len(seeds), ".", color="tab:gray")
        if score := variant.score:
            error = [[score.mean - score.low], [score.high - score.mean]]
            axes.errorbar(score.mean, row, xerr=error, fmt="o", color="tab:blue", capsize=4)
            axes.annotate(f"{score.mean:.3f}", (score.mean, row), (0, 6), textcoords="offset points", ha="center")
    names = [fill(variant.name, 36, max_lines=3) for variant in results.variants]
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set(title="Score under the strongest attack", ylim=(len(names) - 0.4, -0.6))
    axes.set_xlabel("The mean, its 95% interval over seeds, and each run")
    axes.grid(axis="x", alpha=0.3)
    return figure


def _ticks(members: Sequence[Member]) -> tuple[list[int], list[str]]:
    """Members of the champion are always named, with their weights."""
    every = -(-len(members) // LABELLED)
    shown = {i: member for i, member in enumerate(members) if member.weight or i % every == 0}
    return list(shown), [f"{m.id} ({m.weight:.0%})" if m.weight else m.id for m in shown.values()]
