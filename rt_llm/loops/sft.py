"""Supervised fine-tuning as the league's learner. A round is an epoch."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from rt_league.population.league import League, Metrics
from rt_league.runs.run import DATA
from rt_llm.data.sft_dataset import read_examples
from rt_llm.data.sft_examples import tokenised
from rt_llm.loops.learner import AdapterLearner
from rt_llm.model.base_model import Base
from rt_llm.trainer.sft import SftTrainer

WARM_UP = 0.05


class SftLearner(AdapterLearner):
    def __init__(self, league: League) -> None:
        super().__init__(league)
        self.examples = tokenised(read_examples(league.run.folder / DATA), self._config, Base(self._config.llm), DATA)
        self.updates_per_round = ceil(len(self.examples) / self._config.sft.batch)

    def learn(self, updates: range) -> Iterator[Metrics]:
        """Each epoch has an order of its own and is filled up to whole batches, so a run can resume at any step."""
        trainer, sft = self._open_trainer(SftTrainer), self._config.sft
        order = self._league.rng("sft", self._league.round - 1).permutation(len(self.examples))
        batches = np.resize(order, (self.updates_per_round, sft.batch))
        total = sft.epochs * self.updates_per_round
        for update in updates:
            batch = [self.examples[number] for number in batches[update % self.updates_per_round]]
            share = min((update + 1) / (WARM_UP * total), (1 - update / total) / (1 - WARM_UP), 1)
            yield self._named(update, trainer.step(batch, sft.learning_rate * share))
