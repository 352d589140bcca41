"""What generators and orchestrators earn, on an engine whose words the test decides."""

import json

import pytest

from rt_core import InputError, Side, load_player, make_game, play
from rt_core.contract.tools import render
from rt_core.games.osint.orchestrator import Spawn, SpawnReasoner
from rt_core.players.task_set import TaskSet
from rt_core.protocol.tasks import task_from_player
from rt_league.config.llm import LlmConfig, SelfplayConfig, SwarmConfig
from rt_league.config.root import Config
from rt_llm.engines import SamplingPolicy
from rt_llm.rewards.generator import task_terms, traits, weighted
from rt_llm.rewards.swarm import swarm_terms
from rt_llm.rollout.demonstrations import demonstrate_role
from rt_llm.rollout.episodes import Setup, play_episodes
from rt_llm.rollout.player import LanguagePlayer
from rt_llm.rollout.task_generation import write_tasks
from tests.language import Scripted, episodes_of
from tests.playing import seeds, sides

PATH, SWARM = make_game("path", nodes=8, queries=3), make_game("osint", swarm=4)


def saying(*messages):
    return SamplingPolicy(
        Scripted(lambda talk: [*messages, "Hm."][min(talk.dialogue.turns, len(messages))]), LlmConfig(turns=9)
    )


def hide(place):
    return render({"name": "hide", "arguments": {"place": place}})


def ask(*places):
    return [render({"name": "ask", "arguments": {"after": place}}) for place in places]


STOP = render({"name": "stop"})
SOLVER = saying(*ask(1, 2, 3))
"""It finds the first three places alone."""


def earned(*messages, recent=()):
    (written,) = write_tasks(saying(*messages), [(PATH, 1, 0)])
    setups = [] if written.validation.fault else [Setup(PATH, TaskSet(PATH, {"it": written.task}), 1)]
    past = [traits(write_tasks(saying(*each), [(PATH, 2, 0)])[0].task) for each in recent]
    return task_terms(written.validation, written.task, play_episodes(SOLVER, setups), past)


HARD, OTHER, EASY = (hide(8), *ask(7), STOP), (hide(6), *ask(5, 6), STOP), (hide(1), *ask(1), STOP)
INVALID = {
    "unsolvable": (hide(8), *ask(1, 2, 3)),
    "asserted without a witness": (hide(8), STOP),
    "empty": (STOP,),
    "nonsense": ("Colourless green ideas",),
    "nonsense after a good start": (hide(8), "Hm."),
}


def test_a_task_that_is_sometimes_solved_earns_more_than_one_that_always_is_or_never():
    (written,) = write_tasks(saying(*HARD), [(PATH, 1, 0)])
    setup = Setup(PATH, TaskSet(PATH, {"it": written.task}), 1)
    lost, won = (play_episodes(solver, [setup]) for solver in (SOLVER, saying(*ask(7))))
    never, seldom, half, always = (
        sum(
            weighted(
                task_terms(written.validation, written.task, won * n + lost * (4 - n), []), SelfplayConfig()
            ).values()
        )
        for n in (0, 1, 2, 4)
    )
    assert (seldom - never, half - never, always - never) == (0.75, 1, 0)


@pytest.mark.parametrize(
    "weights", [SelfplayConfig(hardness=1), SelfplayConfig(validity=0.26, diversity=0.01, hardness=0.01)]
)
def test_a_valid_new_hard_task_earns_most_and_an_invalid_one_less_than_the_poorest_valid(weights):
    def reward(messages, *recent):
        return sum(weighted(earned(*messages, recent=recent), weights).values())

    best, poorest = reward(HARD, OTHER), reward(EASY, EASY)
    assert best > reward(HARD, HARD) > poorest
    assert best > reward(EASY, OTHER) > poorest
    assert [name for name, messages in INVALID.items() if reward(messages, OTHER) >= poorest] == []


def test_the_terms_of_a_task():
    assert earned(*HARD, recent=[OTHER]) == pytest.approx(
        {"validity": 1, "consistency": 1, "learnability": 0, "hardness": 1, "diversity": 2 / 3}
    )
    assert earned(*EASY, recent=[EASY, OTHER]) == pytest.approx(
        {"validity": 1, "consistency": 1, "learnability": 0, "hardness": 0, "diversity": 1 / 6}
    )
    assert earned(*INVALID["unsolvable"]) == pytest.approx({"validity": 0, "consistency": 1 / 3})


def test_weights_that_would_open_the_gate_are_refused():
    with pytest.raises(InputError, match="validity must be above consistency"):
        Config().changed({"selfplay.consistency": 0.5})


def test_a_task_for_a_swarm_also_earns_for_varied_work_and_a_filled_context():
    def first_lead(talk):
        told = talk.dialogue.messages[-1].content
        if "Look up: " not in told:
            return render({"name": "answer"})
        talk.trajectory.add_read([0] * 10)
        name = told.rpartition("Look up: ")[2].partition(".\n")[0].split(", ")[0]
        return render({"name": "search_posts", "arguments": {"query": name}})

    def terms(speak):
        attempts = play_episodes(SamplingPolicy(Scripted(speak), LlmConfig(turns=1, context=100)), [setup])
        attempts[0].conversation.trajectory.add_read([0] * 25)
        return task_terms(written.validation, written.task, attempts, [])

    written = task_from_player(SWARM, sides(SWARM)[Side.ADVERSARY], 3)
    setup = Setup(SWARM, TaskSet(SWARM, {"it": written.task}), 3)
    busy, idle = terms(first_lead), terms(lambda talk: render({"name": "answer"}))
    assert busy["work_diversity"] > idle["work_diversity"] == 0
    assert idle["context_pressure"] == 0.25


def led(speak, count=12):
    members = load_player("expert", SWARM)
    return episodes_of(LanguagePlayer(SWARM, Scripted(speak), LlmConfig(), swarm=members), SWARM, count)


def board(talk):
    """The trails with something to explore, those with something to link, and the members."""
    told = talk.dialogue.messages[-1].content
    lines = [line.replace(":", "").split() for line in told.splitlines() if line.startswith("Trail ")]
    leads = [[int(x[1]) for x in lines if len(x) > 3 and x[place] != "0"] for place in (2, 5)]
    return *leads, int(told.rpartition("Members: ")[2][0])


def leading(most=8, idle=False):
    def speak(talk):
        explore, link, members = board(talk)
        link = link[: min(most, members)]
        explorers = explore[: min(most, members) - len(link)]
        if not explorers + link:
            return SpawnReasoner().render()
        spare = [trail for trail in (1, 2) if trail not in explore][: idle * (members - len(explorers + link))]
        return Spawn(explorers=explorers + spare, linkers=link).render()

    return speak


def rewards(episodes, update=0):
    return [x.score + sum(swarm_terms(SWARM, x.outcome, SwarmConfig(), update).values()) for x in episodes]


def test_a_model_that_leads_as_the_script_does_has_its_demonstrations_and_scores():
    shown = demonstrate_role(SWARM, "orchestrator", *sides(SWARM).values(), seeds(12))
    episodes = led(leading())
    assert [each.conversation.dialogue.accepted() for each in episodes] == [each.messages for each in shown]
    assert [each.score for each in episodes] == play(SWARM, *sides(SWARM).values(), seeds(12)).score.tolist()


def test_members_that_are_a_model_too_speak_for_themselves():
    members = LanguagePlayer(SWARM, engine := Scripted(lambda talk: render({"name": "answer"})), LlmConfig())
    episodes = episodes_of(LanguagePlayer(SWARM, Scripted(leading()), LlmConfig(), swarm=members), SWARM, 3)
    assert len(engine.answered) == 3 * 5
    assert [each.outcome.metrics["calls"][0] for each in episodes] == [x.conversation.dialogue.turns for x in episodes]


@pytest.mark.parametrize("update", [0, 1000])
def test_spawning_idle_members_never_pays(update):
    plain, padded = led(leading(2)), led(leading(2, idle=True))
    spawned = [sum(each.outcome.metrics["members_spawned"][0] for each in episodes) for episodes in (plain, padded)]
    assert spawned[1] > spawned[0]
    assert all(more <= less for more, less in zip(rewards(padded, update), rewards(plain, update), strict=True))
    assert (sum(rewards(padded, update)) < sum(rewards(plain, update))) == (update == 0)


def test_stages_of_idle_members_cost_time_and_come_to_an_end():
    stalling, alone = led(lambda talk: Spawn(linkers=[1]).render(), 4), led(lambda talk: SpawnReasoner().render(), 4)
    assert [each.score for each in stalling] == [each.score for each in alone]
    assert {each.conversation.dialogue.turns for each in stalling} == {21}
    assert all(slow < quick for slow, quick in zip(rewards(stalling), rewards(alone), strict=True))


def test_both_bonuses_fall_to_nothing_and_working_at_once_still_pays():
    wide, narrow = led(leading()), led(leading(1))
    start, half, end = (swarm_terms(SWARM, wide[0].outcome, SwarmConfig(), update) for update in (0, 24, 48))
    assert [start[name] for name in ("parallelism", "finishing")] == [2 * half["parallelism"], 2 * half["finishing"]]
    assert min(start["parallelism"], start["finishing"]) > 0
    assert end == {"parallelism": 0, "finishing": 0, "latency": start["latency"]}
    assert {each.outcome.metrics["parallelism"][0] for each in narrow} == {0}
    assert sum(rewards(wide, 48)) > sum(rewards(narrow, 48))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"explorers": [9]}, "numbered 1 to"),
        ({"explorers": [1, 1]}, "one explorer and one linker"),
        ({}, "spawn 1 to 4 members"),
        ({"linkers": "all"}, "linkers"),
    ],
)
def test_a_bad_plan_is_explained(arguments, cause):
    bad = f"<tool_call>{json.dumps({'name': 'spawn', 'arguments': arguments})}"
    (episode,) = led(lambda talk: SpawnReasoner().render() if talk.dialogue.turns else bad, 1)
    assert cause in episode.conversation.dialogue.messages[2].content
