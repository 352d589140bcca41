"""Every setting of a run: typed defaults, then a TOML file or preset, then `KEY=VALUE` overrides."""

import hashlib
import json
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, ValidationError

from rt_core import Game, InputError, Side, plugins
from rt_core.errors import explain
from rt_core.players.registry import folders_named, game_type
from rt_league.config.base import Section
from rt_league.config.league import (
    AdversaryConfig,
    CurriculumConfig,
    ExploitConfig,
    LeagueConfig,
    LearnerConfig,
    RolloutConfig,
    SideConfig,
)
from rt_league.config.llm import DataConfig, GrpoConfig, LlmConfig, LoraConfig, SelfplayConfig, SftConfig, SwarmConfig

# A wheel carries the presets inside the package. A checkout keeps them at its root.
_SHIPPED = Path(__file__).parents[1] / "presets"
PRESETS = _SHIPPED if _SHIPPED.is_dir() else Path(__file__).parents[2] / "configs"

_MAY_BE_PATHS = {
    "league": ("investigators", "adversaries"),
    "exploit": ("pool", "surrogates"),
    "llm": ("model", "members"),
    "data": ("file", "teacher", "against"),
    "grpo": ("start", "league"),
    "selfplay": ("generator",),
}
CODE_KEYS = (
    "game.name",
    "league.matchmaking",
    "league.meta_solver",
    "investigator.architecture",
    "investigator.reward",
    "adversary.architecture",
    "adversary.reward",
    "grpo.reward",
)
"""The keys that may name code."""


class GameConfig(Section):
    """Any other key is one of the game's own settings, and overrides the level."""

    model_config = ConfigDict(extra="allow")

    name: str = "recall"
    level: str = "hard"

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    def __str__(self) -> str:
        settings = ", ".join(f"{key} = {value}" for key, value in self.settings.items())
        return f"{self.name} at {self.level}" + f", with {settings}" * bool(settings)

    def identity(self) -> dict[str, Any]:
        """Every setting that is played, with each file as its checksum. It is equal where the games are the same."""
        files = {key: hashlib.sha256(path.read_bytes()).hexdigest() for key, path in self.files().items()}
        return {"name": self.name, **dict(self.build().settings), **files}

    def build(self) -> Game[Any, Any, Any]:
        return game_type(self.name).at(self.level, **self.settings)

    def build_for_training(self) -> Game[Any, Any, Any]:
        game = self.build()
        if self.level in game.held_out or game.is_held_out():
            raise InputError(f"nothing trains on a held-out level of {self.name}: {', '.join(game.held_out)}")
        return game

    def files(self) -> dict[str, Path]:
        """The settings that name a file. A game whose code is not trusted cannot say."""
        if not plugins.may_load(self.name):
            return {}
        fields = game_type(self.name).settings_type.model_fields
        paths = {key for key, field in fields.items() if field.annotation in (Path, Path | None)}
        return {key: Path(value) for key, value in self.settings.items() if key in paths and isinstance(value, str)}

    def within(self, folder: Path) -> "GameConfig":
        """With relative files taken from a folder."""
        files = {key: str((folder / path.expanduser()).absolute()) for key, path in self.files().items()}
        return self.model_copy(update=files)


class TrackingConfig(Section):
    uri: str = ""
    """An MLflow tracking URI. If empty, `MLFLOW_TRACKING_URI`, or else SQLite in the run's folder."""
    experiment: str = Field("recalltrace", min_length=1)


class Config(Section):
    seed: int = Field(0, ge=0, le=2**32)
    game: GameConfig = GameConfig()
    league: LeagueConfig = LeagueConfig()
    curriculum: CurriculumConfig = CurriculumConfig()
    rollout: RolloutConfig = RolloutConfig()
    learner: LearnerConfig = LearnerConfig()
    investigator: SideConfig = SideConfig()
    adversary: AdversaryConfig = AdversaryConfig()
    exploit: ExploitConfig = ExploitConfig()
    tracking: TrackingConfig = TrackingConfig()
    llm: LlmConfig = LlmConfig()
    lora: LoraConfig = LoraConfig()
    data: DataConfig = DataConfig()
    sft: SftConfig = SftConfig()
    grpo: GrpoConfig = GrpoConfig()
    swarm: SwarmConfig = SwarmConfig()
    selfplay: SelfplayConfig = SelfplayConfig()

    def of(self, side: Side) -> SideConfig:
        return self.investigator if side is Side.INVESTIGATOR else self.adversary

    def flat(self, keys: tuple[str, ...] = ("",)) -> dict[str, Any]:
        """Every value by its dotted key, or those whose keys begin in one of some ways."""
        return {key: value for key, value in flatten(self.model_dump()) if key.startswith(keys)}

    def tree(self, keys: tuple[str, ...]) -> dict[str, Any]:
        """The sections that some keys lie in, as TOML takes them."""
        return self.model_dump(mode="json", include={key.partition(".")[0] for key in keys}, exclude_none=True)

    def code(self) -> dict[str, str]:
        """The keys that name code, with those names."""
        return {key: name for key, name in self.flat(CODE_KEYS).items() if key in CODE_KEYS and plugins.is_code(name)}

    def with_paths(self, change: Callable[[Path], str]) -> "Config":
        """With each file, folder, run and `RUN:ID` that it names changed."""

        def changed(name: Any) -> Any:
            if isinstance(name, list):
                return list(map(changed, name))
            return change(Path(name)) if Path(name).is_absolute() else name

        sections = {}
        for name, keys in (_MAY_BE_PATHS | {"game": tuple(self.game.files())}).items():
            own = getattr(self, name)
            sections[name] = own.model_copy(update={key: changed(getattr(own, key)) for key in keys})
        return self.model_copy(update=sections)

    def changed(self, changes: Mapping[str, Any]) -> "Config":
        """With values replaced by dotted key. Relative files are taken from the working directory.

        The changes are the user's, so code that they name is trusted.
        """
        tree, changes = self.model_dump(), {**changes, **_adopted(changes, Path())}
        if changes.get("game.name", self.game.name) != self.game.name:  # one game's settings mean nothing to another
            tree["game"] = {"level": self.game.level}
        if self.learner.shaping and _unshaped(changes):
            tree["investigator"]["discount"] = 1.0
        for key, value in changes.items():
            section, dot, name = key.partition(".")
            if dot and isinstance(tree.get(section), dict):
                tree[section][name] = value
            else:
                tree[key] = value
        return _validate(tree, Path())


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}


def load_config(source: str | Path = "quick", changes: Mapping[str, Any] | None = None) -> Config:
    """Read a TOML file or a preset by its name. Files that it names are taken from its own folder.

    Code that it names is trusted.
    """
    path = Path(source) if Path(source).is_file() else presets().get(str(source))
    if path is None:
        raise InputError(f"{str(source)!r} is neither a config file nor a preset: {', '.join(presets())}")
    tree = _read_tree(path)
    kept = {key: value for key, value in flatten(tree) if key not in (changes or {})}
    for key, name in _adopted(kept, path.parent).items():
        section, _, own = key.partition(".")
        tree.setdefault(section, {})[own] = name
    return _validate(tree, path.parent).changed(changes or {})


def read_stored_config(path: Path, changes: Mapping[str, Any] | None = None) -> Config:
    """A run's config, which may be someone else's. Nothing that it names is trusted."""
    return _validate(_read_tree(path), path.parent).changed(changes or {})


def _read_tree(path: Path) -> dict[str, Any]:
    try:
        tree = read_toml(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    if _unshaped(dict(flatten(tree))):
        tree.setdefault("investigator", {})["discount"] = 1.0
    return tree


def _adopted(keys: Mapping[str, Any], folder: Path) -> dict[str, str]:
    return {key: plugins.adopt(name, folder) for key in CODE_KEYS if isinstance(name := keys.get(key), str)}


def read_toml(text: str) -> dict[str, Any]:
    try:
        tree = tomllib.loads(text)
        json.dumps(tree, default=str)  # dotted keys nest without any recursion in the parser
    except RecursionError:
        raise InputError(f"the TOML that begins {text[:40]!r} is nested too deeply") from None
    return tree


def parse_overrides(overrides: Sequence[str]) -> dict[str, Any]:
    """Read `KEY=VALUE` pairs. A value is TOML, or else a string that needs no quotes."""
    defaults, changes = Config().flat(), {}
    for override in overrides:
        key, equals, text = (part.strip() for part in override.partition("="))
        if not (key and equals):
            raise InputError(f"an override must be KEY=VALUE, not {override!r}")
        try:
            value = read_toml(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text
        is_text = isinstance(defaults.get(key), str) and defaults[key] != "auto"  # which may stand for a number
        changes[key] = text if is_text and not isinstance(value, str) else value
    return changes


def require_keys(keys: Iterable[str], allowed: tuple[str, ...], refusal: str) -> None:
    """Refuse a key that is not allowed. An allowed name that ends in a dot stands for its whole section."""
    for key in keys:
        if not key.startswith(allowed):
            raise InputError(f"{key} {refusal} {', '.join(name + '*' * name.endswith('.') for name in allowed)}")


def _unshaped(keys: Mapping[str, Any]) -> bool:
    """Whether shaping is off, and the discount left alone. Discounting a final reward pays for an early stop."""
    return keys.get("learner.shaping") is False and not {"investigator", "investigator.discount"} & set(keys)


def _validate(tree: dict[str, Any], folder: Path) -> Config:
    try:
        config = Config.model_validate(tree)
    except ValidationError as error:
        raise InputError(explain(error, [*Config.model_fields, *Config().flat()])) from None
    located: dict[str, Section] = {"game": config.game.within(folder)}
    for section, keys in _MAY_BE_PATHS.items():
        own = getattr(config, section)
        located[section] = own.model_copy(update={key: _locate(getattr(own, key), folder) for key in keys})
    return config.model_copy(update=located)


def _locate(name: str | list[str], folder: Path) -> Any:
    """A run, a member, a model or a file, by its whole path. Scripts and the hub's models keep their names."""
    if isinstance(name, list):
        return [_locate(each, folder) for each in name]
    path = (folder / Path(name).expanduser()).absolute()
    marks = [path / mark for mark in ("run.json", "config.json", "adapter_config.json")]
    marks += [*(folder / "run.json" for folder in folders_named(str(path))), *([path] if path.suffix else [])]
    return str(path) if name and any(mark.is_file() for mark in marks) else name


def flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
