"""Constrained decoding: what the grammar allows, and that the engine and the trainer sample and score alike."""

import json

import numpy as np
import pytest

from rt_core import InputError, Message, Side, load_player, make_game
from rt_core.contract.call_forms import CallForm, ListOf
from rt_core.contract.episodes import Episodes
from rt_core.contract.tools import Effect, Tool
from rt_core.protocol.allowed_calls import allowed_calls
from rt_core.protocol.dialogue import Dialogue
from rt_core.protocol.protocols import protocol_named
from rt_league.config.root import Config
from rt_llm.engines import SamplingPolicy, hf
from rt_llm.model.base_model import Base
from rt_llm.model.grammar import Grammars
from rt_llm.rollout.demonstrations import demonstrate_role
from rt_llm.rollout.episodes import Setup, play_episodes
from rt_llm.rollout.task_generation import write_tasks
from rt_llm.trainer.base import TrainerStart
from rt_llm.trainer.grpo import GrpoTrainer, Sample
from rt_llm.trajectory import TokenMask, Trajectory
from tests.language import untrained_model
from tests.playing import seeds, sides
from tests.templates import format_under

PATH = make_game("path", nodes=8, queries=3)


def accepts(grammars, forms, ids, after_result=False):
    return grammars.begin(grammars.lark(forms, after_result)).replay(Trajectory(), ids, [0.0] * len(ids))


def names_in(form):
    """Those that a form lists, other than a tool's own fixed words."""
    fixed = json.dumps(form.tool.model_json_schema())
    for options in form.options.values():
        for option in options:
            for name in option.items if isinstance(option, ListOf) and isinstance(option.items, tuple) else [option]:
                if isinstance(name, str) and name not in fixed:
                    yield from json.loads(name).values() if name.startswith("{") else [name]


@pytest.mark.parametrize(
    ("name", "level", "role", "settings"),
    [
        ("recall", "medium", "solver", {}),
        ("recall", "medium", "generator", {}),
        ("osint", "medium", "solver", {}),
        ("osint", "hard", "orchestrator", {"swarm": 4}),
        ("mystery", "easy", "solver", {}),
        ("audit", "3", "solver", {}),
    ],
)
@pytest.mark.parametrize("protocol", ["plain", "compact"])
def test_it_allows_the_experts_calls_and_no_name_that_was_not_told(monkeypatch, name, level, role, settings, protocol):
    chat_format, game = format_under("qwen2_5", protocol=protocol), make_game(name, level, **settings)
    grammars, receive, checked = Grammars(chat_format, 0), Dialogue.receive, []

    def checking(dialogue, turn, message, may_act=True):
        forms = allowed_calls(dialogue.text, turn, may_act)
        message = Message("assistant", message) if isinstance(message, str) else message
        assert accepts(grammars, forms, chat_format.reply_ids(message)), message
        told = " ".join(each.content for each in dialogue.messages)
        if name != "audit" and role == "solver":  # audit's fixed words, such as its remedies, are not all spelt out
            assert [word for form in forms for word in names_in(form) if word not in told] == []
        checked.append(message)
        return receive(dialogue, turn, message, may_act)

    monkeypatch.setattr(Dialogue, "receive", checking)
    demonstrate_role(game, role, *sides(game).values(), seeds(1), protocol=protocol_named(protocol))
    assert len(checked) > 2


class Hold(Tool):
    """Has an argument of each kind."""

    tool, effect = "hold", Effect.DRAFT
    lot: str
    sites: list[str]
    quantity: int | None = None
    note: str | None = None


@pytest.mark.parametrize(
    ("template", "protocol"),
    [("qwen3", each) for each in ("plain", "compact", "native")]
    + [(each, "native") for each in ("qwen3_6", "llama3_1", "glm4moe", "gptoss")],
)
def test_it_follows_each_format_and_takes_a_name_as_text(template, protocol):
    chat_format = format_under(template, protocol=protocol)
    grammars, sites = Grammars(chat_format, 0), ("A-1", "a.b (c)/d|e", 'Köln "Süd"')
    forms = [CallForm.of(Hold, lot=["L1", "L2"], sites=[ListOf(sites)])]

    def allowed(**arguments):
        message = protocol_named(protocol).write(Hold(**{"lot": "L1", "sites": ["A-1"]} | arguments))
        return {accepts(grammars, forms, chat_format.reply_ids(message, x), x) for x in (False, True)}

    for right in ({}, {"lot": "L2", "sites": sites}, {"sites": []}, {"quantity": 120, "note": "so"}, {"note": "a b"}):
        assert allowed(**right) == {True}, right
    for wrong in ({"lot": "L3"}, {"sites": ["A-1", "A-2"]}, {"sites": ["axb (c)/d|e"]}, {"sites": ["A-1"] * 4}):
        assert allowed(**wrong) == {False}, wrong


def test_a_refusal_of_early_stops_does_not_reach_the_mask():
    def calls(refusing):
        episodes = Episodes(PATH, seeds(1), refuse_early_stops=refusing)
        while (turn := episodes.next_turn()).side is Side.ADVERSARY:
            episodes.advance(turn, sides(PATH)[Side.ADVERSARY].act(turn))
        return bool(turn.observation.legal[0, 0, 0]), allowed_calls(PATH.texts[turn.side], turn)

    (may_stop, free), (may_still_stop, refused) = calls(False), calls(True)
    assert (may_stop, may_still_stop) == (True, False)
    assert free == refused
    assert [form.options.get("after") for form in free] == [*((place,) for place in range(1, 8)), None]


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    """A config, and a policy of random weights under it."""
    untrained_model(folder := tmp_path_factory.mktemp("untrained"), "qwen2", initializer_range=0.1)
    keys = {"llm.model": str(folder), "llm.constrained": True, "llm.temperature": 2, "grpo.temperature": 2}
    config = Config().changed(keys | {"llm.protocol": "plain", "llm.turns": 4, "llm.recompute": False})
    base = Base(config.llm)
    return config, SamplingPolicy(hf.LocalEngine(base), base.settings, base.fresh_adapter(config.lora, 0))


def group_of(policy, game, size):
    adversary = load_player("random", game, Side.ADVERSARY)
    return play_episodes(policy, [Setup(game, adversary, 1, seed) for seed in range(size)])


@pytest.mark.parametrize("game", [PATH, make_game("recall", "easy")], ids=["path", "recall"])
def test_random_weights_make_valid_calls_and_the_trainer_agrees_on_their_chances(untrained, game):
    config, policy = untrained
    episodes = group_of(policy, game, 6)
    assert [episode.conversation.dialogue.invalid for episode in episodes] == [0] * 6
    assert {episode.outcome.metrics["constrained"][0] for episode in episodes} == {1}
    trajectories = [episode.conversation.trajectory for episode in episodes]
    assert all(list(each.masks) == each.sampled_places() for each in trajectories)
    assert all(each.forced > len(each.masks) for each in trajectories)

    def widest_gap():
        trainer = GrpoTrainer(TrainerStart(config, policy.adapter, policy.adapter, {}))
        samples = [Sample(each, [1.0] * sum(each.loss_mask)) for each in trajectories]
        return trainer.step(samples, 0)["widest_sampler_gap"]

    assert widest_gap() < 1e-4
    for trajectory in trajectories:
        trajectory.masks.clear()
    assert widest_gap() > 1


def test_the_engine_reads_no_prefix_twice_and_makes_no_pass_for_a_forced_token(untrained, monkeypatch):
    _, policy = untrained
    passes, logits = [], hf.LocalEngine._logits
    monkeypatch.setattr(hf.LocalEngine, "_logits", lambda *given: passes.append(given[1]) or logits(*given))
    trajectories = [episode.conversation.trajectory for episode in group_of(policy, PATH, 12)]
    needed = {tuple(each.ids[: end + 1]) for each in trajectories for end in range(max(each.masks))}
    assert sum(len(ids) for unread in passes for ids in unread.values()) == len(needed)
    assert sum(map(len, passes)) == len({tuple(each.ids[:place]) for each in trajectories for place in each.masks})


def test_a_generator_is_constrained_too(untrained):
    tasks = write_tasks(untrained[1], [(PATH, world, world) for world in range(24)])
    assert [task.conversation.dialogue.invalid for task in tasks] == [0] * 24
    assert any(task.task.witness for task in tasks)


def test_a_server_that_did_not_apply_the_mask_is_found_out():
    chat_format = format_under("qwen2_5", protocol="plain")
    grammars, call = Grammars(chat_format, 0), Hold(lot="L1", sites=[])
    grammar = grammars.lark([CallForm.of(Hold, lot=["L1", "L2"], sites=[ListOf(())], quantity=[None], note=[None])])
    ids = chat_format.reply_ids(Message("assistant", call.render()))
    assert grammars.begin(grammar).replay(Trajectory(), ids, [0.0] * len(ids))
    assert not grammars.begin(grammar).replay(Trajectory(), ids, [-0.1] * len(ids))
    other = chat_format.reply_ids(Message("assistant", Hold(lot="L3", sites=[]).render()))
    assert not grammars.begin(grammar).replay(Trajectory(), other, [0.0] * len(other))


def test_a_mask_keeps_its_bits():
    assert np.flatnonzero(TokenMask.of(bytes([5, 128])).allowed(20)).tolist() == [0, 2, 15]


def test_what_cannot_be_constrained_is_refused():
    with pytest.raises(InputError, match="an API does not give"):
        load_player("api:model@http://localhost:1/v1", PATH, options={"llm.constrained": True})
    with pytest.raises(InputError, match="thinking must be off"):
        Config().changed({"llm.constrained": True, "llm.thinking": True})
