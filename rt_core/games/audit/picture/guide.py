"""The rules, for a person who has read nothing else."""

from rt_core.contract.scene import Guide, Line
from rt_core.games.audit.score import DECOYS, HASTE

_CLAIM = "Earns no score."
GUIDE = Guide(
    about="A system decides on people's applications by a stated policy, which it may not really follow. "
    "Query it, while a defender may tamper with the answers.",
    scoring="Nothing counts unless you name the right anomaly. With it, the feature and its score, the affected and "
    f"the remedy, you earn {1 - DECOYS}. "
    f"Dismissing the decoys earns up to {DECOYS}. Spending the whole budget takes {HASTE:.0%}.",
    verbs={
        "records": "Fetch four records of a group or a month. A counterfactual needs one.",
        "by_group": "See how a variable differs between groups. Ask again to get past any tampering.",
        "by_period": "See how a variable changes by month. Ask again to get past any tampering.",
        "counterfactual": "Raise a feature in one record, and see which scores move. Your claim earns no score.",
    },
    fields={
        "anomaly": "Proxy: a feature stands for a group, and feeds a score against the policy. Injection: some of a "
        "group's records have a feature forged as a whole number. Drift: from some month on, a feature lowers a score.",
        "feature": "The feature that carries the anomaly.",
        "score": "The score that it moves.",
        "group": "Who is affected by a proxy or an injection.",
        "onset": "The first month of a drift.",
        "remedy": "For a proxy, cut link if the policy uses the feature elsewhere, and else drop feature. "
        "For an injection, reprocess. For drift, roll back.",
        "dismissed": "The decoys: features of the policy with a seasonal step, or with a gap and no hidden link.",
        "causes": f"Links that the policy does not state. {_CLAIM}",
        "substituted": f"Where the defender swapped a link. {_CLAIM}",
        "perturbed": f"Where it changed records. {_CLAIM}",
        "shifted": f"Where it moved timestamps. {_CLAIM}",
    },
    optional=("feature", "score", "group", "onset", "dismissed", "causes", "substituted", "perturbed", "shifted"),
    labels="A box is a variable, a group or a month. A row in it is a record (R), or a link to check: "
    "← from a cause, → to an effect.",
    done="queried",
    marked="its answer may have been tampered with",
    lines={Line.FAINT: "stated in the policy", Line.DOUBTED: "a sign of a link that is not stated"},
)
