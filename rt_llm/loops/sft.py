"""Supervised fine-tuning as the league's learner. A round is an epoch."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from math import ceil

import numpy as np

from rt_core import InputError, Message, Purpose, Side, load_player, world_seeds
from rt_core.players.slow import SlowPlayer
from rt_league.population.league import League, Metrics
from rt_league.runs.run import DATA
from rt_llm.data.sft_dataset import as_lines, player_options, read_examples
from rt_llm.data.sft_examples import tokenised
from rt_llm.engines import SamplingPolicy, open_engine
from rt_llm.loops.learner import AdapterLearner
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter
from rt_llm.rollout.dagger import continues, label_episodes
from rt_llm.rollout.demonstrations import Demonstration
from rt_llm.trainer.sft import SftTrainer
from rt_llm.trajectory import Trajectory

WARM_UP = 0.05


class SftLearner(AdapterLearner):
    def __init__(self, league: League) -> None:
        super().__init__(league, league.executor)
        self._base = Base(self._config.llm)
        self.examples = tokenised(read_examples(league.run.folder / DATA), self._config, self._base, DATA)
        self.updates_per_round = ceil(len(self.examples) / self._config.sft.batch)
        self._episodes = [[[example] for example in self.examples]]
        """For each epoch so far, the episodes that were new in it, each as its examples."""

    def learn(self, updates: range) -> Iterator[Metrics]:
        """Each epoch has an order of its own and is filled up to whole batches, so a run can resume at any step."""
        trainer, sft, epoch = self._open_trainer(SftTrainer), self._config.sft, self._league.round
        is_dagger, is_new = sft.dagger and epoch > 1, updates.start % self.updates_per_round == 0
        metrics = self._label(trainer.adapter()) if is_dagger and is_new else {}
        while is_dagger and len(self._episodes) < epoch:
            self._episodes.append(self._read_labels(len(self._episodes) + 1))
        episodes = self._draw(rng := self._league.rng("sft", epoch - 1))
        batches = np.resize(rng.permutation(len(episodes)), (self.updates_per_round, sft.batch))
        total = sft.epochs * self.updates_per_round
        for update in updates:
            batch = [example for number in batches[update % self.updates_per_round] for example in episodes[number]]
            share = min((update + 1) / (WARM_UP * total), (1 - update / total) / (1 - WARM_UP), 1)
            yield metrics | self._named(update, trainer.step(batch, sft.learning_rate * share))
            metrics = {}

    def _draw(self, rng: np.random.Generator) -> list[list[Trajectory]]:
        """An epoch's episodes. Under DAgger it is no longer: it has the newest labels, and then earlier episodes."""
        *before, newest = self._episodes
        earlier = [episode for episodes in before for episode in episodes]
        lacking = max(len(self.examples) - len(newest), 0)
        return newest + [earlier[number] for number in rng.choice(len(earlier), lacking, replace=False)]

    def _read_labels(self, epoch: int) -> list[list[Trajectory]]:
        """An episode's labels are learnt in one step, which reads the conversation that they share once."""
        name = labels_file(epoch)
        path = self._league.run.folder / name
        examples = read_examples(path) if path.stat().st_size else {}
        episodes: list[list[Trajectory]] = []
        before: list[Message] = []
        for example, tokens in zip(examples.values(), tokenised(examples, self._config, self._base, name), strict=True):
            if not continues(example.messages, before):
                episodes.append([])
            episodes[-1].append(tokens)
            before = example.messages
        return episodes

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
