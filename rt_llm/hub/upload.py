"""Uploading an adapter to the Hugging Face Hub, or to the server that `HF_ENDPOINT` names."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import httpx2
from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from rt_core import InputError, Side
from rt_core.players.slow import EPISODES
from rt_league.evaluation.scoring import Evaluation
from rt_league.runs.sources import open_source
from rt_llm.hub.model_card import licence_of, measure, public_name, write_card
from rt_llm.model.prompt_record import record_file
from rt_llm.rollout.loading import base_of, find_origin, loadable_config


class Upload(NamedTuple):
    url: str
    results: dict[str, Evaluation]


def push(
    source: str | Path,
    repo: str,
    *,
    public: bool = False,
    episodes: int = EPISODES,
    options: Mapping[str, Any] | None = None,
    on_progress: Callable[[int], None] = lambda ended: None,
) -> Upload:
    """Measure `RUN` or `RUN:ID`, and upload it with a card. `options` are `llm.` keys for the measuring."""
    run, name = open_source(str(source))
    adapter, options = find_origin(str(source), run.game.name).adapter, options or {}
    assert adapter
    (member,) = run.select(run.game.name, Side.INVESTIGATOR, name)
    run.config.changed(options)
    if not get_token():
        raise InputError("the Hub needs a token: run `hf auth login`, or set HF_TOKEN")
    hub = HfApi()
    with _refusals(repo):  # before the measuring, which may take hours
        licence = licence_of(base_of(run))
        url = hub.create_repo(repo, private=not public, exist_ok=True)
    results = measure(run, member, episodes, options, on_progress)
    files = adapter.on_base(public_name(run)).files() | record_file(loadable_config(run).llm)
    files["README.md"] = write_card(run, member, url.repo_id, results, options, licence).encode()
    with _refusals(repo):
        additions = [CommitOperationAdd(name, content) for name, content in files.items()]
        hub.create_commit(url.repo_id, additions, commit_message=f"Add a {run.game.name} investigator")
    return Upload(str(url), results)


@contextmanager
def _refusals(repo: str) -> Iterator[None]:
    try:
        yield
    except (HfHubHTTPError, HFValidationError) as error:
        raise InputError(f"the Hub refused {repo!r}: {' '.join(str(error).split())}") from None
    except httpx2.TransportError as error:
        raise ConnectionError(f"the Hub gave no answer: {error}") from None
