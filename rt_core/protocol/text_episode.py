"""One episode in text, a message at a time."""

from rt_core.contract.episodes import Episodes, Outcome
from rt_core.contract.interactive import InteractiveEpisode, against
from rt_core.contract.layout import STOP
from rt_core.contract.turn import Player, Verdict
from rt_core.protocol.dialogue import MAX_TURNS, Dialogue, pad_action


class TextEpisode:
    """The caller speaks for every investigator, each in a dialogue of its own. `episodes` is a batch of one.

    A seat that has used `max_turns` stops, and the verdict is what the first seat has drafted.
    """

    dialogue: Dialogue
    """That of the seat to speak. Its last message awaits an answer, until there is an `outcome`."""

    def __init__(self, episodes: Episodes, adversary: Player, max_turns: int = MAX_TURNS) -> None:
        self.episodes = episodes
        self.outcome: Outcome | None = None
        self._episode = InteractiveEpisode(episodes, against(adversary))
        self._max_turns = max_turns
        self._dialogues: dict[int, Dialogue] = {}
        self._find_speaker()

    @property
    def seat(self) -> int:
        return self._episode.turn.movers.seat

    @property
    def budget_left(self) -> int:
        return int(self._episode.turn.movers.left[0])

    def send(self, message: str) -> bool:
        """Answer for the seat to speak. Return whether its call was accepted."""
        dialogue, episode = self.dialogue, self._episode
        action = dialogue.receive(episode.turn, message, may_act=episode.in_play)
        if action is not None and episode.in_play:
            episode.play(pad_action(action))
        self._find_speaker()
        return dialogue.error is None

    def _find_speaker(self) -> None:
        """Go on to the next seat that may still speak, or else to the end."""
        episode = self._episode
        while True:
            text = self.episodes.game.text_for(episode.turn)
            self.dialogue = self._dialogues.setdefault(self.seat, Dialogue(text))
            self.dialogue.catch_up(episode.turn)
            if self.dialogue.is_open(self._max_turns):
                return
            if not episode.in_play:
                self.outcome = episode.finish(Verdict(self.dialogue.verdict(episode.turn)))
                return
            episode.play(pad_action((STOP,)))
