"""An adapter's model card. Every score in it is measured for it, on held-out worlds."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import ModelCard, ModelCardData
from huggingface_hub.errors import RemoteEntryNotFoundError
from jinja2 import Environment, PackageLoader, StrictUndefined

from rt_core import Side, load_player
from rt_core.players.slow import SlowPlayer
from rt_league.evaluation.scoring import Evaluation, evaluate
from rt_league.runs.run import Run
from rt_league.runs.state import Member
from rt_llm.rollout.loading import base_of, loadable_config, policy_keys

LICENCE_KEYS = ("license", "license_name", "license_link")


def public_name(run: Run) -> str:
    """A base in a folder goes by the folder's name: the path is this machine's business."""
    model = run.config.llm.model
    return Path(model).name if Path(model).is_absolute() else model


def licence_of(base: str) -> dict[str, Any]:
    """The keys of the base's own card that give its licence. There may be no card, or no licence on it."""
    local = Path(base, "README.md")
    if local.parent.is_dir() and not local.is_file():
        return {}
    try:
        card = ModelCard.load(local if local.is_file() else base, ignore_metadata_errors=True)
    except RemoteEntryNotFoundError:
        return {}
    return {key: value for key in LICENCE_KEYS if (value := card.data.get(key))}


def measure(
    run: Run, member: Member, episodes: int, options: Mapping[str, Any], on_episode: Callable[[int], None]
) -> dict[str, Evaluation]:
    """The adapter, its base and two scripts, on the same worlds. `on_episode` counts up to twice `episodes`."""
    names = {
        "adapter": f"{run.folder}:{member.id}",
        "base": f"llm:{base_of(run)}",
        "blind": "blind",
        "expert": "expert",
    }
    adversary, results = load_player("random", run.game, Side.ADVERSARY), dict[str, Evaluation]()

    def report(ended: int) -> None:
        on_episode(min(len(results) * episodes + ended, 2 * episodes))  # the scripts take no time

    for label, name in names.items():
        player = load_player(name, run.game, options=policy_keys(run) | dict(options))
        results[label] = evaluate(run.game, player, adversary, episodes, on_progress=report)
        if isinstance(player, SlowPlayer):
            player.close()
    return results


def write_card(
    run: Run,
    member: Member,
    repo: str,
    results: Mapping[str, Evaluation],
    options: Mapping[str, Any],
    licence: Mapping[str, Any],
) -> str:
    on_hub = not Path(base_of(run)).is_absolute()
    header = ModelCardData(
        base_model=run.config.llm.model if on_hub else None,
        library_name="peft",
        pipeline_tag="text-generation",
        tags=["lora", "recalltrace", run.kind.value],
        **licence,
    )
    pages = Environment(loader=PackageLoader("rt_llm.hub", ""), undefined=StrictUndefined, trim_blocks=True)
    settings = run.config.game.settings | {key: path.name for key, path in run.config.game.files().items()}
    return pages.get_template("model_card.md.jinja").render(
        header=header.to_yaml(),
        repo=repo,
        run=run,
        base=public_name(run),
        on_hub=on_hub,
        licence=licence.get("license_name") or licence.get("license"),
        member=member,
        protocol=loadable_config(run).llm.protocol,
        updates=max(run.record(member.round).points),
        results=results,
        settings=settings,
        llm=run.config.changed(options).llm,
    )
