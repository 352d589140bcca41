"""Supervised fine-tuning as the league's learner. A round is an epoch."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from math import ceil

import numpy as np

from rt_core import InputError, Purpose, Side, load_player, world_seeds
from rt_core.players.slow import SlowPlayer
from rt_league.population.league import League, Metrics
from rt_league.runs.run import DATA
from rt_llm.data.sft_dataset import as_lines, player_options, read_examples
from rt_llm.data.sft_examples import tokenised
from rt_llm.engines import SamplingPolicy, open_engine
from rt_llm.loops.learner import AdapterLearner
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter
from rt_llm.rollout.dagger import label_episodes
from rt_llm.rollout.demonstrations import Demonstration
from rt_llm.trainer.sft import SftTrainer
from rt_llm.trajectory import Trajectory

WARM_UP = 0.05


class SftLearner(AdapterLearner):
    def __init__(self, league: League) -> None:
        super().__init__(league)
        self._base = Base(self._config.llm)
        self.examples = self._read(DATA)
        self.updates_per_round = ceil(len(self.examples) / self._config.sft.batch)
        self._labelled_up_to = 1

    def learn(self, updates: range) -> Iterator[Metrics]:
        """Each epoch has an order of its own and is filled up to whole batches, so a run can resume at any step.

        Under DAgger an epoch is no longer: it draws from the demonstrations and from all the labels so far.
        """
        trainer, sft, epoch = self._open_trainer(SftTrainer), self._config.sft, self._league.round
        is_dagger, is_new = sft.dagger and epoch > 1, updates.start % self.updates_per_round == 0
        metrics = self._label(trainer.adapter()) if is_dagger and is_new else {}
        while is_dagger and self._labelled_up_to < epoch:
            self._labelled_up_to += 1
            self.examples += self._read(labels_file(self._labelled_up_to))
        order = self._league.rng("sft", epoch - 1).permutation(len(self.examples))
        batches = np.resize(order, (self.updates_per_round, sft.batch))
        total = sft.epochs * self.updates_per_round
        for update in updates:
            batch = [self.examples[number] for number in batches[update % self.updates_per_round]]
            share = min((update + 1) / (WARM_UP * total), (1 - update / total) / (1 - WARM_UP), 1)
            yield metrics | self._named(update, trainer.step(batch, sft.learning_rate * share))
            metrics = {}

    def _read(self, name: str) -> list[Trajectory]:
        path = self._league.run.folder / name
        return tokenised(read_examples(path), self._config, self._base, name) if path.stat().st_size else []

    def _label(self, adapter: Adapter) -> Metrics:
        """Have the model play, and keep the teacher's labels in the run."""
        config, game, epoch = self._config, self._league.run.game, self._league.round
        seeds = world_seeds(Purpose.TRAINING, config.sft.dagger, config.seed, "dagger", epoch)
        teacher = load_player(config.data.teacher, game)
        adversary = load_player(config.data.against, game, Side.ADVERSARY, player_options(config))
        with ExitStack() as stack:
            if isinstance(adversary, SlowPlayer):
                stack.callback(adversary.close)
            engine = stack.enter_context(closing(open_engine(self._base, adapter.rank)))
            labelled = label_episodes(SamplingPolicy(engine, config.llm, adapter), game, teacher, adversary, seeds)
        kept = list(filter(self._can_teach, labelled.examples))
        self._league.run.add_files({labels_file(epoch): as_lines(kept)})
        return {"dagger/score": labelled.score, "dagger/agreement": labelled.agreement, "dagger/examples": len(kept)}

    def _can_teach(self, example: Demonstration) -> bool:
        """The model's own turns may have filled the context, or be such as its template refuses."""
        with suppress(InputError):
            return len(self._base.format.demonstration(example.messages, example.schemas).ids) <= self._base.context
        return False


def labels_file(epoch: int) -> str:
    return f"dagger-{epoch}.jsonl"
