"""A run's episodes, on disk and as MLflow's traces."""

from types import SimpleNamespace

from rt_core import Message
from rt_league.runs.episode_log import FOLDER, EpisodeRecord, SeatRecord, read_episodes, write_episodes
from rt_league.runs.state import RoundRecord
from rt_league.runs.tracking.store import Store, database_in
from rt_league.runs.tracking.traces import log_traces


def episode(group, reward, dropped=False):
    messages = [Message("user", "Where?"), Message("assistant", f"ask {reward}"), Message("user", "There.")]
    task = {"stage": "easy", "world": str(2**60 + 1), "opponent": "random", "summary": "ended"}
    seats = [SeatRecord(messages=messages, advantages=[reward - 0.5])]
    return EpisodeRecord(group=group, reward=reward, terms={"score": reward}, dropped=dropped, seats=seats, **task)


EPISODES = [episode(0, 1, dropped=True), episode(0, 1, dropped=True), episode(1, 0.25), episode(1, 0.75)]


def test_the_earliest_updates_go_once_the_log_is_full(tmp_path):
    write_episodes(tmp_path, 1, EPISODES, 1e6)
    size = next((tmp_path / FOLDER).iterdir()).stat().st_size
    for update in (2, 3):
        write_episodes(tmp_path, update, EPISODES, 2.5 * size)
    assert [read_episodes(tmp_path, update) for update in (1, 2, 3)] == [[], EPISODES, EPISODES]


def test_an_update_that_is_played_again_replaces_those_after_it(tmp_path):
    for update in (1, 2, 3, 2):
        write_episodes(tmp_path, update, EPISODES, 1e6)
    assert [bool(read_episodes(tmp_path, update)) for update in (1, 2, 3)] == [True, True, False]


def test_a_sample_reaches_mlflow_as_traces_once(tmp_path):
    store = Store(database_in(tmp_path), "traces")
    entry = store.entry("tag", "value", "a run", 0).info.run_id
    for update in (9, 10, 11):
        write_episodes(tmp_path, update, EPISODES, 1e6)
    record = RoundRecord(time=1e9, points={9: {}, 10: {}, 11: {}}, samples=[], batches={})
    for _ in range(2):
        log_traces(store, entry, SimpleNamespace(folder=tmp_path), record)
    traces = store.client.search_traces(locations=[store.experiment], run_id=entry)
    named = {trace.data.spans[0].name: trace.data.spans for trace in traces}
    assert len(traces) == 4
    assert set(named) == {f"update {update}, {rank}" for update in (10, 11) for rank in ("best", "worst")}
    whole, turn = named["update 10, worst"]
    assert whole.outputs["reward"] == 0.25
    assert (turn.parent_id, turn.inputs) == (whole.span_id, {"told": "Where?"})
    assert turn.outputs == {"call": "ask 0.25", "advantage": -0.25}
