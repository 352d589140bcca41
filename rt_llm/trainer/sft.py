"""The gradient step of supervised fine-tuning. Its loss is the mean cross-entropy of the assistant's tokens."""

from collections.abc import Sequence

from rt_llm.trainer.base import AdapterTrainer, from_all_workers
from rt_llm.trajectory import Trajectory


class SftTrainer(AdapterTrainer):
    def step(self, examples: Sequence[Trajectory], learning_rate: float) -> dict[str, float]:
        places = [example.sampled_places() for example in examples]
        taught = sum(map(len, places))
        figures = []
        for microbatch in self._microbatches(examples, places):
            logprobs, entropies, is_likeliest = self._score(microbatch, temperature=1)
            self._scaler.scale(-logprobs.sum() / taught).backward()
            figures.append({"loss": -logprobs.detach(), "entropy": entropies, "accuracy": is_likeliest.float()})
        step = self._descend(learning_rate)
        return {name: float(values.mean()) for name, values in from_all_workers(figures).items()} | step
