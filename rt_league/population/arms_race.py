"""The curves that show, round by round, how the two sides fare against each other."""

import numpy as np

from rt_core import Form, Side
from rt_league.models.policy import NetworkPlayer
from rt_league.runs.state import Standings


def arms_race(standings: Standings) -> dict[str, float]:
    assert standings.value is not None
    metrics = {"league/value": standings.value, "league/steps": float(standings.steps)}
    metrics["league/investigator_vs_random"] = standings.against_random()
    for side in Side:
        if any(member.role.leads for member in standings.members(side)):
            rewards = standings.results(side, side.value)
            metrics |= {f"league/{side}_vs_past": rewards.mean(), f"league/{side}_vs_worst": rewards.min()}
            metrics[f"league/{side}_support"] = float(np.count_nonzero(standings.weights(side)))
    return metrics


def thresholds(investigator: NetworkPlayer) -> dict[str, float]:
    cuts = zip(investigator.layout.fields, investigator.thresholds, strict=True)
    return {f"investigator/threshold/{field.name}": float(cut) for field, cut in cuts if field.form is not Form.ONE}
