"""Beginning a run, with the fixed members that its config names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rt_core import Game, InputError, Side
from rt_core.players import scripts
from rt_league.config import Config
from rt_league.curriculum import build_stages
from rt_league.roles import Role, trainees
from rt_league.run import Arrays, Run, Snapshot, open_source
from rt_league.standings import Member, Standings


def found(folder: Path, config: Config) -> Run:
    """All of the config is checked before anything is written. Guests are copied in, so their runs may go."""
    game = config.game.build()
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
        least = len(members[side]) + sum(each.side is side and each.role.leads for each in trainees(config)) + 1
        if config.league.active < least:
            raise InputError(
                f"league.active = {config.league.active} leaves no room beside the fixed members and the newest "
                f"snapshots of the {side}'s side; the least is {least}"
            )
    founders = Standings(investigators=members[Side.INVESTIGATOR], adversaries=members[Side.ADVERSARY])
    return Run.create(folder, config, founders, guests)


def _resolve(source: str, game: Game[Any, Any, Any], side: Side) -> Iterator[tuple[str, Path | None, str]]:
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
        is_script = member.id in known
        yield (member.id, None, member.id) if is_script else (f"{run.folder.name}:{member.id}", run.folder, member.id)
