"""Trains a chat model on one of our games with TRL's own `GRPOTrainer`.

python examples/trl_grpo.py HuggingFaceTB/SmolLM2-135M-Instruct --game path --against random --out runs/trl
"""

import argparse
from functools import partial
from typing import Any

import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer  # type: ignore[attr-defined]

from rt_core import make_game
from rt_core.adapters import TextEnv

REPLY = "REPLY"


def play_episode(env: TextEnv, seed: int, trainer: Any) -> dict[str, Any]:
    """The sampled ids are kept as they are, and the mask marks them among the game's answers."""
    tokenizer = trainer.processing_class
    opening, _ = env.reset(seed=seed)
    chat = [{"role": "user", "content": opening}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_dict=False)
    completion: list[int] = []
    mask: list[int] = []
    while True:
        ids = torch.tensor([prompt + completion], device=trainer.model.device)
        sampled = trainer.model.generate(
            ids, attention_mask=torch.ones_like(ids), generation_config=trainer.generation_config, use_cache=True
        )
        reply = sampled[0, ids.shape[1] :].tolist()
        completion += reply
        mask += [1] * len(reply)
        answer, reward, ended, _, _ = env.step(tokenizer.decode(reply, skip_special_tokens=True))
        if ended:
            return {"prompt_ids": prompt, "completion_ids": completion, "env_mask": mask, "score": reward}
        between = answer_ids(tokenizer, answer, has_ended_turn=reply[-1] == tokenizer.eos_token_id)
        completion += between
        mask += [0] * len(between)


def answer_ids(tokenizer: Any, answer: str, has_ended_turn: bool) -> list[int]:
    """All that the chat template puts between one reply of the model's and its next."""
    chat = [{"role": role, "content": text} for role, text in (("user", "."), ("assistant", REPLY), ("user", answer))]
    text = tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False).partition(REPLY)[2]
    ids: list[int] = tokenizer.encode(text.removeprefix(tokenizer.eos_token * has_ended_turn), add_special_tokens=False)
    return ids


def roll_out(env: TextEnv, prompts: list[str], trainer: Any) -> dict[str, Any]:
    """A prompt is a seed. TRL repeats it for each member of a group, so a group shares its world."""
    trainer.model.eval()
    episodes = [play_episode(env, int(prompt), trainer) for prompt in prompts]
    trainer.model.train()
    return {key: [episode[key] for episode in episodes] for key in episodes[0]} | {"logprobs": None}


def game_score(score: list[float], **rest: Any) -> list[float]:
    return score


def train(model: str, env: TextEnv, out: str, steps: int, group: int = 8, reply: int = 48) -> GRPOTrainer:
    config = GRPOConfig(
        output_dir=out,
        max_steps=steps,
        num_generations=group,
        per_device_train_batch_size=2 * group,
        max_completion_length=reply,
        learning_rate=1e-5,
        logging_steps=1,
        use_cpu=not torch.cuda.is_available(),
        bf16=torch.cuda.is_available(),
        report_to="none",
    )
    seeds = Dataset.from_dict({"prompt": [str(seed) for seed in range(2 * steps)]})
    rewards: Any = game_score
    trainer = GRPOTrainer(model, rewards, config, seeds, rollout_func=partial(roll_out, env))
    trainer.train()
    trainer.save_model()
    return trainer


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--game", default="path")
    parser.add_argument("--against", default="random", help="a script, or a league's RUN or RUN:ID")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--out", default="runs/trl")
    args = parser.parse_args()
    train(args.model, TextEnv(make_game(args.game), args.against, max_turns=12), args.out, args.steps)
