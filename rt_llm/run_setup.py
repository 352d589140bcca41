"""Beginning a language model's run. Everything is checked before anything is written."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from rt_core import InputError, Side
from rt_core.protocol.protocols import protocol_named
from rt_league.config.league import CurriculumConfig
from rt_league.config.llm import PROMPT
from rt_league.config.roles import Role
from rt_league.config.root import Config
from rt_league.config.run_kind import Kind
from rt_league.run_setup import fixed_members
from rt_league.runs.run import DATA, Run
from rt_league.runs.state import Member, Standings
from rt_llm.data.sft_dataset import NEW_PROTOCOL, Example, as_lines, gather, read_examples
from rt_llm.data.sft_examples import prompt_of, tokenised
from rt_llm.engines import require_engine
from rt_llm.model.base_model import Base
from rt_llm.model.prompt_record import record_file
from rt_llm.model.tiny_model import make_tiny
from rt_llm.preflight import require_dagger, require_hardware, require_role, require_room
from rt_llm.roles import roles_of, sides_of, snapshot_id
from rt_llm.rollout.demonstrations import random_play
from rt_llm.rollout.loading import OWN_BASE, TINY, Origin, find_origin


def create_run(folder: Path, config: Config, kind: Kind, on_episode: Callable[[int], None] = lambda ended: None) -> Run:
    """The run keeps copies of what it starts from, so that those may go."""
    Run.require_free(folder)
    asked, config = config, _with_curriculum(config, kind)
    require_hardware(config, kind)
    require_role(config, kind)
    if kind is Kind.SFT and config.sft.dagger:
        require_dagger(config)
    if kind is not Kind.SFT and (league := config.grpo.league):
        sides = ("investigators", "adversaries")
        config = config.changed({f"league.{side}": [*getattr(config.league, side), league] for side in sides})
    room = {side: 2 * (side in sides_of(config, kind)) for side in Side}
    standings, guests = (Standings(), {}) if kind is Kind.SFT else fixed_members(config, room)
    sources, is_tiny = _sources(config, kind), config.llm.model == TINY
    origins = {side: _origin(config, source, side) for side, source in sources.items()}
    roles = roles_of(config, kind)
    examples = read_examples(Path(config.data.file)) if kind is Kind.SFT and config.data.file else {}
    config = _with_prompt(config, {sources[side]: origin for side, origin in origins.items()}, examples)
    with TemporaryDirectory(prefix="rt-tiny") as scratch:
        name = _tiny(config, origins, roles, Path(scratch)) if is_tiny else config.llm.model
        base = Base(config.llm.model_copy(update={"model": name}))
        config = config.changed({"llm.protocol": base.format.protocol})
        if kind is not Kind.SFT or config.sft.dagger:
            require_engine(base)
        for side, origin in origins.items():
            if origin.adapter:
                base.require_fit(origin.adapter, origin.base, sources[side])
        require_room(config, base, roles)
        files = {f"{OWN_BASE}/{file.name}": file.read_bytes() for file in Path(name).iterdir()} if is_tiny else {}
        starts = {side: each.adapter or base.fresh_adapter(config.lora, config.seed) for side, each in origins.items()}
    if is_tiny:
        files = record_file(config.llm, f"{OWN_BASE}/") | files
    for side, start in starts.items():
        home = str(folder.absolute() / OWN_BASE) if is_tiny else name
        member = f"members/{snapshot_id(side, 0)}/"
        files |= start.on_base(home).files(member) | record_file(config.llm, member)
        if kind is Kind.SELFPLAY:  # each is the other's first opponent
            standings.members(side).append(Member(id=snapshot_id(side, 0), role=Role.MAIN, origin=side))
    if kind is Kind.SFT:
        files[DATA] = _demonstrations(config, base, examples, on_episode)
    widest = max(starts.values(), key=lambda start: start.rank)
    config = config.changed({"lora.rank": widest.rank, "lora.alpha": round(widest.config["lora_alpha"])})
    return Run.create(folder, config, standings, guests, kind, files, asked)


def _with_curriculum(config: Config, kind: Kind) -> Config:
    """One that the config sets itself goes before the league's. SFT has no stages."""
    if kind is Kind.SFT:
        return config.changed({"curriculum.kind": "none", "curriculum.stages": []})
    if source := config.grpo.league:
        if (league := Run.open(source)).kind is not Kind.LEAGUE:
            raise InputError(f"{source} trained a language model, and grpo.league takes a league of networks")
        if config.curriculum == CurriculumConfig():
            return config.model_copy(update={"curriculum": league.config.curriculum})
    if config.curriculum.kind == "auto":
        return config.changed({"curriculum.kind": "adaptive" if config.curriculum.stages else "none"})
    return config


def _with_prompt(config: Config, origins: Mapping[str, Origin], examples: Mapping[int, Example]) -> Config:
    """A run takes the prompt of the adapters that it starts from, or of its file. A config may not ask for another."""
    unrecorded = {"protocol": "legacy"} if config.llm.protocol == "auto" else {}
    demands = {source: origin.prompt or unrecorded for source, origin in origins.items() if origin.adapter}
    if examples:
        demands[config.data.file] = prompt_of(examples, config.data.file)
    keys = config.llm.model_dump(include=set(PROMPT), exclude_defaults=True)
    for source, demand in demands.items():
        for key, value in demand.items():
            if keys.setdefault(key, value) != value:
                raise InputError(f"{source} was made with llm.{key} = {value!r}, and this run has {keys[key]!r}")
    messages = [message for example in examples.values() for message in example.messages]
    if any(message.reasoning for message in messages):
        keys.setdefault("thinking", True)
    # A file's own calls are taught in the model's format, where it has one.
    fallback = "auto" if any(message.calls for message in messages) else "plain" if examples else NEW_PROTOCOL
    return config.changed({f"llm.{key}": value for key, value in ({"protocol": fallback} | keys).items()})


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
    make_tiny(scratch, random_play(config.game.build(), roles, protocol_named(config.llm.protocol)))
    return str(scratch)


def _demonstrations(
    config: Config, base: Base, examples: Mapping[int, Example], on_episode: Callable[[int], None]
) -> bytes:
    if examples:
        tokenised(examples, config, base, config.data.file)
        return Path(config.data.file).read_bytes()
    shown = gather(config, on_episode)
    examples = {line: Example(each.messages, each.schemas) for line, each in enumerate(shown, 1)}
    tokenised(examples, config, base, "the demonstrations")
    return as_lines(shown)
