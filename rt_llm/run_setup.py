"""Beginning a language model's run. Everything is checked before anything is written."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from rt_core import InputError, Side
from rt_league.config.league import CurriculumConfig
from rt_league.config.roles import Role
from rt_league.config.root import Config
from rt_league.config.run_kind import Kind
from rt_league.run_setup import fixed_members
from rt_league.runs.run import DATA, Run
from rt_league.runs.state import Member, Standings
from rt_llm.data.sft_dataset import as_lines, gather, read_data
from rt_llm.engines import require_engine
from rt_llm.model.base_model import Base
from rt_llm.model.tiny_model import make_tiny
from rt_llm.preflight import require_hardware, require_role, require_room, require_whole
from rt_llm.roles import roles_of, sides_of, snapshot_id
from rt_llm.rollout.demonstrations import random_play
from rt_llm.rollout.loading import OWN_BASE, TINY, Origin, find_origin


def create_run(folder: Path, config: Config, kind: Kind, on_episode: Callable[[int], None] = lambda ended: None) -> Run:
    """The run keeps copies of what it starts from, so that those may go."""
    Run.require_free(folder)
    asked = config
    require_hardware(config, kind)
    require_role(config, kind)
    if kind is Kind.SFT:  # it has neither stages nor a table
        config = config.changed({"curriculum.kind": "none", "curriculum.stages": []})
    else:
        config = _with_league(config)
    room = {side: 2 * (side in sides_of(config, kind)) for side in Side}
    standings, guests = (Standings(), {}) if kind is Kind.SFT else fixed_members(config, room)
    sources, is_tiny = _sources(config, kind), config.llm.model == TINY
    origins = {side: _origin(config, source, side) for side, source in sources.items()}
    roles = roles_of(config, kind)
    with TemporaryDirectory(prefix="rt-tiny") as scratch:
        name = _tiny(config, origins, roles, Path(scratch)) if is_tiny else config.llm.model
        base = Base(config.llm.model_copy(update={"model": name}))
        if kind is not Kind.SFT:
            require_engine(base)
        for side, origin in origins.items():
            if origin.adapter:
                base.require_fit(origin.adapter, origin.base, sources[side])
        require_room(config, base, roles)
        files = {f"{OWN_BASE}/{file.name}": file.read_bytes() for file in Path(name).iterdir()} if is_tiny else {}
        starts = {side: each.adapter or base.fresh_adapter(config.lora, config.seed) for side, each in origins.items()}
    for side, start in starts.items():
        home = str(folder.absolute() / OWN_BASE) if is_tiny else name
        files |= start.on_base(home).files(f"members/{snapshot_id(side, 0)}/")
        if kind is Kind.SELFPLAY:  # each is the other's first opponent
            standings.members(side).append(Member(id=snapshot_id(side, 0), role=Role.MAIN, origin=side))
    if kind is Kind.SFT:
        files[DATA] = _demonstrations(config, base, on_episode)
    widest = max(starts.values(), key=lambda start: start.rank)
    config = config.changed({"lora.rank": widest.rank, "lora.alpha": round(widest.config["lora_alpha"])})
    return Run.create(folder, config, standings, guests, kind, files, asked)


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


def _sources(config: Config, kind: Kind) -> dict[Side, str]:
    """Where each side that learns is to start. An empty one is the base."""
    sources = dict.fromkeys(sides_of(config, kind), "" if kind is Kind.SFT else config.grpo.start)
    if kind is Kind.SELFPLAY and config.selfplay.generator:
        sources[Side.ADVERSARY] = config.selfplay.generator
    return sources


def _origin(config: Config, source: str, side: Side) -> Origin:
    if not source:
        return Origin(config.llm.model)
    origin = find_origin(source, config.game.name, Side.INVESTIGATOR if config.selfplay.shared else side)
    if origin.adapter is None:
        raise InputError(f"{source} is neither a language model's run nor an adapter's folder")
    if origin.run and origin.run.config.llm.role == "orchestrator" != config.llm.role:
        raise InputError(f"{source} is an orchestrator; give --role orchestrator")
    return origin


def _tiny(config: Config, origins: Mapping[Side, Origin], roles: Sequence[str], scratch: Path) -> str:
    """The folder of the tiny base: that of a run to start from, or a new one."""
    for origin in origins.values():
        if origin.run and origin.run.config.llm.model == TINY:
            return origin.base
        if origin.adapter:
            raise InputError(f"the start is an adapter for another base: {origin.base}, and not {TINY}")
    make_tiny(scratch, random_play(config.game.build(), roles))
    return str(scratch)


def _demonstrations(config: Config, base: Base, on_episode: Callable[[int], None]) -> bytes:
    if config.data.file:
        require_whole(base, read_data(path := Path(config.data.file)), str(path))
        return path.read_bytes()
    shown = gather(config, on_episode)
    require_whole(base, {line: each.messages for line, each in enumerate(shown, 1)}, "the demonstrations")
    return as_lines(shown)
