"""Mistakes that would otherwise show only once training is under way, or never."""

from collections.abc import Sequence
from itertools import groupby, product

import torch

from rt_core import InputError, Purpose, Side, load_player, world_seeds
from rt_core.contract.game import AnyGame
from rt_core.players.scripts import benchmark_script
from rt_core.players.slow import SlowPlayer
from rt_core.protocol.protocols import protocol_named
from rt_league.config.root import Config
from rt_league.config.run_kind import Kind
from rt_league.population.curriculum import build_stages
from rt_league.runtime.placement import require
from rt_league.runtime.ray_session import on_cluster
from rt_llm.model.base_model import Base
from rt_llm.placement import bundles
from rt_llm.roles import roles_of
from rt_llm.rollout.demonstrations import demonstrate_role
from rt_llm.rollout.loading import load_swarm

SAMPLE = 64


def require_hardware(config: Config, kind: Kind) -> None:
    settings = config.llm
    placed = bundles(settings, kind)
    if on_cluster():
        require(placed, "llm.workers, llm.replicas and llm.gpus")
    elif (needed := sum(each.get("GPU", 0) for each in placed)) > (found := torch.cuda.device_count()):
        raise InputError(f"llm.workers, llm.replicas and llm.gpus ask for {needed:g} GPUs, and torch finds {found}")


def require_role(config: Config, kind: Kind) -> None:
    role, stages = config.llm.role, build_stages(config, game := config.game.build_for_training())
    if kind is Kind.GRPO and role in ("generator", "both"):
        raise InputError(f"llm.role = {role!r}: a generator needs a solver, so `rt llm selfplay` trains it")
    if kind is Kind.SELFPLAY and role == "orchestrator":
        raise InputError("llm.role = 'orchestrator': `rt llm grpo` trains one, and self-play does not")
    if "generator" in roles_of(config, kind) and not _can_conceal(game):
        raise InputError(f"{game.name} at {config.game.level} gives the adversary no budget, so no task can be written")
    for stage in stages:
        load_swarm(stage.game, config.llm)


def require_dagger(config: Config) -> None:
    if config.sft.epochs < 2:
        raise InputError("sft.dagger labels the model's play between epochs, so sft.epochs must be at least 2")
    if config.llm.role != "solver":
        raise InputError(f"sft.dagger teaches a solver, and llm.role is {config.llm.role!r}")
    game = config.game.build_for_training()
    load_player(config.data.against, game, Side.ADVERSARY)
    if isinstance(load_player(config.data.teacher, game), SlowPlayer):
        raise InputError("sft.dagger needs a data.teacher that can take over any notebook: a script or a network")


def _can_conceal(game: AnyGame) -> bool:
    return any(seat.side is Side.ADVERSARY and seat.budget for seat in game.seats)


def require_room(config: Config, base: Base, roles: Sequence[str]) -> None:
    """The expert's episodes, or else random ones, must fit at every stage of the curriculum."""
    for (name, game), role in product(build_stages(config, config.game.build_for_training()), roles):
        if role == "generator" and not _can_conceal(game):
            continue
        expert, adversary = load_player(benchmark_script(game), game), load_player("random", game, Side.ADVERSARY)
        seeds, protocol = world_seeds(Purpose.TRAINING, SAMPLE, "room"), protocol_named(base.format.protocol)
        shown = demonstrate_role(game, role, expert, adversary, seeds, protocol=protocol)
        episodes = [base.format.demonstration(each.messages, each.schemas) for each in shown]
        needs = f"is too short for {game.name} at {name}, where the expert needs"
        if (tokens := max(len(episode.ids) for episode in episodes)) > base.context:
            raise InputError(f"{context_limit(base)} {needs} up to {tokens} tokens")
        if (turns := max(len(each.messages) // 2 for each in shown)) > config.llm.turns:
            raise InputError(f"llm.turns = {config.llm.turns} {needs} up to {turns}")
        replies = (len(list(run)) for episode in episodes for said, run in groupby(episode.loss_mask) if said)
        if (reply := max(replies)) > config.llm.longest_reply:
            raise InputError(f"llm.reply = {config.llm.reply} {needs} up to {reply} tokens for one call")


def context_limit(base: Base) -> str:
    is_models_limit = base.context < base.settings.context
    return f"the context of {base.name}, {base.context}," if is_models_limit else f"llm.context = {base.context}"
