"""The words of a case. The `unseen` level uses a set that training never does, and a written case has its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rt_core.arrays import NONE, Record, Records
from rt_core.games.mystery.state import Aspect

VERIFY = "verify"
"""The action that checks hearsay."""


class Call(NamedTuple):
    action: str
    arguments: Mapping[str, str]


@dataclass(frozen=True)
class Wording:
    crimes: Sequence[str]
    suspects: Sequence[str]
    calls: Sequence[Call]  # by a lead's name
    charges: Sequence[Sequence[str]] = ()  # by `Aspect`
    clearings: Sequence[Sequence[str]] = ()
    marks: Sequence[str] = ("", "disturbed", "anonymous tip")  # by `Mark`
    promises: Sequence[str] = ("faint", "fair", "strong")  # by `Promise`
    # A written case's own sentences.
    portraits: Sequence[str] = ()  # by a suspect's name
    scenes: Sequence[str] = ()  # by a lead's name
    prose: Sequence[str] = ()

    def claim(self, suspects: Records, piece: Record, code: int) -> str:
        """A piece, from the truth or the notebook alike. Its code picks the detail, so a lie reads like the truth."""
        if piece.about == NONE:
            return f"E{code}: {self.prose[piece.prose]}"
        claim = f"{self.suspects[suspects[piece.about].name]} had {'no ' * int(piece.clears)}"
        claim += Aspect(piece.aspect).name.lower()
        if self.prose:
            return f"E{code}: {claim}. {self.prose[piece.prose]}"
        details = (self.clearings if piece.clears else self.charges)[piece.aspect]
        return f"E{code}: {claim}: {details[code % len(details)]}."

    def hint(self, suspects: Records, lead: Record) -> str:
        hint = f"{self.promises[lead.promise]} lead"
        if lead.about != NONE:
            hint += f", may {'clear' if lead.clears else 'implicate'} {self.suspects[suspects[lead.about].name]}"
        return hint + (f" [{self.marks[lead.mark]}]" if lead.mark else "")


_words = str.split


def _calls(*kinds: tuple[str, str, str]) -> list[Call]:
    return [Call(action, {key: each}) for action, key, targets in kinds for each in _words(targets)]


def _details(*aspects: str) -> list[list[str]]:
    return [each.split("; ") for each in aspects]


WORDINGS = {
    "usual": Wording(
        crimes=(
            "The owner of the manor has been poisoned.",
            "The family diamonds have been stolen.",
            "The old mill has been set on fire.",
            "The late judge's will has been forged.",
        ),
        suspects=_words("Adams Baker Clark Davis Evans Foster Grant Hughes Jones King Lewis Moore"),
        calls=_calls(
            (
                "search",
                "place",
                "attic barn bedroom bridge cellar chapel garden hall kitchen library "
                "office orchard pantry pond porch shed stable study tower yard",
            ),
            (
                "question",
                "witness",
                "banker butcher butler clerk cook doctor driver farmer gardener guard "
                "lawyer maid mayor nurse painter porter priest sailor tailor teacher",
            ),
            (
                "examine",
                "object",
                "boots bottle candle clock coat diary glove key knife ladder "
                "lamp ledger letter map receipt ring rope ticket trunk watch",
            ),
        ),
        charges=_details(
            "owned the tools; had a key; knew how it is done",
            "was deep in debt; stood to inherit; bore an old grudge",
            "was seen nearby; was alone that hour; came back early",
        ),
        clearings=_details(
            "had a broken arm; never had a key; lacked the skill",
            "loses by it; had just been paid; was a loyal friend",
            "was in town all night; was ill in bed; was never left alone",
        ),
    ),
    "other": Wording(
        crimes=(
            "The ship's engine was wrecked in the night.",
            "The purser's safe was emptied at sea.",
            "A passenger was pushed overboard.",
            "The cargo papers were falsified.",
        ),
        suspects=_words("Novak Okafor Petrov Quinn Rossi Silva Tanaka Umar Varga Weber Young Zhang"),
        calls=_calls(
            (
                "visit",
                "area",
                "bar bow brig bunker cabin deck dock galley gangway hold "
                "infirmary laundry lifeboat lounge mast mess saloon stern storeroom wheelhouse",
            ),
            (
                "interview",
                "person",
                "barber bosun cadet captain carpenter chaplain chef dancer engineer lookout "
                "mate medic navigator pianist pilot purser singer steward stoker waiter",
            ),
            (
                "inspect",
                "item",
                "anchor badge barrel cable camera chart compass crate flare jacket "
                "locker logbook manifest menu passport radio suitcase telegram uniform wrench",
            ),
        ),
        charges=_details(
            "carried the right equipment; held a pass; was trained for it",
            "was being blackmailed; was promised a reward; had sworn revenge",
            "was on watch there; slipped out of dinner; has no one to vouch for them",
        ),
        clearings=_details(
            "is too frail; held no pass; was never trained for it",
            "is ruined by it; had nothing to gain; had made peace",
            "was locked in; was on stage throughout; boarded afterwards",
        ),
        marks=("", "tampered with", "unsigned note"),
        promises=("slim", "decent", "hot"),
    ),
}
