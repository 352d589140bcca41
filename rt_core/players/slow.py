"""Players that take seconds for a move, as a language model does."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from rt_core.arrays import Seeds
from rt_core.contract.episodes import Outcome
from rt_core.contract.game import AnyGame
from rt_core.contract.turn import Player
from rt_core.protocol.messages import Message

EPISODES = 200
"""What a command plays by default with such a player."""


class SlowPlayer(Player, ABC):
    """In a batch, every episode waits for the slowest at each move. So this player can run the episodes itself."""

    rivals: Sequence[str] = ()
    """The adversaries that it was trained against, as `load_player` names them."""
    surrogates: Sequence[str] = ()
    """Quick investigators whose weak points it may share, such as the champion of the league that it met."""

    @abstractmethod
    def investigate(
        self, game: AnyGame, adversary: Player, seeds: Seeds, on_episode: Callable[[int], None]
    ) -> list[Outcome]:
        """An outcome for each seed. `on_episode` is told how many have ended."""

    @abstractmethod
    def messages(self, row: int) -> Sequence[Message]:
        """What its first seat heard and said, in an episode of the last batch that it played move by move."""

    @abstractmethod
    def close(self) -> None:
        """Let go of its model or servers, until it plays again."""
