"""A report's figures. One that the run has nothing for is left out."""

import io
from collections import defaultdict
from collections.abc import Mapping
from math import ceil
from typing import Any, TypeAlias

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rt_app.report.answer import Answer
from rt_app.report.cast import versus
from rt_league import Run
from rt_league.runs.tracking.plots import payoff_heatmap

Curves: TypeAlias = Mapping[str, Mapping[int, float]]
"""Values by update, under each name."""

COLOURS = ("#2457d6", "#e07b18", "#1a9462", "#c2378f", "#7a5bd1", "#6b7385", "#17a2b8", "#a68a0d")
BASELINE = "#b4bbca"
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # stages have users' names
    "font.size": 11,
    "figure.figsize": (5.6, 3.8),
    "figure.constrained_layout.use": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa2b3",
    "axes.titlesize": 11,
    "legend.frameon": False,
    "legend.fontsize": 10,
    "savefig.dpi": 170,
}
ARMS_RACE = {
    "league/investigator_vs_random": "newest against random",
    "league/investigator_vs_past": "against the league, on average",
    "league/investigator_vs_worst": "against its worst rival",
    "league/under_attack": "under attack",
    "league/value": "value of the table",
}
FEW = 16
"""Points that still get a marker each."""
ENOUGH = 20
"""Beliefs in a bin of the calibration."""


def curves_of(run: Run) -> Curves:
    curves: dict[str, dict[int, float]] = defaultdict(dict)
    for number in range(1, run.standings().round + 1):
        for update, point in run.record(number).points.items():
            for name, value in point.items():
                curves[name][update] = value
    return dict(curves)


def draw_figures(run: Run, answer: Answer) -> dict[str, bytes]:
    """PNGs by name."""
    curves, standings = curves_of(run), run.standings()
    rewards = _ending(curves, "/reward") | {
        name: curves[f"play/{name}"] for name in run.game.headline if f"play/{name}" in curves
    }
    terms = _under(curves, "play/dense/") | _under(curves, "task/") | _under(curves, "swarm/")
    kl = {name.removesuffix(" kl"): curve for name, curve in _ending(curves, "/kl").items()}
    with rc_context(STYLE):
        figures = {
            "strength": _strength(answer),
            "arms-race": _lines({label: curves[key] for key, label in ARMS_RACE.items() if key in curves}, "Score"),
            "training": _panels(rewards | _ending(curves, "/loss")),
            "payoff": payoff_heatmap(standings) if standings.payoff else None,
            "tactics": _shares(_under(curves, "play/tactic/"), "Share of the adversary's moves"),
            "curriculum": _shares(_under(curves, "curriculum/share/"), "Share of the matches"),
            "calibration": _calibration(answer),
            "reward-terms": _panels(terms),
            "kl": _lines(kl, "KL, in nats", spiky=True),
        }
        return {name: _as_png(figure) for name, figure in figures.items() if figure}


def _under(curves: Curves, prefix: str) -> dict[str, Mapping[int, float]]:
    return {name.removeprefix(prefix): curve for name, curve in curves.items() if name.startswith(prefix)}


def _ending(curves: Curves, suffix: str) -> dict[str, Mapping[int, float]]:
    return {name.replace("/", " "): curve for name, curve in curves.items() if name.endswith(suffix)}


def _strength(answer: Answer) -> Figure:
    """A panel for each adversary, since only scores against the same one compare."""
    counts = [len(scores) for scores in answer.scores.values()]
    figure = Figure(figsize=(5.6, 0.7 + 0.4 * len(counts) + 0.27 * sum(counts)))
    panels = figure.subplots(len(counts), sharex=True, squeeze=False, height_ratios=counts)[:, 0]
    for axes, (rival, scores) in zip(panels, answer.scores.items(), strict=True):
        mean, low, high = np.transpose([[x.score.mean, x.score.low, x.score.high] for x in scores.values()])
        colours = [COLOURS[0] if name == answer.players[0] else BASELINE for name in scores]
        bars = axes.barh(list(scores), mean, 0.75, xerr=np.abs([mean - low, high - mean]), color=colours)
        axes.bar_label(bars, fmt="%.2f", padding=3, fontsize=9)
        axes.set_title(versus(rival), loc="left", weight="bold")
        axes.set(xlim=(0, 1.08), ylim=(len(scores) - 0.5, -0.5))
    panels[-1].set_xlabel("Score, with its 95% interval")
    return figure


def _lines(curves: Curves, meaning: str, spiky: bool = False) -> Figure | None:
    if not curves:
        return None
    axes = (figure := Figure()).subplots()
    for name, curve in curves.items():
        _plot(axes, curve, name)
    if len(curves) > 2:  # the last may hide another
        axes.lines[-1].set(linestyle="--", markersize=3)
    axes.set(xlabel="Update", ylabel=meaning)
    if spiky:
        axes.set_yscale("symlog", linthresh=1e-3, linscale=0.4)
        axes.yaxis.set_major_formatter("{x:g}")
    return _with_legend(figure)


def _panels(curves: Curves) -> Figure | None:
    """Each on a scale of its own."""
    if not curves:
        return None
    across = min(len(curves), 2 if len(curves) < 7 else 3)
    down = ceil(len(curves) / across)
    figure = Figure(figsize=(5.6, max(3.8, 1.35 * down)))
    for place, (name, curve) in enumerate(curves.items(), 1):
        _plot(axes := figure.add_subplot(down, across, place), curve, name)
        axes.set_title(name.replace("_", " "), fontsize=10)
        axes.tick_params(labelsize=9)
    figure.supxlabel("Update", fontsize=11)
    return figure


def _shares(curves: Curves, meaning: str) -> Figure | None:
    if not any(any(curve.values()) for curve in curves.values()):
        return None
    updates, axes = sorted({update for curve in curves.values() for update in curve}), (figure := Figure()).subplots()
    shares = np.array([[curve.get(update, 0) for update in updates] for curve in curves.values()])
    edges, labels = [updates[0] - 1, *updates], [name.replace("_", " ") for name in curves]
    axes.stackplot(edges, np.c_[shares[:, :1], shares], labels=labels, step="pre", alpha=0.85, linewidth=0)
    axes.set(xlabel="Update", ylabel=meaning, xlim=(edges[0], edges[-1]), ylim=(0, 1))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return _with_legend(figure, 3)


def _calibration(answer: Answer) -> Figure | None:
    if not (field := next(iter(answer.stats[answer.players[0]].beliefs), None)):
        return None
    axes = (figure := Figure()).subplots()
    axes.plot([0, 1], [0, 1], color="#c5cbd8", linestyle="--")
    for name, stats in answer.stats.items():
        if field in stats.beliefs and name != "blind":
            slots, belief, truth, _ = stats.beliefs[field][:, stats.beliefs[field][0] >= ENOUGH]
            (line,) = axes.plot(belief / slots, truth / slots, label=name)
            axes.scatter(
                belief / slots, truth / slots, 8 + 120 * np.sqrt(slots / max(slots.sum(), 1)), line.get_color()
            )
    axes.set(xlabel=f"Belief: {field}", ylabel="How often it was true")
    return _with_legend(figure, 3)


def _plot(axes: Axes, curve: Mapping[int, float], name: str) -> None:
    few = len(curve) <= FEW
    axes.plot(
        list(curve), list(curve.values()), label=name.replace("_", " "), marker="o" * few, linewidth=2 if few else 1.2
    )
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.grid(alpha=0.25)


def _with_legend(figure: Figure, across: int = 2) -> Figure:
    figure.legend(loc="outside upper center", ncols=across, columnspacing=1.2, handlelength=1.4)
    return figure


def _as_png(figure: Figure) -> bytes:
    figure.savefig(file := io.BytesIO(), format="png")
    return file.getvalue()
