"""A sample of GRPO's episodes as MLflow traces, with a span for each turn.

They are written to the store as they stand. MLflow's tracer records live calls alone, and `OTEL_*` may turn it off.
"""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from mlflow.entities import Span, SpanType, TraceInfo, TraceLocation, TraceState
from mlflow.tracing.client import TracingClient
from mlflow.tracing.constant import SpanAttributeKey, TraceMetadataKey

from rt_league.runs.episode_log import EpisodeRecord, SeatRecord, read_episodes
from rt_league.runs.run import Run
from rt_league.runs.state import RoundRecord
from rt_league.runs.tracking.store import Store

EVERY = 10
"""Updates between two samples. A round's last has one too."""


def log_traces(store: Store, entry: str, run: Run, record: RoundRecord) -> None:
    """Of a sampled update, the best and the worst episode of its first group that was not dropped."""
    client = TracingClient(store.client.tracking_uri)
    for update in record.points:
        if update % EVERY and update != max(record.points):
            continue
        if not (episodes := read_episodes(run.folder, update)):
            continue
        first = min(episodes, key=lambda episode: episode.dropped).group
        ranked = sorted((each for each in episodes if each.group == first), key=lambda each: each.reward)
        for rank, episode in (("best", ranked[-1]), ("worst", ranked[0])):
            name = f"update {update}, {rank}"
            trace = "tr-" + hashlib.sha256(f"{entry} {name}".encode()).hexdigest()[:32]  # a repeat adds nothing
            info = TraceInfo(
                trace_id=trace,
                trace_location=TraceLocation.from_experiment_id(store.experiment),
                request_time=int(record.time * 1000),
                state=TraceState.OK,
                request_preview=f"{episode.stage}, world {episode.world}, against {episode.opponent}",
                response_preview=f"Reward {episode.reward:.3f}: {episode.summary}",
                trace_metadata={TraceMetadataKey.SOURCE_RUN: entry},
                tags={"mlflow.traceName": name, "update": str(update)},
            )
            client.start_trace(info)
            parts = enumerate(_parts(name, episode), 1)
            client.log_spans(store.experiment, [_span(trace, number, record.time, *part) for number, part in parts])


def _parts(name: str, episode: EpisodeRecord) -> Iterator[tuple[str, str, Any, Any]]:
    """Each span's name, type, inputs and outputs. The episode's own comes first."""
    task = episode.model_dump(include={"stage", "world", "opponent"})
    yield name, SpanType.AGENT, task, episode.model_dump(include={"reward", "terms", "summary", "dropped"})
    for number, seat in enumerate(episode.seats):
        for turn, (told, said, advantage) in enumerate(_turns(seat), 1):
            outputs = {"call": said, "advantage": advantage}
            yield f"seat {number}, turn {turn}", SpanType.LLM, {"told": told}, outputs


def _turns(seat: SeatRecord) -> Iterator[tuple[str, str, float]]:
    said = [place for place, message in enumerate(seat.messages) if message.role == "assistant"]
    for place, advantage in zip(said, seat.advantages, strict=True):
        yield seat.messages[place - 1].content, seat.messages[place].in_words().content, advantage


def _span(trace: str, number: int, time: float, name: str, kind: str, inputs: Any, outputs: Any) -> Span:
    """Turns were not timed, so their times only give their order."""
    attributes = {
        SpanAttributeKey.REQUEST_ID: trace,
        SpanAttributeKey.SPAN_TYPE: kind,
        SpanAttributeKey.INPUTS: inputs,
        SpanAttributeKey.OUTPUTS: outputs,
    }
    began = int(time * 1e9) + number * 1000
    return Span.from_dict(
        {
            "trace_id": trace,
            "span_id": f"{number:016x}",
            "parent_span_id": f"{1:016x}" if number > 1 else None,
            "name": name,
            "start_time_unix_nano": began,
            "end_time_unix_nano": began,
            "status": {"code": "STATUS_CODE_OK"},
            "attributes": {key: json.dumps(value) for key, value in attributes.items()},
        }
    )
