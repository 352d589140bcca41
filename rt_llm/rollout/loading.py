"""The kinds of player `llm:MODEL` and `api:MODEL@URL`. Loading one checks it, and starts nothing."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from rt_core import InputError, Player, Side, load_player
from rt_core.contract.game import AnyGame
from rt_core.players.registry import GameChoice, home_game
from rt_core.protocol.protocols import protocol_named
from rt_league.config.llm import MACHINE, LlmConfig
from rt_league.config.roles import Role
from rt_league.config.root import Config
from rt_league.runs.run import Run
from rt_league.runs.sources import is_run, open_source
from rt_llm.engines import open_engine, require_engine
from rt_llm.model.lora import CONFIG, Adapter
from rt_llm.model.prompt_record import prompt_keys, read_record
from rt_llm.rollout.demonstrations import random_play
from rt_llm.rollout.player import LanguagePlayer

TINY, OWN_BASE = "tiny", "base"


class Origin(NamedTuple):
    """What a model's name, an adapter's folder, `RUN` or `RUN:ID` stands for."""

    base: str
    adapter: Adapter | None = None
    run: Run | None = None
    prompt: Mapping[str, Any] = {}
    """The keys of `llm` that it was trained under, if they are on record."""


def base_of(run: Run) -> str:
    """A tiny base lives in its run."""
    return str(run.folder.absolute() / OWN_BASE) if run.config.llm.model == TINY else run.config.llm.model


def loadable_config(run: Run) -> Config:
    """With an `llm.model` that can be loaded as it stands. A run that names no protocol is older than that key."""
    protocol = run.config.llm.protocol.replace("auto", "legacy")
    return run.config.changed({"llm.model": base_of(run), "llm.protocol": protocol})


def policy_keys(run: Run) -> dict[str, Any]:
    """The options under which a base or a bare adapter plays as the run's own members do."""
    keys = loadable_config(run).llm.model_dump(exclude={"model", *MACHINE})
    return {f"llm.{key}": value for key, value in keys.items()}


def find_origin(source: str, game: str, side: Side = Side.INVESTIGATOR) -> Origin:
    """A run that has trained the other side alone lends that side's adapter."""
    if is_run(source):
        run, name = open_source(source)
        side = side if run.standings().newest(side) or not run.standings().newest(side.other) else side.other
        folder = run.adapter(run.select(game, side, name)[0].id)
        if folder is None:
            raise InputError(f"{source} is no language model")
        return Origin(base_of(run), Adapter.read(folder), run, prompt_keys(loadable_config(run).llm))
    if Path(source, CONFIG).is_file():
        adapter = Adapter.read(Path(source))
        # PEFT needs a tiny base's absolute path, which is stale once its run has been moved or copied.
        own = Path(source, "../..", OWN_BASE).resolve()
        base = str(own) if own.is_dir() and Run.exists(own.parent) else adapter.base
        return Origin(base, adapter, prompt=read_record(Path(source)))
    return Origin(source)


def _as_trained(settings: LlmConfig, origin: Origin) -> LlmConfig:
    """An adapter's own prompt goes before any option, since a command's options are for all of its players."""
    if origin.prompt or settings.protocol != "auto":
        return settings.model_copy(update=origin.prompt)
    return settings.model_copy(update={"protocol": "legacy"} if origin.adapter else read_record(Path(origin.base)))


def _settings(given: LlmConfig, options: Mapping[str, Any]) -> LlmConfig:
    """A run keeps what defines its policy, and leaves behind the machine that trained it."""
    portable = LlmConfig(**given.model_dump(exclude=set(MACHINE)))
    return Config(llm=portable).changed({key: x for key, x in options.items() if key.startswith("llm.")}).llm


def load_swarm(game: AnyGame, settings: LlmConfig, side: Side = Side.INVESTIGATOR) -> Player | None:
    """Who fills the swarm, if the model orchestrates. A swarm that is a model runs where it does."""
    if settings.role != "orchestrator" or side is not Side.INVESTIGATOR:
        return None
    if game.orchestrator is None:
        raise InputError(f"an orchestrator needs a swarm, and {game.name} has none with these settings")
    swarm = load_player(settings.members, game, options={f"llm.{key}": getattr(settings, key) for key in MACHINE})
    if swarm.orchestrates:
        raise InputError(f"llm.members = {settings.members!r} is an orchestrator, and cannot fill a swarm")
    return swarm


class ModelPlayers:
    @staticmethod
    def load(source: str, game: AnyGame, side: Side, options: Mapping[str, Any]) -> LanguagePlayer:
        from rt_llm.model.base_model import Base
        from rt_llm.model.tiny_model import make_tiny

        name, adapter, run, _ = origin = find_origin(source, game.name, side)
        settings, scratch = _as_trained(_settings(run.config.llm if run else LlmConfig(), options), origin), None
        if source == TINY:
            scratch = TemporaryDirectory(prefix="rt-tiny")
            make_tiny(Path(name := scratch.name), random_play(game, protocol=protocol_named(settings.protocol)))
        if adapter and "llm.model" in options:  # its base has moved, or its file names none
            name = settings.model
        base = Base(settings.model_copy(update={"model": name}))
        require_engine(base)
        if settings.four_bit and settings.engine == "vllm":
            raise InputError("vLLM does not load a base in 4 bits; set llm.engine=transformers or llm.four_bit=false")
        if adapter:
            base.require_fit(adapter, "", source)

        def engine(kept: object = scratch) -> Any:  # a tiny model's folder lasts as long as its player
            return open_engine(base, adapter.rank if adapter else 0)

        guests = [each for each in run.standings().adversaries if each.role is not Role.SCRIPT] if run else []
        rivals, swarm = [f"{run and run.folder}:{x.id}" for x in guests], load_swarm(game, settings, side)
        player = LanguagePlayer(game, engine, base.settings, adapter, rivals, swarm)
        if run:  # the newest member of the champion of the league that it met
            player.surrogates = [f"{run.folder}:{x.id}" for x in run.standings().investigators if x.role is Role.GUEST][
                -1:
            ]
        return player

    @staticmethod
    def home(source: str) -> GameChoice | None:
        return home_game(source) if is_run(source) else None


class ApiPlayers:
    @staticmethod
    def load(source: str, game: AnyGame, side: Side, options: Mapping[str, Any]) -> LanguagePlayer:
        from rt_llm.engines.openai_api import ApiEngine, split_api

        settings = _settings(LlmConfig(), options)
        if settings.constrained:
            raise InputError("llm.constrained needs a model's tokens, which an API does not give")
        settings = settings.model_copy(update={"protocol": settings.protocol.replace("auto", "native")})
        swarm = load_swarm(game, settings, side)
        return LanguagePlayer(game, partial(ApiEngine, *split_api(source), settings), settings, swarm=swarm)

    @staticmethod
    def home(source: str) -> GameChoice | None:
        return None
