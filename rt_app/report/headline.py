"""The sentence that a report opens with."""

from rt_app.report.answer import Answer
from rt_app.report.cast import EXPERT, FRESH, RANDOM, Cast


def headline(cast: Cast, answer: Answer) -> str:
    """Whether the run's investigator beats the expert under attack, and by how much."""
    subject = f"the {cast.subject}" if cast.subject in ("champion", EXPERT) else f"the {cast.subject} model"
    if FRESH not in answer.scores:
        return f"Against {RANDOM}, {subject} scores {answer.scores[RANDOM][cast.subject].score.mean:.2f}"
    own, expert = answer.scores[FRESH][cast.subject].score.mean, answer.scores[FRESH].get(EXPERT)
    if expert is None or expert.lead is None:
        return f"Under attack, {subject} keeps a score of {own:.2f}"
    lead = expert.lead
    if lead.low <= 0 <= lead.high:
        scores = f"{own:.2f} to its {expert.score.mean:.2f}"
        return f"Under attack, {subject} is neither clearly ahead of the expert nor behind, with {scores}"
    verb, digits = "beats" if lead.mean > 0 else "trails", 2 if abs(lead.mean) >= 0.01 else 3
    return f"Under attack, {subject} {verb} the expert by {abs(lead.mean):.{digits}f}, and keeps a score of {own:.2f}"
