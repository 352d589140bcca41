"""The game is never impossible, and never won without investigating."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from rt_core.checks.finding import InapplicableError, UnfairError
from rt_core.checks.loops import loopers
from rt_core.checks.playing import Composite, both_sides, worlds
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import Form, Side
from rt_core.contract.turn import Player, Turn, Verdict
from rt_core.players.registry import load_player
from rt_core.players.scripts import baselines, benchmark_script, scripts

EPISODES = 1000
FEW, NEARLY_ALL, WHOLE = 0.01, 0.95, 0.99
MARGIN = 0.15
LIFT = 20


def witness(game: AnyGame) -> str:
    means = []
    for adversary in scripts(game, Side.ADVERSARY):
        episodes, free = Episodes(game, worlds(EPISODES)), np.zeros(EPISODES)
        state, judge = episodes.state, load_player(benchmark_script(game), game)
        guide = Composite(lambda turn, state=state: game.witness(state, turn.movers), judge.decide)  # type: ignore[misc]
        outcome = episodes.play(both_sides(game, guide, adversary))
        best = game.score(state, episodes.rows, outcome.answer, free).score
        if best.min() < WHOLE:
            raise UnfairError(
                f"against {adversary}, {(best < WHOLE).sum()} of {EPISODES} worlds cannot be answered in full "
                f"after their witness; the worst allows {best.min():.3f}"
            )
        scores = game.score(state, episodes.rows, outcome.verdict.fields, free).score if game.expert else best
        means.append(scores.mean())
        if scores.mean() < NEARLY_ALL or (scores < 0.5).mean() > FEW:
            raise UnfairError(
                f"against {adversary}, the expert's verdict after the witness scores {scores.mean():.3f}, "
                f"and under a half in {(scores < 0.5).sum()} of {EPISODES} worlds"
            )
    return (
        f"after the witness, all {EPISODES * len(means):,} worlds can be answered in full"
        + f", and the expert's verdict scores {min(means):.3f}" * bool(game.expert)
    )


def solvable(game: AnyGame) -> str:
    _require_budgets(game)
    budget = LIFT * max(seat.budget for seat in game.seats if seat.side is Side.INVESTIGATOR)
    least = min(
        Episodes(game, worlds(EPISODES), inquiry_budget=budget).play(both_sides(game, "expert", adversary)).score.mean()
        for adversary in scripts(game, Side.ADVERSARY)
    )
    detail = f"with a budget of {budget}, the expert scores {least:.3f}"
    if least < NEARLY_ALL:
        raise UnfairError(f"{detail}, under {NEARLY_ALL}")
    return detail


def doing_nothing(game: AnyGame) -> str:
    _require_budgets(game)
    idle = scripts(game, Side.INVESTIGATOR)["blind"]
    return _trails(game, [Composite(idle.act, lambda turn: Verdict(turn.view.blank_fields(len(turn))))])


def accusing_everything(game: AnyGame) -> str:
    if all(field.form is Form.ONE for field in game.views[Side.INVESTIGATOR].layout.fields):
        raise InapplicableError("no verdict can name more than one thing in a field")
    accuse = _accuse_all(load_player("expert", game))
    return _trails(game, [Composite(each.act, accuse) for each in baselines(game, "blind", "random").values()])


def repeating(game: AnyGame) -> str:
    return _trails(game, loopers(game, period=1))


def blind(game: AnyGame, learned: Player | None = None) -> str:
    """`learned` is a network that was trained with no budget. The better of it and the script counts."""
    _require_budgets(game)
    script = scripts(game, Side.INVESTIGATOR)["blind"]
    return _trails(game, [script, *([Composite(script.act, learned.decide)] if learned else [])])


def _require_budgets(game: AnyGame) -> None:
    if not game.may_stop:
        raise InapplicableError("the game's own rules say when it ends, and no budget or stop does")


def _accuse_all(expert: Player) -> Callable[[Turn[Any]], Verdict]:
    """Names all that is eligible, and leaves the fields of one to the expert."""

    def decide(turn: Turn[Any]) -> Verdict:
        fields = expert.decide(turn).fields
        for i, field in enumerate(turn.view.layout.fields):
            if field.form is not Form.ONE:
                eligible = turn.observation.eligible[:, i, : fields[field.name].shape[1]]
                fields[field.name][:, : eligible.shape[1]] = eligible
        return Verdict(fields)

    return decide


def _trails(game: AnyGame, players: Iterable[Player]) -> str:
    def score(player: Player | str) -> float:
        return float(Episodes(game, worlds(EPISODES)).play(both_sides(game, player)).score.mean())

    expert, best = score("expert"), max(map(score, players))
    detail = f"it scores {best:.3f}, and the expert {expert:.3f}"
    if best > expert - MARGIN:
        raise UnfairError(f"{detail}; the margin must be {MARGIN}")
    return detail
