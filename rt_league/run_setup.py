"""Beginning a run, with the fixed members that its config names."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from rt_core import InputError, Side
from rt_core.contract.game import AnyGame
from rt_core.players.scripts import scripts
from rt_league.config.llm import LlmConfig
from rt_league.config.roles import Role, trainees
from rt_league.config.root import Config
from rt_league.population.curriculum import build_stages
from rt_league.population.matchmaking import live_share
from rt_league.runs.atomic_io import Arrays
from rt_league.runs.run import Run, Snapshot
from rt_league.runs.sources import open_source
from rt_league.runs.state import Member, Standings


def create_run(folder: Path, config: Config) -> Run:
    """All of the config is checked before anything is written."""
    kind = config.curriculum.kind.replace("auto", "adaptive")
    settled = config.changed({"curriculum.kind": kind, **{f"{side}.latest": live_share(config, side) for side in Side}})
    return Run.create(folder, settled, *founders(settled), asked=config)


def founders(config: Config) -> tuple[Standings, dict[str, tuple[Snapshot, Arrays]]]:
    """Those that a league of networks begins with."""
    require_networks(config)
    leaders = Counter(each.side for each in trainees(config) if each.role.leads)
    return fixed_members(config, {side: leaders[side] + 1 for side in Side})


def require_networks(config: Config) -> None:
    if config.llm != LlmConfig():
        trainers = "`rt llm` trains a language model, and so does `rt submit --trainer`"
        raise InputError(f"the llm keys have no effect on a league of networks; {trainers}")
    if not all(stage.game.one_notebook for stage in build_stages(config, config.game.build_for_training())):
        raise InputError(
            "a network cannot train in seats that keep separate notebooks; train it alone, and seat it later"
        )


def fixed_members(config: Config, room: Mapping[Side, int]) -> tuple[Standings, dict[str, tuple[Snapshot, Arrays]]]:
    """The fixed members, who must leave `room` in the table. Guests are to be copied in, so their runs may go."""
    game = config.game.build_for_training()
    build_stages(config, game)
    members: dict[Side, list[Member]] = {side: [] for side in Side}
    guests: dict[str, tuple[Snapshot, Arrays]] = {}
    for side, names in zip(Side, (config.league.investigators, ["random", *config.league.adversaries]), strict=True):
        for origin, run, name in dict.fromkeys(each for source in names for each in _resolve(source, game, side)):
            if run is None:
                members[side].append(Member(id=name, role=Role.SCRIPT))
            else:
                members[side].append(Member(id=f"g{len(guests) + 1}", role=Role.GUEST, origin=origin))
                guests[members[side][-1].id] = Run.open(run).member(name)
        if config.league.active < (least := len(members[side]) + room[side]):
            raise InputError(
                f"league.active = {config.league.active} leaves no room beside the fixed members and the newest "
                f"snapshots of the {side}'s side; the least is {least}"
            )
    return Standings(investigators=members[Side.INVESTIGATOR], adversaries=members[Side.ADVERSARY]), guests


def _resolve(source: str, game: AnyGame, side: Side) -> Iterator[tuple[str, Path | None, str]]:
    """Each member that a name stands for: what to call it, its run if it is no script, and its id."""
    known = scripts(game, side)
    if source in known:
        yield source, None, source
        return
    try:
        run, name = open_source(source)
    except InputError as error:
        raise InputError(
            f"the fixed {side} {source!r} is none of the scripts {', '.join(known)}, and {error}"
        ) from None
    for member in run.select(game.name, side, name):
        if run.adapter(member.id):
            raise InputError(f"{source} is a language model, and only scripts and networks can be fixed members")
        is_script = member.id in known
        yield (member.id, None, member.id) if is_script else (f"{run.folder.name}:{member.id}", run.folder, member.id)
