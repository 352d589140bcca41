"""What a release has offered stays, and the docs tell all of it. `test_config.py` checks the config's keys."""

import re
from pathlib import Path

from rt_league.config.root import presets
from tests.promises.surface import FILE, commands, names, offered, routes

DOCS = Path(__file__).parents[2] / "docs"


def undocumented(words, *pages):
    text = "".join((DOCS / f"{page}.md").read_text() for page in pages)
    code = "\n".join(re.findall(r"`([^`\n]+)`", text))
    return [word for word in words if not re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", code)]


def test_nothing_that_was_offered_is_gone_and_nothing_is_offered_by_accident():
    listed, now = set(FILE.read_text().splitlines()), offered()
    assert sorted(listed - now) == [], "users' programs rely on these"
    assert sorted(now - listed) == [], "if these are to stay, run `python -m tests.promises.surface`"


def test_the_docs_name_every_command_flag_preset_route_and_python_name():
    flags = {word for name, flags in commands() for word in (name, *flags)} - {"--exploit", "--seeds"}  # the defaults
    assert undocumented(flags, "config", "llm-config", "cluster", "compare", "report", "serve", "trace") == []
    assert undocumented(presets(), "config", "llm-config") == []
    assert undocumented(routes(), "serve") == []
    assert undocumented({name for _, name in names()}, "python") == []
