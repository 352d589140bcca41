"""`rt report`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from rt_app.output import SHOWN_SPOTS, Result, notes, played, stages
from rt_app.pages import render
from rt_app.pictures.film import Film, record_film
from rt_app.pictures.gif import as_gif
from rt_app.places import require_kind
from rt_app.report.answer import Terms, measure
from rt_app.report.cast import FRESH, METHODS, Cast, cast_of, versus
from rt_app.report.figures import draw_figures
from rt_app.report.headline import headline
from rt_app.setting import read_options
from rt_core import InputError, Purpose, world_seeds
from rt_core.errors import MissingPartError
from rt_core.players.slow import SlowPlayer
from rt_league import Run, blind_spots
from rt_league.config.run_kind import Kind
from rt_league.runs.atomic_io import require_writable, write_whole
from rt_league.runs.sources import open_source
from rt_league.runs.tracking.sidecar import MLFLOW, hush


def report(source: str, out: Path | None, export: Path | None, terms: Terms) -> Result:
    if terms.fresh and not terms.exploit:
        raise InputError("--fresh asks for the attack, and --no-exploit for none; give one of them")
    (run, member), options = open_source(source), read_options(terms.overrides)
    if member or run.round:
        raise InputError(f"a report is of a whole run; leave out {f':{member}' if member else f'@{run.round}'}")
    if not (standings := run.standings()).round:
        raise InputError(f"{source} has not finished a round, so there is nothing to report yet")
    file = out or (Path(f"report-{run.folder.name}.html") if source.startswith(MLFLOW) else run.folder / "report.html")
    require_kind(file, ".html")
    for folder in filter(None, (file.parent, export)):  # before the measuring, which may take hours
        require_writable(folder)

    cast = cast_of(run, options)
    with stages() as tell:
        answer = measure(run, cast, terms, tell)
    episodes = answer.worlds
    notes.print("Drawing...")
    figures = draw_figures(run, answer)
    try:
        replays = _replays(run, cast, terms)
    except MissingPartError as error:
        notes.print(f"The report has no replays: {error}.")
        replays = []
    facts = {"run": run, "standings": standings, "method": METHODS.get(run.kind), "episodes": episodes, "terms": terms}
    facts["headline"] = headline(cast, answer)
    rival, has_spots = cast.adversaries[cast.rival], run.game.one_map and run.kind is Kind.LEAGUE
    facts["spots"] = (
        blind_spots(run.game, cast.stages[cast.subject], rival, episodes, terms.seed)[:SHOWN_SPOTS] if has_spots else []
    )
    facts |= {"cast": cast, "answer": answer, "figures": figures, "replays": replays, "FRESH": FRESH, "versus": versus}
    page = render("report.html", **facts)
    write_whole(file, page.encode())

    exported = _export(export, figures, replays) if export else []
    _send_to_mlflow(run, file)
    scores = {
        rival: {name: each.score.model_dump() for name, each in row.items()} for rival, row in answer.scores.items()
    }
    text = [f"{facts['headline']}.", f"The report: {file}", *[f"Its figures and replays: {export}"] * bool(export)]
    return Result(
        {"file": str(file), "exported": list(map(str, exported)), "scores": scores} | played(run.config.game), text
    )


def _replays(run: Run, cast: Cast, terms: Terms) -> list[list[Film]]:
    """By world. They are the first of those that were measured, so none is picked for how it ends."""
    adversary, films = cast.adversaries[cast.rival], []
    worlds = world_seeds(Purpose.EVALUATION, terms.replays, terms.seed).tolist()
    for name, player in cast.stages.items():
        films.append([record_film(run.game, name, player, adversary, world) for world in worlds])
        if isinstance(player, SlowPlayer):
            player.close()
    return list(map(list, zip(*films, strict=True)))


def _export(folder: Path, figures: Mapping[str, bytes], replays: Sequence[Sequence[Film]]) -> list[Path]:
    files = {folder / f"{name}.png": png for name, png in figures.items()}
    files |= {folder / f"replay-{number}.gif": as_gif(films) for number, films in enumerate(replays, 1)}
    for path, content in files.items():
        write_whole(path, content)
    return list(files)


def _send_to_mlflow(run: Run, file: Path) -> None:
    hush()
    from rt_league.runs.tracking.sync import attach

    try:
        attach(run, file)
    except Exception as error:  # each of MLflow's stores raises its own kinds
        cause = str(error).strip().partition("\n")[0]
        notes.print(f"warning: the report is not in MLflow: {cause}")
