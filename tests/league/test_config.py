import re
from pathlib import Path

import pytest

from rt_core.games.audit.levels import AuditSettings
from rt_core.games.mystery.levels import MysterySettings
from rt_core.games.osint.levels import OsintSettings
from rt_core.games.path.state import PathSettings
from rt_core.games.recall.levels import RecallSettings
from rt_league.config.root import PRESETS, Config, load_config, parse_overrides

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("preset", sorted(PRESETS.glob("*.toml")), ids=lambda path: path.stem)
def test_every_preset_loads_by_name_and_builds_its_game(preset):
    config = load_config(preset.stem)
    assert config == load_config(preset)
    assert config.game.build().name == config.game.name


def test_overrides_beat_the_file_which_beats_the_defaults(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes("\ufeffseed = 5\r\n[league]\r\nrounds = 7\r\nupdates = 3\r\n".encode())
    config = load_config(path, parse_overrides(["league.rounds = 9", "league.scheme=fixed", "game.noise=0"]))
    assert (config.seed, config.league.rounds, config.league.updates, config.league.scheme) == (5, 9, 3, "fixed")
    assert config.rollout == Config().rollout
    assert config.game.build().settings.noise == 0


def test_an_override_of_a_text_key_stays_text():
    changes = parse_overrides(["tracking.experiment=2026", "tracking.uri=http://a/?b=c", 'game.tactics=["mix"]'])
    assert changes == {"tracking.experiment": "2026", "tracking.uri": "http://a/?b=c", "game.tactics": ["mix"]}


def test_a_file_is_found_beside_the_config_that_names_it_and_an_override_in_the_working_directory(tmp_path):
    (tmp_path / "mine.toml").write_text('[game]\nnetwork = "sites.csv"\n')
    assert load_config(tmp_path / "mine.toml").game.files() == {"network": tmp_path / "sites.csv"}
    overridden = load_config(tmp_path / "mine.toml", {"game.network": "other.csv"})
    assert overridden.game.files() == {"network": Path.cwd() / "other.csv"}


def test_the_docs_list_exactly_the_keys_that_exist():
    rows = "".join(
        (DOCS / f"{page}.md").read_text()
        for page in ("config", "llm-config", "recall", "path", "mystery", "osint", "audit")
    )
    listed = set(re.findall(r"^\| `(seed|\w+\.\w+)` \|", rows, re.MULTILINE))
    games = (RecallSettings, PathSettings, MysterySettings, OsintSettings, AuditSettings)
    own = {f"game.{name}" for settings in games for name in settings.model_fields}
    assert listed == {*Config().flat(), *own}


def test_the_docs_give_each_keys_real_default():
    pages = "".join((DOCS / f"{page}.md").read_text() for page in ("config", "llm-config"))
    rows = re.findall(r"^\| `([\w.]+)` \| `?(\S+?)`? \|", pages, re.MULTILINE)
    defaults = Config().flat()
    stated = [f"{key}={value.replace('empty', '')}" for key, value in rows if key in defaults]
    assert {key: None if x == "unset" else x for key, x in parse_overrides(stated).items()} == defaults
