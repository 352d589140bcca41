"""The manager: it schedules matches, freezes snapshots and keeps the payoff table."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from time import perf_counter, time

import numpy as np

from rt_core import Form, Mixture, Player, Purpose, Side, world_seeds
from rt_core.seeds import stream
from rt_league import nash
from rt_league.arena import CACHED_PLAYERS, Arena
from rt_league.champion import load_member, save_member
from rt_league.learner import Learner
from rt_league.matchmaking import LATEST, opponents, tremble
from rt_league.metrics import Tally
from rt_league.rollout import Batch, Match
from rt_league.run import Run
from rt_league.standings import Member, RoundRecord, Standings


class League:
    def __init__(self, run: Run, arena: Arena) -> None:
        self._run, self._arena, self._config = run, arena, run.config
        self._member = lru_cache(CACHED_PLAYERS)(partial(load_member, run, arena.game))
        sides = [Side.INVESTIGATOR] if run.config.league.scheme == "fixed" else list(Side)
        self._learner = Learner({side: arena.game.views[side].layout for side in sides}, run.config, "league")
        self.standings = run.standings()
        if self.standings.round:
            self._learner.load(run.learner_state(self.standings.round))

    def play_round(self, on_update: Callable[[int, dict[str, float]], None]) -> None:
        """Train, freeze, rank, and write the checkpoint. Nothing is in flight between rounds."""
        began, updates, before = perf_counter(), self._config.league.updates, self.standings
        points, steps = {}, 0
        for update, batches in self._arena.overlap(
            self._schedule, range(before.round * updates, (before.round + 1) * updates)
        ):
            points[update + 1] = self._learn(batches, update)
            steps += sum(batch.tally.steps for batch in batches)
            on_update(update + 1, points[update + 1])

        self.standings = self._rank(*self._freeze())
        seconds = perf_counter() - began
        totals = {"round": before.round + 1, "steps": before.steps + steps, "seconds": before.seconds + seconds}
        self.standings = self.standings.model_copy(update=totals)
        points[max(points)] |= self._arms_race() | {"throughput/steps_per_second": steps / seconds}
        self._run.commit(self.standings, RoundRecord(time=time(), points=points), self._learner.save())

    def _schedule(self, update: int) -> list[Match]:
        config, learner = self._config, self._learner
        latest = {side: learner.player(side) for side in learner.sides}
        askers = [Side.INVESTIGATOR] * config.investigator.batches
        askers += [learner.sides[-1]] * config.adversary.batches
        matches = []
        for number, side in enumerate(askers):
            key = (config.seed, "league", update, number)
            shares = opponents(config.league, self.standings, side, np.random.default_rng(stream(*key)))
            rivals = [latest[side.other] if name == LATEST else self._member(side.other, name) for name in shares]
            players: dict[Side, Player] = {side: latest[side], side.other: Mixture(rivals, list(shares.values()))}
            seeds = world_seeds(Purpose.TRAINING, config.rollout.episodes, *key)
            lesson, slips = learner.lesson(side, update), tremble(config.league, side)
            matches.append(Match(players[Side.INVESTIGATOR], players[Side.ADVERSARY], seeds, lesson, slips))
        return matches

    def _learn(self, batches: Sequence[Batch], update: int) -> dict[str, float]:
        """A side learns only from the matches that it asked for."""
        metrics: dict[str, float] = {}
        for side in self._learner.sides:
            own = [batch for batch in batches if batch.lesson and batch.lesson.side is side]
            metrics |= {f"{side}/{name}": x for name, x in self._learner.update(side, own, update).items()}
            tally = Tally.total([batch.tally for batch in own])
            score = float(tally.scores.mean())
            metrics[f"{side}/reward"] = score if side is Side.INVESTIGATOR else 1 - score
            if side is Side.INVESTIGATOR:
                metrics |= {f"play/{name}": value for name, value in tally.means().items()}
        return metrics

    def _freeze(self) -> tuple[list[Member], list[Member]]:
        """Both populations, with a snapshot of each learner added."""
        self._learner.refit_thresholds()
        number = self.standings.round + 1
        populations = {side: list(self.standings.members(side)) for side in Side}
        for side in self._learner.sides:
            member = Member(id=f"{side[0]}{number}", role="main", round=number)
            save_member(self._run, member.id, self._learner.player(side))
            populations[side].append(member)
        return populations[Side.INVESTIGATOR], populations[Side.ADVERSARY]

    def _rank(self, investigators: list[Member], adversaries: list[Member]) -> Standings:
        """Play the table's new cells, all on the same seeds, and solve it."""
        payoff = np.full((len(investigators), len(adversaries)), np.nan)
        for row, known in enumerate(self.standings.payoff):
            payoff[row, : len(known)] = known
        missing = np.isnan(payoff)
        seeds = world_seeds(Purpose.TABLE, self._config.league.table_episodes, self._config.seed)
        matches = [
            Match(
                self._member(Side.INVESTIGATOR, investigators[row].id),
                self._member(Side.ADVERSARY, adversaries[column].id),
                seeds,
            )
            for row, column in np.argwhere(missing)
        ]
        payoff[missing] = [batch.tally.scores.mean() for batch in self._arena.play(matches)]
        rows, columns, value = nash.solve(payoff)
        return Standings(
            investigators=_weighted(investigators, rows.tolist()),
            adversaries=_weighted(adversaries, columns.tolist()),
            payoff=payoff.tolist(),
            value=value,
        )

    def _arms_race(self) -> dict[str, float]:
        standings, investigator = self.standings, self._learner.player(Side.INVESTIGATOR)
        assert standings.value is not None
        metrics = {"league/value": standings.value, "league/steps": float(standings.steps)}
        metrics["league/investigator_vs_random"] = standings.payoff[-1][0]
        for side in self._learner.sides:
            scores = standings.latest_scores(side)
            metrics[f"league/{side}_vs_past"] = float(np.mean(scores))
            metrics[f"league/{side}_vs_worst"] = min(scores)
        for field, threshold in zip(investigator.layout.fields, investigator.thresholds, strict=True):
            if field.form is not Form.ONE:
                metrics[f"investigator/threshold/{field.name}"] = float(threshold)
        return metrics


def _weighted(members: list[Member], weights: list[float]) -> list[Member]:
    return [member.model_copy(update={"weight": weight}) for member, weight in zip(members, weights, strict=True)]
