"""`rt play`."""

from statistics import fmean
from textwrap import indent
from typing import Any

from rt_app.human import Prompt
from rt_app.output import Result
from rt_core import Purpose, Side, TextPlayer, Transcript, load_player, transcribe, world_seeds
from rt_core.transcript import Exchange
from rt_league.config import Config

HUMAN = "human"


def play(config: Config, player: str, against: str, episodes: int, seed: int) -> Result:
    """The episodes are the first of those that `rt eval` plays with the same seed."""
    game = config.game.build()
    adversary, text = load_player(against, game, Side.ADVERSARY), game.texts[Side.INVESTIGATOR]
    transcripts = []
    for world in world_seeds(Purpose.EVALUATION, episodes, seed):
        investigator = TextPlayer(text, Prompt(text)) if player == HUMAN else load_player(player, game)
        transcripts.append(transcribe(game, investigator, adversary, int(world)))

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
        "score": fmean(transcript.score for transcript in transcripts),
    }
    return Result(data, [_narrate(transcript, seen=player == HUMAN) for transcript in transcripts])


def _narrate(transcript: Transcript, seen: bool) -> str:
    """The inquiry, unless the reader has just played it, and then the truth."""
    turns = {side: [_turn(turn) for turn in transcript.exchanges if turn.side is side] for side in Side}
    inquiry = [] if seen else [transcript.brief, "", *turns[Side.INVESTIGATOR]]
    metrics = ", ".join(f"{name} {value:.3g}" for name, value in transcript.metrics.items())
    concealment = ["", "What the adversary did:", *(turns[Side.ADVERSARY] or ["Nothing."])]
    return "\n".join([*inquiry, *concealment, "", transcript.truth, "", f"Score: {transcript.score:.3f} ({metrics})"])


def _turn(turn: Exchange) -> str:
    arguments = ", ".join(f"{name}={value!r}" for name, value in turn.call.body()["arguments"].items())
    return f"> {turn.call.tool}({arguments})\n{indent(turn.result, '  ')}".rstrip()
