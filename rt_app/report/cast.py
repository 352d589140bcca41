"""Who appears in a run's report."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rt_core import Player, Side, load_player
from rt_core.players import scripts
from rt_core.seeds import stream
from rt_league import Run, load_champion
from rt_league.config.run_kind import Kind
from rt_league.models.policy import NetworkPlayer
from rt_league.runs.sources import is_run, open_source

RANDOM, FRESH = "a random adversary", "a fresh adversary"
EXPERT = "expert"
METHODS = {Kind.SFT: "SFT", Kind.GRPO: "GRPO", Kind.SELFPLAY: "self-play"}


class Cast(NamedTuple):
    stages: dict[str, Player]
    """The investigator that the run trained, from before training to after it."""
    baselines: dict[str, Player]
    adversaries: dict[str, Player]

    @property
    def subject(self) -> str:
        return list(self.stages)[-1]

    @property
    def rival(self) -> str:
        """The adversary of the replays, the calibration and the blind spots."""
        return list(self.adversaries)[-1]


def versus(rival: str) -> str:
    """The title of the scores against an adversary."""
    return "Under attack" if rival == FRESH else f"Against {rival}"


def cast_of(run: Run, options: Mapping[str, Any]) -> Cast:
    baselines = scripts.baselines(run.game, EXPERT, "blind")
    adversaries = {RANDOM: load_player("random", run.game, Side.ADVERSARY)}
    if run.standings().newest(Side.ADVERSARY):
        name = "the league's adversary" if run.kind is Kind.LEAGUE else "the generator"
        adversaries[name] = load_player(f"run:{run.folder}", run.game, Side.ADVERSARY, options)
    if not run.standings().newest(Side.INVESTIGATOR):  # a generator alone is judged by what it does to the expert
        baselines.pop(EXPERT, None)
        return Cast({EXPERT: load_player(EXPERT, run.game)}, baselines, adversaries)
    return Cast(_networks(run) if run.kind is Kind.LEAGUE else _models(run, options), baselines, adversaries)


def _networks(run: Run) -> dict[str, Player]:
    """The untrained one has the very weights that the run began with."""
    side, champion = Side.INVESTIGATOR, load_champion(run)
    shape = run.member(f"{side[0]}1")[0].network
    untrained = NetworkPlayer.untrained(run.game.views[side].layout, shape, stream(run.config.seed, side.value))
    return {"untrained": untrained, "champion": champion}


def _models(run: Run, options: Mapping[str, Any]) -> dict[str, Player]:
    from rt_llm.rollout.loading import base_of, policy_keys

    own = policy_keys(run) | dict(options)
    stages = {"base": load_player(f"llm:{base_of(run)}", run.game, options=own)}
    if run.kind is not Kind.SFT and (start := run.config.grpo.start):
        moved = own | {"llm.model": base_of(run)}  # the adapter names its base by where the run first lay
        stages[_method_of(start)] = load_player(f"llm:{run.adapter('i0')}", run.game, options=moved)
    return stages | {METHODS[run.kind]: load_player(f"run:{run.folder}", run.game, options=options)}


def _method_of(start: str) -> str:
    """The run that it started from may be gone, or may not be a run at all."""
    return "SFT" if is_run(start) and open_source(start)[0].kind is Kind.SFT else "start"
