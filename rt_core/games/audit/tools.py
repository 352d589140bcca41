"""The auditor's tools."""

from pydantic import Field

from rt_core.contract.tools import Effect, Tool


class Records(Tool):
    """Four new records of a group or a month. Costs 1."""

    tool = "records"
    cohort: str


class Distribution(Tool):
    """A feature, a score or the decision, by "group" or by "period". Costs 1."""

    tool = "distribution"
    variable: str
    by: str


class Counterfactual(Tool):
    """Raise a feature of one record by 2. You may claim what changes: "nothing", "scores" or "decision". Costs 2."""

    tool = "counterfactual"
    feature: str
    record: str
    claim: str | None = None


class ClaimCause(Tool):
    """Claim a direct link that the policy does not state. The cause is a group, "time" or a feature. Free."""

    tool, effect = "claim_cause", Effect.DRAFT
    cause: str
    effect_on: str


class ClaimHidden(Tool):
    """Claim that the defender hid a variable by "substitute", "perturb" or "shift". Free."""

    tool, effect = "claim_hidden", Effect.DRAFT
    variable: str
    tactic: str


class FileReport(Tool):
    """End the audit. The chain is the feature and the score, and the affected are a group or drift's first month."""

    tool, effect = "report", Effect.STOP
    anomaly: str
    remedy: str | None = None
    feature: str | None = None
    score: str | None = None
    affected: str | None = None
    dismissed: list[str] = Field([])
