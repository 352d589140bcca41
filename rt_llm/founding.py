"""Beginning a language model's run. Everything is checked before anything is written."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from rt_core import InputError, Side
from rt_league.config import Config, CurriculumConfig
from rt_league.founding import enrol
from rt_league.kinds import Kind
from rt_league.run import Run
from rt_league.standings import Standings
from rt_llm.base import Base
from rt_llm.data import as_lines, gather, read_data
from rt_llm.engines import require_engine
from rt_llm.loading import OWN_BASE, TINY, Origin, find_origin
from rt_llm.preflight import require_hardware, require_room, require_whole
from rt_llm.tiny import make_tiny

START, DATA = "i0", "data.jsonl"


def found(folder: Path, config: Config, kind: Kind, on_episode: Callable[[int], None] = lambda ended: None) -> Run:
    """The run keeps copies of what it starts from, so that those may go."""
    Run.require_free(folder)
    asked = config
    require_hardware(config, kind)
    if kind is Kind.GRPO:
        config = _with_league(config)
        founders, guests = enrol(config, {Side.INVESTIGATOR: 2, Side.ADVERSARY: 0})
    else:  # SFT has neither stages nor a table
        config, founders, guests = config.changed({"curriculum.kind": "none", "curriculum.stages": []}), Standings(), {}
    origin, is_tiny = _origin(config, kind), config.llm.model == TINY
    with TemporaryDirectory(prefix="rt-tiny") as scratch:
        name = _tiny(config, origin, Path(scratch)) if is_tiny else config.llm.model
        base = Base(config.llm.model_copy(update={"model": name}))
        if kind is Kind.GRPO:
            require_engine(base)
        if origin.adapter:
            base.require_fit(origin.adapter, origin.base, config.grpo.start)
        require_room(config, base)
        files = {f"{OWN_BASE}/{file.name}": file.read_bytes() for file in Path(name).iterdir()} if is_tiny else {}
        start = origin.adapter or base.fresh_adapter(config.lora, config.seed)
    start = start.on_base(str(folder.absolute() / OWN_BASE) if is_tiny else name)
    files |= start.files(f"members/{START}/")
    if kind is Kind.SFT:
        files[DATA] = _demonstrations(config, base, on_episode)
    config = config.changed({"lora.rank": start.rank, "lora.alpha": round(start.config["lora_alpha"])})
    return Run.create(folder, config, founders, guests, kind, files, asked)


def _with_league(config: Config) -> Config:
    """A curriculum that the config sets itself goes before the league's."""
    if not (source := config.grpo.league):
        return config
    league = Run.open(source)
    if league.kind is not Kind.LEAGUE:
        raise InputError(f"{source} trained a language model, and grpo.league takes a league of networks")
    sides = {f"league.{side}": [*getattr(config.league, side), source] for side in ("investigators", "adversaries")}
    curriculum = league.config.curriculum if config.curriculum == CurriculumConfig() else config.curriculum
    return config.model_copy(update={"curriculum": curriculum}).changed(sides)


def _origin(config: Config, kind: Kind) -> Origin:
    if kind is Kind.SFT or not config.grpo.start:
        return Origin(config.llm.model)
    origin = find_origin(config.grpo.start, config.game.name)
    if origin.adapter is None:
        raise InputError(f"{config.grpo.start} is neither a language model's run nor an adapter's folder")
    return origin


def _tiny(config: Config, origin: Origin, scratch: Path) -> str:
    """The folder of the tiny base: that of the run to start from, or a new one."""
    if origin.run and origin.run.config.llm.model == TINY:
        return origin.base
    if origin.adapter:
        raise InputError(f"{config.grpo.start} is an adapter for another base: {origin.base}, and not {TINY}")
    make_tiny(scratch, config.game.build())
    return str(scratch)


def _demonstrations(config: Config, base: Base, on_episode: Callable[[int], None]) -> bytes:
    if config.data.file:
        require_whole(base, read_data(path := Path(config.data.file)), str(path))
        return path.read_bytes()
    shown = gather(config, on_episode)
    require_whole(base, {line: each.messages for line, each in enumerate(shown, 1)}, "the demonstrations")
    return as_lines(shown)
