"""What is played: the game contract, the batched episode loop and the tool-call protocol."""

from rt_core.contract.call_forms import AnyValue, CallForm, ListOf
from rt_core.contract.episodes import IllegalActionError, Outcome, play
from rt_core.contract.explanation import Explanation, Grade, Item, Part
from rt_core.contract.game import Game, Scorecard, Settings
from rt_core.contract.layout import STOP, Argument, Field, Form, Layout, Seat, Side, Verb
from rt_core.contract.optional import Draft, Orchestrator, Response, Rung
from rt_core.contract.scene import Edge, Guide, Line, Node, Scene
from rt_core.contract.state import State
from rt_core.contract.text import Text
from rt_core.contract.tools import CallError, Effect, Tool
from rt_core.contract.turn import Player, Turn, Verdict, stops
from rt_core.contract.view import Movers, Observation, View
from rt_core.dice import draw, uniforms
from rt_core.errors import InputError, TrainingError
from rt_core.players.registry import load_player, make_game
from rt_core.players.scripts import Mixture
from rt_core.players.task_set import held_out_worlds
from rt_core.players.transcript import Transcript, transcribe
from rt_core.plugins import trust
from rt_core.protocol.dialogue import TextPlayer
from rt_core.protocol.messages import Message
from rt_core.seeds import Purpose, world_seeds

__all__ = [
    "STOP",
    "AnyValue",
    "Argument",
    "CallError",
    "CallForm",
    "Draft",
    "Edge",
    "Effect",
    "Explanation",
    "Field",
    "Form",
    "Game",
    "Grade",
    "Guide",
    "IllegalActionError",
    "InputError",
    "Item",
    "Layout",
    "Line",
    "ListOf",
    "Message",
    "Mixture",
    "Movers",
    "Node",
    "Observation",
    "Orchestrator",
    "Outcome",
    "Part",
    "Player",
    "Purpose",
    "Response",
    "Rung",
    "Scene",
    "Scorecard",
    "Seat",
    "Settings",
    "Side",
    "State",
    "Text",
    "TextPlayer",
    "Tool",
    "TrainingError",
    "Transcript",
    "Turn",
    "Verb",
    "Verdict",
    "View",
    "draw",
    "held_out_worlds",
    "load_player",
    "make_game",
    "play",
    "stops",
    "transcribe",
    "trust",
    "uniforms",
    "world_seeds",
]
