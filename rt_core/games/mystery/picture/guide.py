"""The rules, for a person who has read nothing else."""

from rt_core.contract.scene import Guide, Line
from rt_core.games.mystery.score import CREDIT, HASTE, Metric

GUIDE = Guide(
    about="Only one suspect had the means, the motive and the opportunity. "
    "Follow leads to the evidence, some of which an adversary may have buried or forged.",
    scoring=f"Solving the case earns {CREDIT[Metric.SOLVED]}: you name the culprit, and have found all the evidence "
    f"that is needed. Citing that evidence and no other earns up to {CREDIT[Metric.CITATION_F1]}, finding it up to "
    f"{CREDIT[Metric.EVIDENCE_RECALL]}, and the right culprit {CREDIT[Metric.RIGHT_CULPRIT]}. "
    f"Spending the whole budget takes {HASTE:.0%}.",
    verbs={
        "follow": "Follow a lead. It may give evidence, open further leads, or be a dead end.",
        "verify": "Learn whether a piece of hearsay is true.",
    },
    fields={
        "culprit": "The suspect who did it.",
        "citations": "Evidence of the culprit's means, motive and opportunity, and a piece that clears each other "
        "suspect.",
    },
    labels="A box is a lead, with a hint that may mislead, or a suspect, with how many of means, motive and "
    "opportunity are shown. Each row in a lead is evidence that it gave.",
    done="followed, verified or cleared",
    marked="hearsay or a suspicious lead, which may be honest",
    lines={Line.FIRM: "opened this lead", Line.FAINT: "evidence about", Line.DOUBTED: "hearsay about"},
)
