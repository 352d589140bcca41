"""`rt play`: transcripts, as text and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean
from textwrap import indent
from typing import Any

from rt_app.human import TerminalInput
from rt_app.output import Result, played
from rt_app.setting import Setting
from rt_core import Side, TextPlayer, Transcript, held_out_worlds, transcribe

HUMAN = "human"


def play(setting: Setting, player: str, against: str, episodes: int, seed: int) -> Result:
    """The episodes are the first of those that `rt eval` plays with the same seed."""
    game = setting.config.game.build()
    text = game.texts[Side.INVESTIGATOR]
    adversary = setting.load(against, game, Side.ADVERSARY)
    loaded = None if player == HUMAN else setting.load(player, game)
    transcripts = [
        transcribe(game, loaded or TextPlayer(text, TerminalInput(text)), adversary, world)
        for world in held_out_worlds(adversary, episodes, seed).tolist()
    ]
    data = {
        **played(setting.config.game),
        "turns": _calls(transcripts, Side.INVESTIGATOR),
        "concealments": _calls(transcripts, Side.ADVERSARY),
        "messages": [
            {"episode": number, **asdict(message)}
            for number, transcript in enumerate(transcripts)
            for message in transcript.messages
        ],
        "score": fmean(transcript.score for transcript in transcripts),
    }
    return Result(data, [_narrate(transcript, with_inquiry=player != HUMAN) for transcript in transcripts])


def _calls(transcripts: Sequence[Transcript], side: Side) -> list[dict[str, Any]]:
    return [
        {"episode": number, "seat": exchange.seat, "call": exchange.call.body(), "result": exchange.result}
        for number, transcript in enumerate(transcripts)
        for exchange in transcript.exchanges
        if exchange.side is side
    ]


def _narrate(transcript: Transcript, with_inquiry: bool) -> str:
    """The inquiry, unless the reader has just played it, and then the truth."""
    inquiry = _inquiry(transcript) if with_inquiry else []
    concealment = ["", "What the adversary did:", *(_moves(transcript, Side.ADVERSARY) or ["Nothing."])]
    metrics = ", ".join(f"{name} {value:.3g}" for name, value in transcript.metrics.items())
    return "\n".join([*inquiry, *concealment, "", transcript.truth, "", f"Score: {transcript.score:.3f} ({metrics})"])


def _inquiry(transcript: Transcript) -> list[str]:
    if transcript.messages:
        return [indent(said.content, "> " if said.role == "assistant" else "  ") for said in transcript.messages]
    return [transcript.brief, "", *_moves(transcript, Side.INVESTIGATOR)]


def _moves(transcript: Transcript, side: Side) -> list[str]:
    names_seats = side is Side.INVESTIGATOR and any(exchange.seat for exchange in transcript.exchanges)
    moves = []
    for exchange in transcript.exchanges:
        if exchange.side is side:
            seat = f"seat {exchange.seat} " if names_seats else ""
            moves.append(f"{seat}> {exchange.call.spoken()}\n{indent(exchange.result, '  ')}".rstrip())
    return moves
