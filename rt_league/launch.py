"""Training a run to its last round, from wherever it stands."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from rt_core import InputError, Side, load_player
from rt_league.config.root import Config
from rt_league.config.run_kind import Kind
from rt_league.evaluation.attack import Attacked, Attacker, OnProgress
from rt_league.evaluation.scoring import evaluate
from rt_league.population.league import League
from rt_league.population.round import OnUpdate
from rt_league.ppo.learner import PpoLearner
from rt_league.ppo.placement import learner_bundles
from rt_league.rollout.actor_count import count_actors, most_actors
from rt_league.rollout.executor import Executor
from rt_league.rollout.ray_executor import open_executor
from rt_league.run_setup import create_run
from rt_league.runs.players import load_champion
from rt_league.runs.run import Run
from rt_league.runs.state import ATTACK_VERSION, Attack, Scores, Standings
from rt_league.runtime.placement import bundle, require
from rt_league.runtime.ray_session import on_cluster, ray_session
from rt_league.trainer import OnRound, ignore, resuming, train_rounds

EPISODES = 4000
"""Against a random adversary, as training ends."""


def train(
    config: Config,
    folder: str | Path,
    *,
    address: str | None = None,
    attack: bool = False,
    on_update: OnUpdate = ignore,
    on_round: OnRound = ignore,
    on_progress: OnProgress = ignore,
) -> Run:
    """Train a league in a new or empty folder, on local Ray or on the cluster at `address`.

    With `attack`, it ends by attacking the champion on the same actors, and `Run.attack` gives the score.
    """
    run = create_run(Path(folder), config)
    return resume(
        run.folder, address=address, attack=attack, on_update=on_update, on_round=on_round, on_progress=on_progress
    )


def resume(
    folder: str | Path,
    changes: Mapping[str, Any] | None = None,
    *,
    address: str | None = None,
    attack: bool = False,
    on_update: OnUpdate = ignore,
    on_round: OnRound = ignore,
    on_progress: OnProgress = ignore,
) -> Run:
    """Continue a run from its last checkpoint. `{"league.rounds": N}` extends it."""
    if (saved := Run.open(folder)).kind is not Kind.LEAGUE:
        raise InputError(f"{folder} trains a language model, so `rt_llm.resume` continues it")
    with resuming(saved, changes or {}) as run:
        train_to_end(run, address, attack, on_update, on_round, on_progress)
    return run


def train_to_end(
    run: Run, address: str | None, attack: bool, on_update: OnUpdate, on_round: OnRound, on_progress: OnProgress
) -> None:
    """Play the rounds that a locked run lacks, and score its champion."""
    config = run.config
    with executor_for(config, address) as executor:
        # A player that the attack cannot load must not wait for the end of training to say so.
        attacker = Attacker(run.game, config.exploit, config.seed, lambda: executor, on_progress) if attack else None
        standings = play_rounds(run, executor, on_update, on_round)
        champion, episodes = load_champion(run), config.exploit.episodes or EPISODES
        plain = evaluate(run.game, champion, load_player("random", run.game, Side.ADVERSARY), episodes, config.seed)
        run.add_scores(Scores(round=standings.round, episodes=episodes, against_random=plain.score))
        if attacker:
            run.add_attack(_as_record(attacker.attack(champion), standings.round, config))


def _as_record(attacked: Attacked, number: int, config: Config) -> Attack:
    return Attack(
        round=number,
        episodes=len(attacked.scores),
        score=attacked.attacks[attacked.played],
        converged=attacked.converged,
        last_gain=attacked.gain,
        version=ATTACK_VERSION,
        terms=config.exploit.model_dump_json(),
        by_world=attacked.scores.tolist(),
    )


@contextmanager
def executor_for(config: Config, address: str | None) -> Iterator[Executor]:
    """On a Ray that has room for the learners and an actor."""
    rollout, learner = config.rollout, config.learner
    actors = most_actors(config) if on_cluster() else count_actors(config, address)
    with ExitStack() as stack:
        if actors or learner.count:
            stack.enter_context(ray_session(address, actors + learner.count * learner.threads))
            if learners := learner_bundles(learner):
                require([*learners, *[bundle(1, rollout.gpus)][:actors]], "the learners and an actor")
        yield stack.enter_context(open_executor(actors, None if learner.count else address, rollout.gpus))


def play_rounds(run: Run, executor: Executor, on_update: OnUpdate = ignore, on_round: OnRound = ignore) -> Standings:
    def open_learner(league: League) -> PpoLearner:
        if learner_bundles(run.config.learner):
            executor.release_actors()  # actors would take the room of learners that have yet to be placed
        return PpoLearner(league)

    return train_rounds(lambda: League(run, executor), open_learner, on_update, on_round)
