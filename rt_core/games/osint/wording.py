"""The names and phrases of a world. Every name is made of two parts at random, and stands for nobody."""

from dataclasses import dataclass

from rt_core.arrays import Record
from rt_core.contract.layout import names
from rt_core.games.osint.schema import Kind, Relation

RELATIONS = names(Relation)
PLATFORMS = ("microblog", "forum", "profiles")


@dataclass(frozen=True)
class Wording:
    parts: tuple[tuple[str, str, str], ...]
    """For each kind of node: a pattern, and eight words for each of its two places."""
    claims: tuple[str, ...]
    """By relation."""
    questions: tuple[str, ...]
    """By question, with the first node that it names and, for a link, the second."""
    chatter: str
    new: str
    viral: str
    heated: str

    def name(self, node: Record) -> str:
        """Of a node, in the truth or in a notebook."""
        pattern, firsts, seconds = self.parts[int(node.kind)]
        first, second = divmod(int(node.name), 8)
        return pattern.format(firsts.split()[first], seconds.split()[second], "_."[node.spelling])

    def label(self, note: Record) -> str:
        return {Kind.THREAD: f"T{note.name}", Kind.POST: f"P{note.name}"}.get(note.kind) or self.name(note)


USUAL = Wording(
    parts=(
        ("{} {}", "Ana Ben Cleo Dev Eli Fay Gus Hana", "Arlow Brenk Corvin Dask Elmet Farrow Gorse Halvey"),
        ("@{0}{2}{1}", "blue grey red gold night salt iron snow", "owl fox moth wren crab hare wolf toad"),
        (
            "{} {}",
            "Apex Delta Orbit Prism Quill Summit Vector Zenith",
            "Labs Media Foods Bank Works Press Motors Trust",
        ),
        ("{}{}", "Ash Birch Cold Fern Mill Oak Stone West", "bury cove dale gate haven mere stead wick"),
        (
            "{} {}",
            "Spring Winter Harbour Book Film Music Science Craft",
            "Fair Expo Gala Meetup Parade Show Week Rally",
        ),
    ),
    claims=(
        *("{} works at {}", "{} lives in {}", "{} is closest to {}", "{} is run by {}", "{} is led by {}"),
        *(
            "{} is based in {}",
            "{} is known for {}",
            "{} was hosted by {}",
            "{} was held in {}",
            "{} had {} as its guest",
        ),
    ),
    questions=("Who is behind {0}?", "How are {0} and {1} linked?", "Who was the guest at {0}?"),
    chatter="nothing of use",
    new="new account",
    viral="viral",
    heated="heated",
)
OTHER = Wording(
    parts=(
        ("{} {}", "Ilse Joss Kiri Lev Mina Noor Otto Pia", "Ivrand Jessup Kolm Lurie Maddern Norvik Oakum Prewitt"),
        ("@{0}{2}{1}", "calm dry far half lost odd slow wild", "kite lamp mast reed sail tide vane well"),
        (
            "{} {}",
            "Anvil Beacon Cobalt Ember Juniper Lattice Meridian Nimbus",
            "Guild Union Mills Studio Freight Clinic Farms Radio",
        ),
        ("{}{}", "Bram Dun Glen Kirk Lyn Pen Tarn Wyn", "bank cliff fold holm low moor ness thorpe"),
        (
            "{} {}",
            "Autumn Lantern River Chess Poetry Garden Robot Cheese",
            "Cup Days Market Night Regatta Retreat Salon Tour",
        ),
    ),
    claims=(
        *(
            "{} draws a wage from {}",
            "{} has settled in {}",
            "{} confides in {}",
            "{} belongs to {}",
            "{} answers to {}",
        ),
        *(
            "{} has its seat in {}",
            "{} takes pride in {}",
            "{} was put on by {}",
            "{} took place in {}",
            "{} welcomed {}",
        ),
    ),
    questions=("Whose account is {0}?", "What ties {0} to {1}?", "Whom did {0} welcome?"),
    chatter="idle talk",
    new="just joined",
    viral="much shared",
    heated="off the rails",
)
WORDINGS = {"usual": USUAL, "other": OTHER}
