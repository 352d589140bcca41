"""Whole episodes under every chat template that TRL ships."""

import re
from datetime import datetime

import pytest

from rt_core import InputError, Side, load_player, make_game, play
from rt_core.protocol.protocols import NATIVE, protocol_named
from rt_league.config.llm import LlmConfig
from rt_llm.model.renderer import TODAY
from rt_llm.rollout.demonstrations import demonstrate
from rt_llm.rollout.player import LanguagePlayer
from tests.playing import seeds
from tests.templates import SHIPPED, Reciter, format_under

PATH = make_game("path", nodes=8, queries=3)
GAMES = [make_game(*each) for each in [("recall", "hard"), ("mystery", "hard"), ("osint", "hard"), ("audit", "hard")]]
FORMATS = ["qwen3", "llama3_1", "mistral_medium_3_5", "qwen3_coder", "qwen3_coder_v2", "glm4moe", "glm5", "gptoss"]
FOR_IMAGES = re.compile(r"(idefics[23]|llava_next|smolvlm)(_training)?")
"""These take a message only as a list of parts."""


@pytest.fixture
def fixed_day(monkeypatch):
    class Clock(datetime):
        now = classmethod(lambda cls: TODAY)

    monkeypatch.setattr("transformers.utils.chat_template_utils.datetime", Clock)


def sides(game):
    return load_player("expert", game), load_player("random", game, Side.ADVERSARY)


def recite(chat, game, shown, seed):
    engine = Reciter(chat, lambda talk: shown.messages[len(talk.messages)])
    player = LanguagePlayer(game, engine, LlmConfig(protocol=chat.protocol))
    (episode,) = player.play(game, sides(game)[1], seed, lambda ended: None)
    return episode, engine.prompts


def as_the_template_has_it(chat, messages, tools):
    written = []
    for place, message in enumerate(messages):
        written.append({"role": message.role, "content": message.content})
        for name, arguments, _ in message.calls:
            function = {"name": name, "arguments": arguments}
            written[-1]["tool_calls"] = [{"id": f"c{place:05}000", "type": "function", "function": function}]
        if message.role == "tool":
            written[-1] |= {"name": "ask", "tool_call_id": f"c{place - 1:05}000"}
    options = {"tools": tools or None, "add_generation_prompt": True, "return_dict": False}
    return chat.tokenizer.apply_chat_template(written, **options, **chat._template._options)


@pytest.mark.usefixtures("fixed_day")
@pytest.mark.parametrize("name", SHIPPED)
def test_each_prompt_of_three_turns_is_the_templates_own_or_the_model_is_refused(name):
    if FOR_IMAGES.fullmatch(name):
        with pytest.raises(InputError, match="the chat template of"):
            format_under(name)
        return
    chat = format_under(name)
    (shown,) = demonstrate(PATH, *sides(PATH), seeds=seeds(1), protocol=protocol_named(chat.protocol))
    episode, prompts = recite(chat, PATH, shown, seeds(1))
    assert (episode.score, len(prompts)) == (1, 3)
    for messages, ids in prompts:
        assert ids == as_the_template_has_it(chat, messages, shown.schemas)
    taught = chat.demonstration(shown.messages, shown.schemas).ids
    _, ids = prompts[0 if chat.rewrites_history else -1]
    assert taught[: len(ids)] == ids


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
@pytest.mark.parametrize(("number", "template"), list(enumerate(FORMATS)))
def test_the_experts_calls_in_a_models_own_format_score_as_the_expert_does(game, number, template):
    """Each format has a world of its own, on which the expert does well."""
    scores = play(game, *sides(game), seeds(64)).score
    world = (scores > 0.5).nonzero()[0][number : number + 1]
    (shown,) = demonstrate(game, *sides(game), seeds=seeds(64)[world], protocol=NATIVE)
    episode, prompts = recite(format_under(template), game, shown, seeds(64)[world])
    assert episode.conversation.dialogue.invalid == 0
    assert episode.score == pytest.approx(scores[world].item(), abs=1e-9)
    assert {message.role for message in prompts[-1][0][2::2]} == {"tool"}
