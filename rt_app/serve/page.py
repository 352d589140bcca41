"""The games that people play on the page. A game outlives its websocket, so that a reload does not end it."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from threading import Lock
from typing import Annotated, Any, Literal, TypeAlias

from cachetools import TTLCache
from pydantic import BaseModel, Field, ValidationError

from rt_app.pictures.film import Film, FilmRecorder, record_film
from rt_app.serve.catalogue import Catalogue, Matchup
from rt_app.serve.guard import Limits
from rt_app.serve.page_moves import play_or_ask, read_verdict
from rt_app.serve.page_view import page_view
from rt_app.serve.refusal import RefusalError, hiding_errors
from rt_core.contract.interactive import InteractiveEpisode, against
from rt_core.contract.layout import MAX_ARGUMENTS
from rt_core.errors import explain, unknown

Answer: TypeAlias = dict[str, Any]

GAMES_PER_CLIENT = 4
"""Room for those whose pages were closed, until they expire."""
EXPIRED: Answer = {"type": "expired", "data": {}}


class Request(BaseModel, extra="forbid", allow_inf_nan=False):
    type: Literal["deal", "watch", "act", "conclude", "stay"]
    """`stay` says that the person is still there, and has no answer while their game is."""
    token: str = ""
    """Of the game in progress. `deal` and `watch` end it."""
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


@dataclass(frozen=True)
class PageGame:
    matchup: Matchup
    world: int
    episode: InteractiveEpisode
    recorder: FilmRecorder
    token: str = field(default_factory=secrets.token_urlsafe)
    lock: Lock = field(default_factory=Lock)
    """A copied tab has the same token."""


class PageGames:
    """Answers every browser's requests. A game is kept for as long as an idle websocket would be."""

    def __init__(self, catalogue: Catalogue, limits: Limits) -> None:
        self._catalogue = catalogue
        self._games: TTLCache[str, PageGame] = TTLCache(GAMES_PER_CLIENT * limits.clients, limits.idle)
        self._lock = Lock()

    def answer(self, message: str) -> Iterator[Answer]:
        try:
            request = Request.model_validate_json(message)
        except ValidationError as error:
            raise RefusalError(explain(error, Request.model_fields)) from None
        with hiding_errors():
            if request.type == "deal":
                yield self._deal(request)
            elif request.type == "watch":
                yield self._watch(request)
            elif (game := self._renew(request.token)) is None:
                yield EXPIRED
            elif request.type == "act":
                yield self._act(game, request)
            elif request.type == "conclude":
                yield from self._conclude(game, request)

    def _deal(self, request: Request) -> Answer:
        """A person plays the game without its swarm."""
        matchup = self._catalogue.matchup(request.game, request.level)
        world = matchup.secret_world()
        recorder = FilmRecorder(matchup.game.solo(), world)
        with matchup.lock:
            episode = InteractiveEpisode(recorder.episodes, against(matchup.adversary), recorder.advance)
        game = PageGame(matchup, world, episode, recorder)
        self._end(request.token)
        with self._lock:
            self._games[game.token] = game
        return self._act(game, Request(type="act", everything=request.everything))

    def _watch(self, request: Request) -> Answer:
        matchup = self._catalogue.matchup(request.game, request.level)
        if request.player not in matchup.players:
            raise RefusalError(unknown("player", request.player, matchup.players))
        film = self._film(matchup, request.player, matchup.secret_world())
        self._end(request.token)  # a set of tasks could have dealt the same world again
        return _ending(matchup, [film], is_own=False)

    def _act(self, game: PageGame, request: Request) -> Answer:
        with game.lock:
            question = None
            if request.action:
                with game.matchup.lock:
                    question = play_or_ask(game.episode, request.action)
            view = page_view(game.episode, game.recorder, request.wanted, request.everything)
        view |= {"token": game.token, "question": question and question._asdict()}
        return {"type": "inquiry", "data": _about(game.matchup) | view}

    def _conclude(self, game: PageGame, request: Request) -> Iterator[Answer]:
        """The person's film at once, and then beside it that of a rival, who may take minutes over the same world."""
        matchup, rival = game.matchup, next(iter(game.matchup.players))
        with game.lock, matchup.lock:
            verdict = read_verdict(game.episode.turn, request.verdict)
            outcome = game.episode.finish(verdict) if self._end(game.token) else None
        if outcome is None:
            yield EXPIRED
            return
        own = game.recorder.film("you", outcome)
        yield _ending(matchup, [own], is_own=True, awaited=self._catalogue.title(rival))
        yield _ending(matchup, [own, self._film(matchup, rival, game.world)], is_own=True)

    def _film(self, matchup: Matchup, name: str, world: int) -> Film:
        player = matchup.players[name]
        with self._catalogue.lock_for(player, matchup.adversary):
            return record_film(matchup.game, self._catalogue.title(name), player, matchup.adversary, world)

    def _renew(self, token: str) -> PageGame | None:
        with self._lock:
            if game := self._games.get(token):
                self._games[token] = game
            return game

    def _end(self, token: str) -> PageGame | None:
        with self._lock:
            return self._games.pop(token, None)


def _about(matchup: Matchup) -> dict[str, str]:
    return {"game": matchup.name, "level": matchup.level, "opponent": matchup.opponent_title}


def _ending(matchup: Matchup, films: list[Film], is_own: bool, awaited: str = "") -> Answer:
    return {"type": "ending", "data": _about(matchup) | {"films": films, "is_own": is_own, "awaited": awaited}}
