"""Every level plays, and shows only what a network can read."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rt_core.arrays import Ints
from rt_core.checks.finding import UnfairError
from rt_core.checks.playing import both_sides, worlds
from rt_core.contract.episodes import Episodes
from rt_core.contract.game import AnyGame
from rt_core.contract.layout import Side
from rt_core.contract.turn import Turn

EPISODES = 16


def levels(game: AnyGame) -> str:
    if missing := {"hard", *game.ladder, *(set(game.held_out) - {"unseen"})} - set(game.levels):
        raise UnfairError(f"there is no level {' or '.join(sorted(missing))}")
    for name in ("hard", *game.ladder):
        if game.at(name).is_held_out():
            raise UnfairError(f"training may use {name}, and its settings are those of a held-out level")
    for name in game.levels:
        level = game.at(name)
        if any(level.views[side].layout != game.views[side].layout for side in Side):
            raise UnfairError(f"{name} has another layout, so one network could not play every level")
        _watch(level, f"at {name}")
    _watch(game, "with these settings")
    return f"{', '.join(game.levels)} all play, with one layout"


def _watch(game: AnyGame, where: str) -> None:
    episodes = Episodes(game, worlds(EPISODES))

    def inspect(turn: Turn[Any]) -> None:
        if fault := next(_faults(turn), None):
            raise UnfairError(f"{where}, the {turn.side}'s view has {fault}")

    def move(turn: Turn[Any], actions: Ints) -> None:
        inspect(turn)
        episodes.advance(turn, actions)

    episodes.play(both_sides(game), move)
    inspect(episodes.last_turn())


def _faults(turn: Turn[Any]) -> Iterator[str]:
    seen, view = turn.observation, turn.view
    if not (np.isfinite(seen.features).all() and np.isfinite(seen.summary).all()):
        yield "a feature or a summary that is not finite"
    for name, counts, most in (("entities", seen.entities, view.slots), ("links", seen.link_counts, view.links)):
        if not 0 <= counts.min() <= counts.max() <= most:
            yield f"{counts.min()} to {counts.max()} {name}, and room for {most}"
    for entities, links, count in zip(seen.entities, seen.links, seen.link_counts, strict=True):
        if ((links[:count] < 0) | (links[:count] >= (entities, entities, len(view.layout.links)))).any():
            yield "a link to an entity, or of a kind, that does not exist"

    verbs, fields = view.layout.verbs, view.layout.fields
    ranges = [len(verb.arguments[0].choices) if verb.arguments else 1 for verb in verbs]
    ranges += [len(field.choices) for field in fields]
    masks = np.concatenate([seen.legal, seen.eligible], axis=1).swapaxes(0, 1)
    names = [verb.name for verb in verbs] + [field.name for field in fields]
    for name, choices, mask in zip(names, ranges, masks, strict=True):
        rows, slots = mask.nonzero()
        if (slots >= (choices or seen.entities[rows])).any():
            yield f"a mask for {name} that allows a slot with nothing in it"
