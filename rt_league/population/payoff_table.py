"""The payoff table: every active investigator against every active adversary, on shared seeds and one level."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, product
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from rt_core import Mixture, Player, Purpose, Side, world_seeds
from rt_core.arrays import Floats, Ints, Seeds
from rt_core.contract.game import AnyGame
from rt_league.config.root import Config
from rt_league.population import elo, meta_solver
from rt_league.population.selection import least_missed, worth_of_more
from rt_league.rollout.executor import Executor
from rt_league.rollout.worker import Match
from rt_league.runs.state import Member, Standings

PASSES = 2
"""The table is solved again between passes of extra episodes."""


class Cell(NamedTuple):
    mean: float = 0.0
    variance: float = 0.0
    episodes: int = 0
    fingerprint: int = 0
    """Of its first batch's scores. Members whose cells all agree in it are clones."""

    def adding(self, scores: Floats) -> "Cell":
        share, gap = len(scores) / (self.episodes + len(scores)), float(scores.mean()) - self.mean
        variance = (1 - share) * self.variance + share * float(scores.var()) + share * (1 - share) * gap**2
        fingerprint = self.fingerprint if self.episodes else crc32(scores.tobytes())
        return Cell(self.mean + share * gap, variance, self.episodes + len(scores), fingerprint)


class PayoffTable:
    def __init__(
        self,
        standings: Standings,
        config: Config,
        game: AnyGame,
        executor: Executor,
        player: Callable[[Side, str], Player],
    ) -> None:
        self._config, self._game, self._executor, self._player = config, game, executor, player
        self.members = {side: list(standings.members(side)) for side in Side}
        self._retired = {side: list(standings.retired[side]) for side in Side}
        parts = (standings.payoff, standings.variance, standings.episodes, standings.fingerprints)
        cells = map(Cell, *(chain(*part) for part in parts))
        self._cells = dict(zip(self._pairs(), cells, strict=False))  # before the first round, none is played

    def add(self, newcomers: Sequence[tuple[Side, Member]]) -> None:
        for side, member in newcomers:
            self.members[side].append(member)

    def fill(self) -> None:
        """Play the pairs that have not met."""
        self._play([pair for pair in self._pairs() if pair not in self._cells])

    def rewards(self, side: Side) -> Floats:
        """What each of a side's members earns against each of the other side's."""
        payoff: Floats = self._arrays()[0]
        return payoff if side is Side.INVESTIGATOR else 1 - payoff.T

    def weights(self, side: Side) -> Floats:
        """Each member's share of the side's champion."""
        return self._champions(side).rows

    def champion(self, side: Side) -> dict[str, float]:
        return {member.id: x for member, x in zip(self.members[side], self.weights(side).tolist(), strict=True) if x}

    def trial(self, side: Side, players: Sequence[Player], weights: Floats) -> Floats:
        """How much more each player earns against a mixture of the other side than the best member does."""
        rival = self._mixture(side.other, weights)
        batches = self._executor.play([Match.of(self._game, side, player, rival, self._seeds(0)) for player in players])
        best = (self.rewards(side) @ weights).max() / weights.sum()
        leads: Floats = np.array([batch.stats.reward(side) for batch in batches]) - best
        return leads

    def retry(self, rng: np.random.Generator) -> int:
        """Try a sample of the retired against the champion. Those that beat the value return, and are counted."""
        returning = []
        for side, retired in self._retired.items():
            sample = [retired[i] for i in rng.permutation(len(retired))[: self._config.league.retrials]]
            if sample:
                leads = self.trial(side, [self._player(side, each.id) for each in sample], self.weights(side.other))
                returning += [(side, member) for member, lead in zip(sample, leads, strict=True) if lead > 1e-9]
        for side, member in returning:
            self._retired[side].remove(member)
        self.add(returning)
        self.fill()
        return len(returning)

    def refine(self) -> None:
        """Play more episodes where the table is least sure and matters most."""
        config = self._config.league
        for count in map(len, np.array_split(range(config.table_extra), PASSES)):
            rows, columns = (np.unique(originals) for originals in self._originals())
            pairs = self._pairs(rows, columns)
            payoff, variance, episodes, _ = self._arrays()[:, rows][:, :, columns]
            worth = worth_of_more(payoff, variance, episodes, meta_solver.solve(payoff), config.table_episodes).ravel()
            self._play([pairs[i] for i in np.argsort(-worth, kind="stable")[:count] if worth[i] > 0])

    def retire(self, round_number: int) -> None:
        """Cut each side to `league.active`. Fixed members stay, and so do the round's leading snapshots."""
        for side, members in self.members.items():
            while len(members) > self._config.league.active:
                kept = [each.role.fixed or (each.role.leads and each.round == round_number) for each in members]
                candidates = [i for i, stays in enumerate(kept) if not stays]
                is_nash = self._config.league.meta_solver == "nash"
                row = least_missed(self.rewards(side), self._champions(side), candidates, is_nash)
                unranked = {"weight": 0.0, "nash_average": None, "elo": None}
                self._retired[side].append(members.pop(row).model_copy(update=unranked))
        self._cells = {pair: self._cells[pair] for pair in self._pairs()}

    def ranking(self) -> Mapping[str, Any]:
        """The table's part of the standings."""
        payoff, variance, episodes, fingerprints = self._arrays()
        rows, columns, value = self._champions(Side.INVESTIGATOR)
        row_elo, column_elo = elo.ratings(payoff)
        return {
            "investigators": self._ranked(Side.INVESTIGATOR, rows, payoff @ columns, row_elo),
            "adversaries": self._ranked(Side.ADVERSARY, columns, 1 - rows @ payoff, column_elo),
            "payoff": payoff.tolist(),
            "variance": variance.tolist(),
            "episodes": episodes.astype(int).tolist(),
            "fingerprints": fingerprints.astype(int).tolist(),
            "value": value,
            "retired": {side: list(members) for side, members in self._retired.items()},
        }

    def _champions(self, side: Side) -> meta_solver.Equilibrium:
        """With that side as the rows."""
        payoff, members = self.rewards(Side.INVESTIGATOR), (self.members[each] for each in Side)
        rows, columns, value = solved = meta_solver.champions(self._config.league.meta_solver, payoff, *members)
        return solved if side is Side.INVESTIGATOR else meta_solver.Equilibrium(columns, rows, 1 - value)

    def _mixture(self, side: Side, weights: Floats) -> Player:
        pool = [member.id for member, weight in zip(self.members[side], weights, strict=True) if weight]
        return Mixture([self._player(side, name) for name in pool], weights[weights > 0])

    def _ranked(self, side: Side, *columns: Floats) -> list[Member]:
        ranks = (
            dict(zip(("weight", "nash_average", "elo"), row, strict=True)) for row in np.transpose(columns).tolist()
        )
        return [member.model_copy(update=rank) for member, rank in zip(self.members[side], ranks, strict=True)]

    def _pairs(self, *places: Ints) -> list[tuple[str, str]]:
        """The ids behind each cell, or behind those of some rows and columns."""
        ids = [[member.id for member in self.members[side]] for side in Side]
        rows, columns = ([names[i] for i in kept] for names, kept in zip(ids, places, strict=True)) if places else ids
        return list(product(rows, columns))

    def _originals(self) -> tuple[Ints, Ints]:
        """For each row, the first that it is a clone of, which may be itself. Then the same for each column."""
        _, row_of, column_of = meta_solver.merge_clones(self._arrays()[-1])
        return (row_of[:, None] == row_of).argmax(axis=1), (column_of[:, None] == column_of).argmax(axis=1)

    def _arrays(self) -> Floats:
        """[the fields of a cell, investigators, adversaries]."""
        cells = np.array([self._cells[pair] for pair in self._pairs()]).T
        return cells.reshape(len(Cell._fields), len(self.members[Side.INVESTIGATOR]), -1)

    def _seeds(self, played: int) -> Seeds:
        """Every cell takes its seeds from one stream, in order."""
        return world_seeds(Purpose.TABLE, played + self._config.league.table_episodes, self._config.seed)[played:]

    def _play(self, pairs: Sequence[tuple[str, str]]) -> None:
        cells = [self._cells.get(pair, Cell()) for pair in pairs]
        matches = [
            Match(self._game, self._player(Side.INVESTIGATOR, row), self._player(Side.ADVERSARY, column), seeds)
            for (row, column), seeds in zip(pairs, (self._seeds(cell.episodes) for cell in cells), strict=True)
        ]
        for pair, cell, batch in zip(pairs, cells, self._executor.play(matches), strict=True):
            self._cells[pair] = cell.adding(batch.stats.scores)
        if pairs:  # a clone takes its original's cells, or extra episodes would make the two differ
            shared = [self._cells[pair] for pair in self._pairs(*self._originals())]
            self._cells |= zip(self._pairs(), shared, strict=True)
