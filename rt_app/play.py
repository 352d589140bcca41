"""`rt play`."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean
from textwrap import indent
from typing import Any

from rt_app.human import Prompt
from rt_app.output import Result
from rt_app.setting import Setting
from rt_core import Message, Side, TextPlayer, Transcript, transcribe
from rt_core.players.slow import SlowPlayer
from rt_core.players.task_set import held_out_worlds
from rt_core.protocol.transcript import Exchange

HUMAN = "human"


def play(setting: Setting, player: str, against: str, episodes: int, seed: int) -> Result:
    """The episodes are the first of those that `rt eval` plays with the same seed."""
    game = setting.config.game.build()
    adversary, text = setting.load(against, game, Side.ADVERSARY), game.texts[Side.INVESTIGATOR]
    loaded, transcripts, talks = None if player == HUMAN else setting.load(player, game), [], []
    for world in held_out_worlds(adversary, episodes, seed):
        investigator = loaded or TextPlayer(text, Prompt(text))
        transcripts.append(transcribe(game, investigator, adversary, int(world)))
        talks.append(loaded.messages(0) if isinstance(loaded, SlowPlayer) else [])

    def calls(side: Side) -> list[dict[str, Any]]:
        return [
            {"episode": number, "seat": turn.seat, "call": turn.call.body(), "result": turn.result}
            for number, transcript in enumerate(transcripts)
            for turn in transcript.exchanges
            if turn.side is side
        ]

    data = {
        "turns": calls(Side.INVESTIGATOR),
        "concealments": calls(Side.ADVERSARY),
        "messages": [{"episode": number, **asdict(each)} for number, talk in enumerate(talks) for each in talk],
        "score": fmean(transcript.score for transcript in transcripts),
    }
    return Result(data, [_narrate(*each, seen=player == HUMAN) for each in zip(transcripts, talks, strict=True)])


def _narrate(transcript: Transcript, talk: Sequence[Message], seen: bool) -> str:
    """The inquiry, unless the reader has just played it, and then the truth."""
    seated = any(turn.seat for turn in transcript.exchanges)
    turns = {side: [_turn(turn, seated) for turn in transcript.exchanges if turn.side is side] for side in Side}
    inquiry = [] if seen else [transcript.brief, "", *turns[Side.INVESTIGATOR]]
    if talk:  # a language model's own words, invalid calls included
        inquiry = [indent(each.content, "> " if each.role == "assistant" else "  ") for each in talk]
    metrics = ", ".join(f"{name} {value:.3g}" for name, value in transcript.metrics.items())
    concealment = ["", "What the adversary did:", *(turns[Side.ADVERSARY] or ["Nothing."])]
    return "\n".join([*inquiry, *concealment, "", transcript.truth, "", f"Score: {transcript.score:.3f} ({metrics})"])


def _turn(turn: Exchange, seated: bool) -> str:
    seat = f"seat {turn.seat} " if seated and turn.side is Side.INVESTIGATOR else ""
    return f"{seat}> {turn.call.spoken()}\n{indent(turn.result, '  ')}".rstrip()
