"""A person's side of the play page: requests made by clicking, and answers that hold only what they may know."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from rt_app.pictures.board import lay_out
from rt_app.pictures.film import Camera, Film, shoot
from rt_app.serve.hall import Hall, Table
from rt_app.serve.refusal import RefusalError, discreetly
from rt_app.serve.sitting import Sitting
from rt_core import STOP, Turn, Verdict
from rt_core.arrays import Bools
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


class Desk:
    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._case: tuple[Sitting, Camera, int] | None = None

    def answer(self, message: str) -> dict[str, Any]:
        try:
            request = Request.model_validate_json(message)
        except ValidationError as error:
            raise RefusalError(explain(error, Request.model_fields)) from None
        with discreetly():
            if request.type == "watch":
                return self._watch(self._hall.table(request.game, request.level), request.player)
            if request.type == "deal":
                self._deal(self._hall.table(request.game, request.level))
            if self._case is None:
                raise RefusalError("no episode is in progress; press Investigate")
            if request.type == "conclude":
                return self._conclude(*self._case, request.verdict)
            return {"type": "inquiry", "data": _view(*self._case[:2], request)}

    def _deal(self, table: Table) -> None:
        """A person is no swarm."""
        table, world = table._replace(game=table.game.solo()), table.secret_world()
        camera = Camera(table.game, world)
        self._case = Sitting(table, camera.episodes, camera.advance), camera, world

    def _watch(self, table: Table, player: str) -> dict[str, Any]:
        if player not in table.players:
            raise RefusalError(unknown("player", player, table.players))
        self._case = None  # a set of tasks could deal the same world again
        return _ending(table, [self._film(table, player, table.secret_world())])

    def _conclude(
        self, sitting: Sitting, camera: Camera, world: int, named: dict[str, dict[int, float]]
    ) -> dict[str, Any]:
        verdict, self._case = _verdict(sitting.turn, named), None
        own, table = (
            camera.film("you", sitting.conclude(verdict)),
            self._hall.table(camera.game.name, sitting.table.level),
        )
        return _ending(table, [own, self._film(table, next(iter(table.players)), world)])

    def _film(self, table: Table, player: str, world: int) -> Film:
        with self._hall.lock_for(table.players[player], table.adversary):
            return shoot(table.game, player, table.players[player], table.adversary, world)


def _ending(table: Table, films: list[Film]) -> dict[str, Any]:
    return {"type": "ending", "data": {"opponent": table.opponent, "films": films}}


def _view(sitting: Sitting, camera: Camera, request: Request) -> dict[str, Any]:
    """Plays the action first, if it is whole."""
    question = _extend(sitting, request.action) if request.action else None
    turn, layout = sitting.turn, sitting.turn.view.layout
    scene, legal, eligible = camera.game.draw(turn), turn.observation.legal[0], turn.observation.eligible[0]
    asked = {slot for shot in camera.shots for slot in shot.asked}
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
        if i != STOP and sitting.inquiring and legal[i].any()
    ]
    fields = [
        {"name": field.name, "form": field.form.name.lower(), "choices": field.choices, "slots": _slots(allowed)}
        for field, allowed in zip(layout.fields, eligible, strict=True)
    ]
    return {
        "is_new": request.type == "deal",
        "task": scene.task,
        "brief": camera.brief,
        "budget": camera.budget,
        "left": camera.budget - camera.shots[-1].spent,
        "board": lay_out(scene, wanted),
        "verbs": verbs,
        "fields": fields,
        "question": question,
        "log": [(shot.call, shot.result) for shot in camera.shots[1:]],
    }


def _extend(sitting: Sitting, action: list[int]) -> dict[str, Any] | None:
    """Play an action, or else return the question for its next argument."""
    turn, (number, *given) = sitting.turn, action
    if not (sitting.inquiring and number != STOP and number in _slots(turn.observation.legal[0].any(axis=1))):
        raise RefusalError("that inquiry is not open now")
    arguments = turn.view.layout.verbs[number].arguments
    if len(given) > len(arguments) or any(x not in _options(turn, action[: 1 + i]) for i, x in enumerate(given)):
        raise RefusalError("that inquiry is not allowed with those arguments now")
    if len(given) == len(arguments):
        sitting.play(pad_action(tuple(action)))
        return None
    argument = arguments[len(given)]
    labels = dict(enumerate(argument.choices)) or {
        node.slot: node.label for node in sitting.table.game.draw(turn).nodes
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
