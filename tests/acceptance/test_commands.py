"""Each page's commands run as they are written, in order, after the README's `make train`."""

import asyncio
import io
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import requests
import uvicorn

from tests.acceptance.conftest import furnish
from tests.acceptance.manual import PAGES, ROOT, blocks, parse

MARKED = re.compile(r"# Needs a (GPU|cluster|terminal)\b")
BRIEF_ATTACK = (
    "--set=exploit.updates=2",
    "--set=exploit.budget=4",
    "--set=exploit.replays=2",
    "--set=rollout.actors=0",
)
"""An attack's length comes from no preset."""


def brief_attack(words):
    if words[0] != "exploit" and "fresh" not in words:
        return []
    fewer_worlds = [] if "--episodes" in words else ["--episodes=100"]
    return [*BRIEF_ATTACK, *fewer_worlds, *["--set=exploit.response_updates=2"] * ("--both" in words)]


def lines(page, marked):
    chosen = [block for block in blocks(page, "sh") if bool(MARKED.match(block)) is marked]
    return [line for block in chosen for line in block.splitlines() if not line.startswith("#")]


def shell(line, folder="."):
    """`make` is told that the environment is ready, and git where the checkout is."""
    env = os.environ | {"MAKEFLAGS": "READY=", "GIT_DIR": str(ROOT / ".git")}
    return subprocess.check_output(["bash", "-o", "pipefail", "-c", line], cwd=folder, env=env, text=True)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    train, test = lines("README", False)[:2]
    assert test.startswith("make test ")  # CI has just run it
    printed = shell(train, folder := furnish(tmp_path_factory.mktemp("checkout")))
    assert "The champion under the strongest attack" in printed
    return folder / "runs"


@pytest.fixture
def visited(monkeypatch):
    """A server ends once its page has been fetched."""
    pages = []

    async def visit(server):
        port = server.servers[0].sockets[0].getsockname()[1]
        pages.append(await asyncio.to_thread(requests.get, f"http://127.0.0.1:{port}"))

    monkeypatch.setattr(uvicorn.Server, "main_loop", visit)
    return pages


@pytest.mark.parametrize(
    "page", [page for page in PAGES if lines(page, False) and page not in ("first-game", "methods", "new-game")]
)
def test_a_pages_commands_succeed(rt, trained, workplace, visited, monkeypatch, page):
    """`test_code.py` and `tests/league` have the pages that add a game or a method."""
    shutil.copytree(trained, "runs")
    Path("SPACE").mkdir()
    monkeypatch.setattr("sys.stdin", io.StringIO())
    monkeypatch.setattr("rt_league.evaluation.fairness.BLIND_UPDATES", 10)
    for line in lines(page, False)[2 * (page == "README") :]:
        if not line.startswith("rt "):
            shell(line)
            continue
        _, *words = shell(f"printf '%s\\n' {line}").splitlines()
        monkeypatch.setattr("rt_llm.rollout.demonstrations.RANDOM_EPISODES", 32 if "llm-swarm" in words else 128)
        code, out, errors = rt(*words, *brief_attack(words), *["--port=0"] * (words[0] == "serve"))
        assert (code, bool(out), "warning" in errors) == (0, True, False), f"{line}\n{errors}"
    assert [each.ok for each in visited] == [True for line in lines(page, False) if line.startswith("rt serve")]
    if page == "tour":
        exec(*blocks(page, "python"), drawn := {})
        assert [list(line.get_xdata()) for line in drawn["axes"].lines] == [[1, 2], [1, 2]]
        assert Path("by-round.pdf").stat().st_size


def test_the_commands_that_need_a_gpu_or_a_cluster_parse():
    marked = "\n".join(line for page in PAGES for line in lines(page, True))
    commands = re.findall(r"(?:^rt|slurm\.sh|-- rt) (.*)", marked, re.MULTILINE)
    assert len(commands) > 15
    for command in commands:
        parse(shlex.split(command, comments=True))


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", PAGES[page].read_text())
    for target, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", prose):
        file = PAGES[page].parent / target if target else PAGES[page]
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], target


@pytest.mark.parametrize("page", PAGES)
def test_the_source_files_that_a_page_names_exist(page):
    paths = re.findall(r"`((?:rt_[a-z]+|tests|benchmarks)/[\w/.]*)`", PAGES[page].read_text())
    assert [path for path in paths if not (ROOT / path).exists()] == []
