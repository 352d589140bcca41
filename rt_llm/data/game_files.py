"""A model behind an API writes a game's own file from a plain description, until the game accepts it."""

import re
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from rt_core import InputError, Message, make_game
from rt_core.players.registry import game_type
from rt_league.config.llm import LlmConfig
from rt_league.runs.atomic_io import new_file, write_whole
from rt_llm.engines.base import EngineError
from rt_llm.engines.openai_api import ApiEngine, split_api

TRIES, REPLY, MOST_CHARACTERS = 3, 4096, 20_000
FENCED = re.compile(r"```[^\n]*\n(.*?)```", re.DOTALL)


def draft(
    game: str, description: str, model: str, out: Path, settings: LlmConfig, on_refusal: Callable[[str], None]
) -> str:
    """Write a valid file, and return the game's setting that takes it. The model is shown each refusal."""
    if (kind := game_type(game).draft) is None:
        raise InputError(f"{game} has no file that a model can draft")
    if not 0 < len(description.strip()) <= MOST_CHARACTERS:
        raise InputError(f"the description must have 1 to {MOST_CHARACTERS:,} characters")
    if not model.startswith("api:"):
        raise InputError("the model must be api:MODEL@URL")
    new_file(out)
    messages = [Message("user", f"{kind.instructions}\nWrite one for this, and reply with it alone:\n{description}")]
    settings = settings.model_copy(update={"reply": REPLY})
    engine = ApiEngine(*split_api(model.removeprefix("api:")), settings)
    with closing(engine), TemporaryDirectory() as folder:
        for attempt in range(TRIES):
            if (completion := engine.complete(messages, settings, attempt)) is None:
                raise InputError("the description and the drafts do not fit the model's context")
            reply = completion.message.content
            text, file = fenced[1] if (fenced := FENCED.search(reply)) else reply, Path(folder, "draft")
            file.write_text(text, encoding="utf-8", errors="replace")
            try:
                make_game(game, "hard", **{kind.setting: file})
            except InputError as error:
                on_refusal(refusal := str(error).replace(str(file), "the draft"))
                messages += [
                    Message("assistant", reply),
                    Message("user", f"Refused: {refusal}\nWrite all of it again."),
                ]
            else:
                write_whole(out, file.read_bytes())
                return kind.setting
    raise EngineError(f"the model wrote no valid file in {TRIES} tries")
