"""`rt serve`: the routes, and the server that carries them."""

import socket
from contextlib import suppress
from functools import partial

import uvicorn
from fastapi import FastAPI, Request, WebSocket, WebSocketDisconnect
from fastapi.concurrency import iterate_in_threadpool
from fastapi.responses import HTMLResponse, JSONResponse
from openenv.core.env_server import ConcurrencyConfig, HTTPEnvServer
from pydantic_core import to_json

from rt_app.output import Result, notes
from rt_app.pages import render
from rt_app.pictures.film import record_film
from rt_app.serve.catalogue import Catalogue, Matchup
from rt_app.serve.environment import Call, GameEnvironment, Progress, Reply
from rt_app.serve.guard import MAX_READ, Guard, Limits
from rt_app.serve.page import PageGames
from rt_app.serve.refusal import RefusalError, error_message
from rt_core import InputError, Side, load_player
from rt_core.players.registry import game_type
from rt_core.players.scripts import benchmark_script

STANDARD = "1.0.0"
"""Of OpenEnv's HTTP API, which its validator reads from the OpenAPI document."""
ROUTES = ("/ws", "/reset", "/step", "/state", "/schema", "/metadata", "/health", "/mcp", "/openapi.json")
"""Those of that standard. OpenEnv's server adds others, for lists of tasks, which a game does not have."""


def serve(catalogue: Catalogue, host: str, port: int, limits: Limits, as_json: bool) -> None:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio sets it only on sockets of its own making
    matchup = catalogue.matchup()
    notes.print(f"Starting {matchup.game.name} at {matchup.level}, against {matchup.opponent}...")
    _compile(matchup)
    app = application(catalogue, limits)
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    Result({"url": url}, [f"Play at {url}, or give that address to OpenEnv's client. Ctrl-C stops it."]).show(as_json)
    # A client that waits for its model may miss a ping. The idle limit clears those that are gone.
    config = uvicorn.Config(app, log_level="warning", ws_max_size=MAX_READ, ws_ping_timeout=None)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _compile(matchup: Matchup) -> None:
    """Play one episode, so that no client waits for the game's kernels."""
    adversary = load_player("random", matchup.game, Side.ADVERSARY)
    record_film(matchup.game, "", matchup.players[benchmark_script(matchup.game)], adversary, 0)


def application(catalogue: Catalogue, limits: Limits) -> Guard:
    # FastAPI's own documentation pages would load their scripts from elsewhere.
    app = FastAPI(title=f"RecallTrace: {catalogue.own.name}", version=STANDARD, docs_url=None, redoc_url=None)
    sessions = ConcurrencyConfig(max_concurrent_envs=limits.clients, session_timeout=2 * limits.idle)
    server = HTTPEnvServer(
        partial(GameEnvironment, catalogue), Call, Reply, None, sessions, catalogue.own.name, Progress
    )
    server.register_routes(app)
    app.router.routes[:] = [route for route in app.routes if getattr(route, "path", None) in ROUTES]
    page, games = render("play.html", menu=_page_menu(catalogue), idle=limits.idle), PageGames(catalogue, limits)

    @app.exception_handler(RefusalError)
    def refuse(request: Request, error: RefusalError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400)

    @app.get("/", include_in_schema=False)
    def home() -> HTMLResponse:
        return HTMLResponse(page)

    @app.websocket("/play")
    async def play(websocket: WebSocket) -> None:
        await websocket.accept()
        with suppress(WebSocketDisconnect):
            async for message in websocket.iter_text():
                try:
                    async for answer in iterate_in_threadpool(games.answer(message)):
                        await websocket.send_text(to_json(answer).decode())
                except RefusalError as error:
                    await websocket.send_json(error_message(str(error), "EXECUTION_ERROR"))

    return Guard(app, limits)


def _page_menu(catalogue: Catalogue) -> dict[str, dict[str, object]]:
    return {
        name: {
            "levels": entry.levels,
            "first": catalogue.first_level(name),
            "ladder": game_type(name).ladder,
            "players": [(player, catalogue.title(player)) for player in entry.players],
            "guide": game_type(name).guide._asdict(),
        }
        for name, entry in catalogue.menu().items()
    }
