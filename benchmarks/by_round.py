"""Exploitability by round: what the strongest attack takes from the champion of each round, as a figure.

The attacker's payoff is 1 less the score. It is the exploitability plus a constant, which is the game's unknown value.
"""

import json
from pathlib import Path

import typer
from command import IN_PROCESS, rt
from matplotlib.figure import Figure

from rt_league import Run


def draw(payoffs: list[list[float]], expert: float) -> Figure:
    """`payoffs` has a mean and its interval for each round."""
    figure = Figure(figsize=(5, 2.8), layout="constrained")
    axes, rounds = figure.subplots(), range(1, len(payoffs) + 1)
    mean, low, high = zip(*payoffs, strict=True)
    axes.axhline(expert, color="tab:gray", linestyle="--", label="Scripted expert")
    axes.plot(rounds, mean, marker="o", label="League champion")
    axes.fill_between(rounds, low, high, alpha=0.2)
    axes.set(xlabel="Round", ylabel="The attack's payoff (1 - score)", xticks=rounds, title="Exploitability by round")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="center right")
    return figure


def main(folder: Path, run: Path, seed: int = 6) -> None:
    """The figure is FOLDER/by-round.png."""
    folder.mkdir(parents=True, exist_ok=True)
    rounds = [f"{run}@{number}" for number in range(1, Run.open(run).rounds + 1)]
    ranking = rt(folder / "attacks.json", "compare", *rounds, "expert", "--against=fresh", "--seed", seed, IN_PROCESS)
    scores = {row["player"]: row["score"] for row in ranking["rows"]}
    *payoffs, expert = ([1 - scores[name][key] for key in ("mean", "high", "low")] for name in (*rounds, "expert"))
    draw(payoffs, expert[0]).savefig(folder / "by-round.png", dpi=160)
    print(json.dumps({"rounds": payoffs, "expert": expert}))


if __name__ == "__main__":
    typer.run(main)
