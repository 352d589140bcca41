"""What a job takes with it, and what it asks for."""

from zipfile import ZipFile

import pytest

from rt_app.submit import tracking, upload
from rt_core import InputError
from rt_league.config.root import load_config
from rt_league.config.run_kind import Kind
from rt_league.run_setup import create_run
from rt_league.runtime.placement import bundle, fits
from tests.leagues import finish, new_run

NETWORK = "from,to\nfarm,plant\nplant,depot\ndepot,shop a\ndepot,shop b\nplant,shop c\n"


def unpacked(config, kind, folder):
    upload.pack(archive := folder.with_suffix(".zip"), upload.config_and_files(config, kind))
    with ZipFile(archive) as zipped:
        zipped.extractall(folder)
    return load_config(folder / upload.CONFIG)


def test_a_config_starts_its_run_from_the_upload_alone_and_a_retry_knows_it(tmp_path):
    (home := tmp_path / "laptop").mkdir()
    (home / "sites.csv").write_text(NETWORK)
    finish(guest := new_run(home / "old", league_rounds=1, tracking_uri="postgresql://me:secret@127.0.0.1/runs"))
    changes = {"game.network": str(home / "sites.csv"), "league.active": 8}
    config = load_config("smoke", changes | {"league.adversaries": [f"{guest.folder}:a1", "greedy"]})
    first, retry = (unpacked(config, Kind.LEAGUE, tmp_path / name) for name in ("first", "retry"))
    home.rename(tmp_path / "gone")

    run = create_run(tmp_path / "run", first)
    assert [(each.id, each.origin) for each in run.standings().adversaries[1:]] == [("g1", "old:a1"), ("greedy", "")]
    assert (run.folder / "network.csv").read_text() == NETWORK
    assert run.changes_to(retry, Kind.LEAGUE)["league.rounds"] == 3
    assert not [path for path in (tmp_path / "first").rglob("*.toml") if "secret" in path.read_text()]


def test_a_path_that_is_only_on_the_cluster_is_left_for_it(tmp_path):
    config = load_config("llm-smoke", {"data.file": "/volume/data.jsonl", "grpo.start": "/volume/sft:i1"})
    assert unpacked(config, Kind.SFT, tmp_path / "sft").data.file == "/volume/data.jsonl"
    assert unpacked(config, Kind.GRPO, tmp_path / "grpo").grpo.start == "/volume/sft:i1"


@pytest.mark.parametrize(
    ("uri", "is_passed"),
    [
        ("postgresql://me:secret@db.example/runs", True),
        ("https://10.0.0.7:5000", True),
        ("databricks", True),
        ("http://me:secret@127.0.0.1:5000", False),
        ("http://localhost:5000", False),
        ("sqlite:///runs.db", False),
    ],
)
def test_a_store_is_passed_to_another_machine_unless_it_is_on_this_one(monkeypatch, capsys, uri, is_passed):
    monkeypatch.setenv(tracking.URI, uri)
    variables, files = tracking.seal()
    assert "secret" not in repr((variables, files))
    monkeypatch.setattr("socket.gethostname", lambda: "another")
    given = tracking.unseal(variables[tracking.PAD], files[tracking.FILE])
    assert given.get(tracking.URI) == (uri if is_passed else None)
    assert ("is on your own machine" in capsys.readouterr().err) is not is_passed


def test_too_much_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "data.jsonl").open("wb") as file:
        file.truncate(upload.MAX_BYTES + 1)
    with pytest.raises(InputError, match=r"Ray takes 100; the largest is .*data\.jsonl"):
        unpacked(load_config("llm-smoke", {"data.file": str(tmp_path / "data.jsonl")}), Kind.SFT, tmp_path / "job")


@pytest.mark.parametrize(
    ("bundles", "nodes", "expected"),
    [
        ([bundle(1, 2)], [bundle(8, 1), bundle(8, 1)], False),
        ([bundle(1), bundle(1, 1)], [bundle(1, 1), bundle(1)], True),
        ([bundle(1, 0.1)] * 10, [bundle(10, 1)], True),
        ([bundle(1, 0.6)] * 3, [bundle(8, 1), bundle(8, 1)], False),
        ([bundle(1)], [{"memory": 1e9}], False),
    ],
)
def test_each_process_must_fit_on_one_node(bundles, nodes, expected):
    assert fits(bundles, nodes) is expected
