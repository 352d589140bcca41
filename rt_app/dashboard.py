"""`rt dashboard`."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rt_app.output import Result, notes
from rt_core import InputError
from rt_league.runs.run import Run
from rt_league.runs.sources import open_source
from rt_league.runs.study import Study
from rt_league.runs.tracking.sidecar import hush
from rt_league.runtime import stopping


def serve(sources: Sequence[str], port: int, as_json: bool) -> None:
    shown = _named(list(dict.fromkeys(source.rstrip("/") or source for source in sources)))
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error}") from None

    def announce(url: str) -> None:
        Result({"url": url}, [f"The arms race is at {url}", "Ctrl-C stops it."]).show(as_json)

    notes.print("Starting MLflow...")
    hush()
    with listener, suppress(KeyboardInterrupt), stopping.at_once():
        from rt_league.runs.tracking import dashboard

        dashboard.serve(shown, listener, lambda name: notes.print(f"Reading {name}..."), announce)


def _named(sources: Sequence[str]) -> dict[str, Run | Study]:
    """By their folders' names, or as they were typed if those do not tell them apart."""
    opened = [_open(source) for source in sources]
    names = [each.folder.resolve().name for each in opened]
    return dict(zip(names if len(set(names)) == len(names) else sources, opened, strict=True))


def _open(source: str) -> Run | Study:
    if Study.exists(Path(source)):
        return Study.open(source)
    run, member = open_source(source)
    if member or run.round:
        raise InputError(f"a dashboard shows whole runs, and {source} is a part of one")
    return run
