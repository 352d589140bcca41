"""The config's sections for language models. They stand here so that a run opens without `rt_llm`'s extra."""

from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from rt_core import InputError
from rt_league.config.base import Rate, Section, Share, plug_in

MACHINE = (
    *("engine", "device", "concurrency", "workers", "microbatch", "recompute"),
    *("url", "replicas", "actors", "gpus", "memory", "timeout", "retries", "key_variable"),
)
"""The keys of `llm` that say where a model runs, and not what it is."""
PROMPT = ("protocol", "system", "thinking")
"""The keys of `llm` that decide what a model reads."""

Weight = Annotated[float, Field(ge=0, le=10)]


class LlmConfig(Section):
    model: str = Field("Qwen/Qwen2.5-0.5B-Instruct", min_length=1)
    """A chat model on the Hugging Face Hub or in a folder, or `tiny` for one that is made on the spot."""
    role: Literal["solver", "generator", "both", "orchestrator"] = "solver"
    """It investigates, writes tasks, does both with one adapter, or gives out a swarm's subtasks."""
    members: str = Field("expert", min_length=1)
    """The player who fills an orchestrator's swarm. It never learns."""
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    four_bit: bool = False
    """Load the base in NF4. In training, this is QLoRA."""
    temperature: float = Field(0.3, ge=0, le=2)
    """In evaluation and in the payoff table."""
    context: int = Field(8192, ge=1, le=2**20)
    """The most tokens in one conversation. The model's own limit also holds."""
    turns: int = Field(48, ge=1, le=1000)
    reply: int = Field(256, ge=1, le=2**17)
    """The most tokens in one turn."""
    protocol: Literal["auto", "compact", "native", "plain", "legacy"] = "auto"
    """How the game is told and calls are written. An adapter keeps this key and the next two as it was trained."""
    system: str = ""
    """A system prompt. If empty, the chat template's own."""
    thinking: bool | None = None
    """Whether the model reasons before it answers. If unset, a local model does not, and an API chooses."""
    thinking_tokens: int = Field(4096, ge=0, le=2**17)
    """What `thinking` adds to `reply`."""
    constrained: bool = False
    """Sample only well-formed calls on names that the notebook holds."""

    engine: Literal["transformers", "vllm"] = "transformers"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    concurrency: int = Field(32, ge=1, le=1024)
    """Episodes in play at once."""
    workers: int = Field(0, ge=0, le=256)
    """Ray Train workers, with a GPU each unless the device is the CPU. With 0, this process trains."""
    microbatch: float = Field(1, gt=0, le=1024)
    """A pass of training holds at most as many tokens as this many full contexts."""
    recompute: bool = True
    """Gradient checkpointing: far less memory, for about a third more time."""

    url: str = ""
    """A vLLM server to use instead of starting any."""
    replicas: Annotated[int, Field(ge=1, le=256)] | Literal["auto"] = 1
    """vLLM servers. `auto` is one on each GPU of this machine that the trainer leaves, and at least one."""
    actors: int = Field(0, ge=0, le=1024)
    """Ray actors that play GRPO's episodes against vLLM. With 0, or another engine, the driver plays."""
    gpus: float = Field(1.0, gt=0, le=8)
    """For each replica: a share of one, or several for tensor parallelism."""
    memory: Rate = 0.3
    """The share of its GPUs' memory that a replica takes."""
    timeout: float = Field(600.0, gt=0, le=86_400)
    """Seconds to wait for a reply, or for a server to start."""
    retries: int = Field(5, ge=0, le=100)
    """Of a request to an API, or of a step in which vLLM died."""
    key_variable: str = "OPENAI_API_KEY"
    """The environment variable that holds an API's key."""

    @property
    def longest_reply(self) -> int:
        return self.reply + (self.thinking_tokens if self.thinking else 0)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.constrained and self.thinking:
            raise ValueError("constrained allows a reply no more than its call, so thinking must be off")
        if self.gpus > 1 and not self.gpus.is_integer():
            raise ValueError("gpus must be a share of one GPU, or a whole number")
        if not (self.key_variable.isidentifier() and self.key_variable.isupper()):
            raise ValueError("key_variable is the name of an environment variable, in capitals, and never the key")
        _require_no_key(self.members)
        if self.url:
            require_plain_url(self.url)
            if self.engine != "vllm":
                raise ValueError("url names a vLLM server, so engine must be 'vllm'")
        return self


class DataConfig(Section):
    file: str = ""
    """Chat-format JSONL to learn from. If empty, the teacher plays."""
    teacher: str = "expert"
    against: str = "random"
    episodes: int = Field(300, ge=1, le=1_000_000)
    min_score: Share = 0.7

    @model_validator(mode="after")
    def _holds_no_key(self) -> Self:
        for player in (self.teacher, self.against):
            _require_no_key(player)
        return self


class LoraConfig(Section):
    rank: int = Field(16, ge=1, le=512)
    alpha: int = Field(32, ge=1, le=4096)


class SftConfig(Section):
    epochs: int = Field(3, ge=1, le=1000)
    batch: int = Field(4, ge=1, le=4096)
    """Episodes in a gradient step."""
    learning_rate: Rate = 5e-4
    """The peak, after a short warm-up. It then falls to 0."""
    dagger: int = Field(0, ge=0, le=1_000_000)
    """Episodes that the model plays before each epoch after the first, for `data.teacher` to label."""


class GrpoConfig(Section):
    start: str = ""
    """A language-model run, `RUN:ID`, or a LoRA adapter's folder. If empty, the base."""
    league: str = ""
    """A league's run, which lends its adversaries, its champion and its curriculum."""
    groups: int = Field(8, ge=1, le=4096)
    """Worlds in an update."""
    group: int = Field(8, ge=2, le=256)
    """Episodes on each."""
    refills: int = Field(2, ge=0, le=64)
    """How many times an update plays new groups in place of those with no spread. With 0, none is dropped."""
    credit: Literal["turn", "episode"] = "turn"
    """Whether a turn has an advantage of its own, beside its episode's."""
    minibatches: int = Field(1, ge=1, le=256)
    """Gradient steps in an update. Only those after the first can be clipped."""
    learning_rate: Rate = 1e-4
    warmup: int = Field(5, ge=0, le=100_000)
    """Gradient steps over which the learning rate rises."""
    temperature: float = Field(1.0, ge=0.05, le=2)
    clip: Rate = 0.2
    kl: float = Field(0.0, ge=0, le=10)
    """The weight of the divergence from where it started. Above 0, it costs a pass of the reference."""
    correction: float = Field(2.0, ge=1, le=100)
    """Truncated importance sampling: the cap on a token's probability under the trainer over that under the sampler."""
    lag: int = Field(0, ge=0, le=1)
    """With 1, the next update's episodes are played during this one's step, by the adapter as it was before it."""
    reward: Annotated[str, plug_in("score")] = "score"
    """What training pays a solver or an orchestrator for an episode, before the costs below."""
    invalid_cost: Share = 0.02
    """Charged for each invalid call. The score alone does not mind a loop of them."""
    shuffle: bool = False
    """A control: shuffle the update's rewards, so that there is nothing to learn."""
    validation_episodes: int = Field(64, ge=0, le=100_000)
    """On held-out worlds, for the curve `held_out/score`."""
    validation_every: int = Field(10, ge=1, le=100_000)
    """Updates between its points."""
    log_megabytes: float = Field(256.0, ge=0, le=1e6)
    """The most that the run's episodes may take on disk. Those of the earliest updates go first."""


class SwarmConfig(Section):
    """An orchestrator's reward, beside the score."""

    parallelism: Share = 0.2
    finishing: Share = 0.1
    anneal_updates: int = Field(48, ge=1)
    """Over this many updates, those two weights fall to 0."""
    latency: Share = 0.3
    """The cost of as many critical steps as the whole budget has lookups."""


class SelfplayConfig(Section):
    generator: str = ""
    """Where the generator starts: a run, `RUN:ID`, or an adapter's folder. If empty, `grpo.start`."""
    shared: bool = False
    """One adapter learns both roles."""
    attempts: int = Field(4, ge=1, le=256)
    """The frozen solver's episodes on each task, to measure how often it is solved."""
    tries: int = Field(3, ge=1, le=256)
    """For a valid task on one of the solver's worlds. After that, a random adversary conceals."""
    memory: int = Field(64, ge=1, le=4096)
    """The recent tasks that a new one should differ from."""
    validity: Weight = 0.5
    """This and the rest are the weights of the generator's reward."""
    learnability: Weight = 1.0
    hardness: Weight = 0.0
    diversity: Weight = 0.25
    consistency: Weight = 0.25
    work_diversity: Weight = 0.1
    context_pressure: Weight = 0.1

    @model_validator(mode="after")
    def _is_a_gate(self) -> Self:
        if self.validity <= self.consistency:
            raise ValueError("validity must be above consistency, or an invalid task could earn as much as a valid one")
        if self.shared and self.generator:
            raise ValueError("a shared adapter starts from grpo.start alone, so generator must be empty")
        return self


def require_plain_url(url: str) -> None:
    """A URL is printed and stored, so it may hold no secret. The message does not repeat it."""
    try:
        parts = urlsplit(url)
        plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        plain = False
    if not plain:
        raise InputError("a URL must look like http://HOST:PORT/v1")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise InputError("a URL may hold no password or query; put the key in the environment")


def _require_no_key(player: str) -> None:
    if "://" in player:
        require_plain_url("http://" + player.partition("://")[2])
