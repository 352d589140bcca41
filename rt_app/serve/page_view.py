"""What the play page is told of a game in progress. All of it comes from the investigator's turns."""

from collections.abc import Collection, Sequence
from typing import Any

from rt_app.pictures.board import lay_out
from rt_app.pictures.film import FilmRecorder, Moment
from rt_app.pictures.placement import shown
from rt_app.pictures.wording import help_of
from rt_app.serve.page_moves import slots_in
from rt_core import STOP, Side
from rt_core.contract.interactive import InteractiveEpisode


def page_view(
    episode: InteractiveEpisode, recorder: FilmRecorder, wanted: Collection[int], everything: bool
) -> dict[str, Any]:
    """Minor nodes are left out, unless they are `wanted`, were asked about, or came of the last inquiry."""
    scene, found = recorder.game.draw(episode.turn), _found(recorder.moments)
    kept = {*wanted, *found, *(slot for moment in recorder.moments for slot in moment.asked)}
    return {
        "task": scene.task or recorder.game.texts[Side.INVESTIGATOR].brief(episode.turn.known, 0),
        "brief": recorder.brief,
        "guide": recorder.game.guide._asdict(),
        "budget": recorder.budget,
        "left": recorder.budget - recorder.moments[-1].spent,
        "board": lay_out(scene, range(len(scene.nodes)) if everything else kept),
        "found": found,
        "minor": len(scene.nodes) - len(shown(scene, kept)),
        "everything": everything,
        "verbs": _verbs(episode),
        "fields": _fields(episode),
        "log": [{"inquiry": moment.inquiry, "result": moment.result} for moment in recorder.moments[1:]],
    }


def _found(moments: Sequence[Moment]) -> list[int]:
    """The nodes that the last inquiry brought to light, and then those that it told more of."""
    if len(moments) < 2:
        return []
    before, after = ({node.slot: node.detail for node in moment.scene.nodes} for moment in moments[-2:])
    return sorted((slot for slot, detail in after.items() if before.get(slot) != detail), key=before.__contains__)


def _verbs(episode: InteractiveEpisode) -> list[dict[str, Any]]:
    """Each with the slots that it may be played on. One that takes no entity has None."""
    game, layout, legal = episode.episodes.game, episode.turn.view.layout, episode.turn.observation.legal[0]
    helps = {tool.tool: help_of(tool) for tool in game.texts[Side.INVESTIGATOR].tools} | dict(game.guide.verbs)
    return [
        {
            "number": number,
            "name": verb.name,
            "cost": verb.cost,
            "help": helps.get(verb.name, ""),
            "is_open": bool(episode.in_play and legal[number].any()),
            "slots": slots_in(legal[number]) if layout.output_is_entity[number] else None,
        }
        for number, verb in enumerate(layout.verbs)
        if number != STOP
    ]


def _fields(episode: InteractiveEpisode) -> list[dict[str, Any]]:
    guide, turn = episode.episodes.game.guide, episode.turn
    return [
        {
            "name": field.name,
            "form": field.form.name.lower(),
            "help": guide.fields.get(field.name, ""),
            "is_optional": field.name in guide.optional,
            "choices": field.choices,
            "slots": slots_in(eligible),
        }
        for field, eligible in zip(turn.view.layout.fields, turn.observation.eligible[0], strict=True)
    ]
