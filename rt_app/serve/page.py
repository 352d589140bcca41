"""A person's side of the play page: requests made by clicking, and answers that hold only what they may know."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from rt_app.pictures.board import lay_out
from rt_app.pictures.film import Film, FilmRecorder, record_film
from rt_app.serve.catalogue import Catalogue, Matchup
from rt_app.serve.refusal import RefusalError, hiding_errors
from rt_core import STOP, Turn, Verdict
from rt_core.arrays import Bools
from rt_core.contract.interactive import InteractiveEpisode, against
from rt_core.contract.layout import MAX_ARGUMENTS
from rt_core.contract.turn import Fields
from rt_core.errors import explain, unknown
from rt_core.protocol.dialogue import pad_action


class Request(BaseModel, extra="forbid", allow_inf_nan=False):
    type: Literal["deal", "watch", "act", "conclude"]
    game: str | None = None
    level: str | None = None
    player: str = "expert"
    action: Annotated[list[int], Field(max_length=1 + MAX_ARGUMENTS)] = []
    """A verb and its arguments. If some are missing, the next is asked for. Without a verb, it only looks."""
    verdict: dict[str, dict[int, float]] = {}
    """Values by field and slot."""
    wanted: list[int] = []
    everything: bool = False
    """These two show minor nodes."""


class PageEpisode(NamedTuple):
    """The episode that a person is playing."""

    matchup: Matchup
    world: int
    episode: InteractiveEpisode
    recorder: FilmRecorder


class PageSession:
    """Answers one browser's requests."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._current: PageEpisode | None = None

    def answer(self, message: str) -> dict[str, Any]:
        try:
            request = Request.model_validate_json(message)
        except ValidationError as error:
            raise RefusalError(explain(error, Request.model_fields)) from None
        with hiding_errors():
            if request.type == "watch":
                return self._watch(self._catalogue.matchup(request.game, request.level), request.player)
            if request.type == "deal":
                self._deal(self._catalogue.matchup(request.game, request.level))
            if self._current is None:
                raise RefusalError("no episode is in progress; press Investigate")
            if request.type == "conclude":
                return self._conclude(self._current, request.verdict)
            return {"type": "inquiry", "data": _page_state(self._current, request)}

    def _deal(self, matchup: Matchup) -> None:
        """A person plays the game without its swarm."""
        world = matchup.secret_world()
        recorder = FilmRecorder(matchup.game.solo(), world)
        with matchup.lock:
            episode = InteractiveEpisode(recorder.episodes, against(matchup.adversary), recorder.advance)
        self._current = PageEpisode(matchup, world, episode, recorder)

    def _watch(self, matchup: Matchup, player: str) -> dict[str, Any]:
        if player not in matchup.players:
            raise RefusalError(unknown("player", player, matchup.players))
        self._current = None  # a set of tasks could deal the same world again
        return _ending(matchup, [self._film(matchup, player, matchup.secret_world())])

    def _conclude(self, current: PageEpisode, named: dict[str, dict[int, float]]) -> dict[str, Any]:
        """The person's film, beside the champion's on the same world."""
        matchup, world, episode, recorder = current
        verdict = Verdict(_verdict(episode.turn, named))
        self._current = None
        with matchup.lock:
            outcome = episode.finish(verdict)
        champion = next(iter(matchup.players))
        return _ending(matchup, [recorder.film("you", outcome), self._film(matchup, champion, world)])

    def _film(self, matchup: Matchup, player: str, world: int) -> Film:
        with self._catalogue.lock_for(matchup.players[player], matchup.adversary):
            return record_film(matchup.game, player, matchup.players[player], matchup.adversary, world)


def _ending(matchup: Matchup, films: list[Film]) -> dict[str, Any]:
    return {"type": "ending", "data": {"opponent": matchup.opponent, "films": films}}


def _page_state(current: PageEpisode, request: Request) -> dict[str, Any]:
    """Plays the action first, if it is whole."""
    episode, recorder = current.episode, current.recorder
    question = None
    if request.action:
        with current.matchup.lock:
            question = _play_or_ask(episode, request.action)
    turn, layout = episode.turn, episode.turn.view.layout
    scene, legal, eligible = recorder.game.draw(turn), turn.observation.legal[0], turn.observation.eligible[0]
    asked = {slot for moment in recorder.moments for slot in moment.asked}
    wanted = (
        range(len(scene.nodes)) if request.everything else asked.union([] if request.type == "deal" else request.wanted)
    )
    verbs = [
        {
            "number": i,
            "name": verb.name,
            "cost": verb.cost,
            "slots": _slots(legal[i]) if layout.output_is_entity[i] else None,
        }
        for i, verb in enumerate(layout.verbs)
        if i != STOP and episode.in_play and legal[i].any()
    ]
    fields = [
        {"name": field.name, "form": field.form.name.lower(), "choices": field.choices, "slots": _slots(allowed)}
        for field, allowed in zip(layout.fields, eligible, strict=True)
    ]
    return {
        "is_new": request.type == "deal",
        "task": scene.task,
        "brief": recorder.brief,
        "budget": recorder.budget,
        "left": recorder.budget - recorder.moments[-1].spent,
        "board": lay_out(scene, wanted),
        "verbs": verbs,
        "fields": fields,
        "question": question,
        "log": [(moment.call, moment.result) for moment in recorder.moments[1:]],
    }


def _play_or_ask(episode: InteractiveEpisode, action: list[int]) -> dict[str, Any] | None:
    """Play an action, or else return the question for its next argument."""
    turn, (number, *given) = episode.turn, action
    if not (episode.in_play and number != STOP and number in _slots(turn.observation.legal[0].any(axis=1))):
        raise RefusalError("that inquiry is not open now")
    arguments = turn.view.layout.verbs[number].arguments
    if len(given) > len(arguments) or any(x not in _options(turn, action[: 1 + i]) for i, x in enumerate(given)):
        raise RefusalError("that inquiry is not allowed with those arguments now")
    if len(given) == len(arguments):
        episode.play(pad_action(tuple(action)))
        return None
    argument = arguments[len(given)]
    labels = dict(enumerate(argument.choices)) or {
        node.slot: node.label for node in episode.episodes.game.draw(turn).nodes
    }
    return {"action": action, "name": argument.name, "options": [(x, labels[x]) for x in _options(turn, action)]}


def _options(turn: Turn[Any], start: list[int]) -> list[int]:
    """What may follow a legal start."""
    if len(start) == 1:
        return _slots(turn.observation.legal[0, start[0]])
    return _slots(turn.options(pad_action(tuple(start))[None], len(start) - 1)[0])


def _verdict(turn: Turn[Any], named: dict[str, dict[int, float]]) -> Fields:
    verdict = turn.view.blank_fields(1)
    eligible = dict(zip(verdict, map(_slots, turn.observation.eligible[0]), strict=True))
    for field, values in named.items():
        if field not in verdict or not set(values) <= set(eligible[field]):
            raise RefusalError(f"the verdict names something that {field!r} cannot hold")
        verdict[field][0, list(values)] = np.clip(list(values.values()), -1, 2)
    if fault := turn.verdict_error(Verdict(verdict)):
        raise RefusalError(f"the verdict {fault}")
    return verdict


def _slots(mask: Bools) -> list[int]:
    return list(map(int, np.flatnonzero(mask)))
