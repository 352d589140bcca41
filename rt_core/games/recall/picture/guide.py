"""The rules, for a person who has read nothing else."""

from rt_core.contract.scene import Guide, Line
from rt_core.games.recall.score import PENALTY

GUIDE = Guide(
    about="A batch of food, called a lot, is contaminated, and an adversary may have tampered with the shipping "
    "records. Find where the bad stock is now.",
    scoring="The score is how well your quarantine matches the contaminated units: their F1, which is 1 if you hold "
    f"all of them and nothing else. Wrong notices take up to {PENALTY:.0%} of that, a wrong source {PENALTY / 2:.0%}, "
    f"a wrong tactic {PENALTY / 2:.0%}, and spending the whole budget {PENALTY:.0%}.",
    verbs={
        "inspect_node": "Count a site's stock, and learn what was really done there, whatever the records say.",
        "trace_lot": "Follow a lot through the shipping records, to every site that they say received it.",
        "test_lot": "Measure what share of one stock is contaminated.",
    },
    fields={
        "quarantine": "The stocks to hold back, and how much of each.",
        "notify": "The sites that hold contaminated stock.",
        "source": "The site at which the contamination began.",
        "tactic": "Any one that the adversary used: relabel a lot, mix it into another, delete a record, "
        "forge a decoy record, or none.",
    },
    labels="A box is a site. Each row in it is a stock: lot · units on hand · share found contaminated, if tested.",
    done="inspected or traced",
    marked="sign of tampering, or an honest slip",
    lines={Line.FAINT: "route", Line.FIRM: "stock moved, on the record", Line.DOUBTED: "record missing or forged"},
)
