"""The investigator's tools."""

from typing import Literal

from pydantic import Field

from rt_core.contract.tools import Effect, Tool


class InspectNode(Tool):
    """Count a site's stock, and learn what was really done there. Costs 1."""

    tool = "inspect_node"
    site: str


class TraceLot(Tool):
    """Follow a lot through the shipping records. Costs 1."""

    tool = "trace_lot"
    lot: str


class TestLot(Tool):
    """Measure the contaminated share of a lot at a site. Costs 2."""

    tool = "test_lot"
    lot: str
    site: str


class Quarantine(Tool):
    """Hold all of a lot at a list of sites, or a quantity at one. Free."""

    tool, effect = "quarantine", Effect.DRAFT
    lot: str
    site: str | list[str]
    quantity: int | None = Field(None, ge=0, le=10**9)


class Notify(Tool):
    """Warn a list of sites that they hold contaminated stock. Free."""

    tool, effect = "notify", Effect.DRAFT
    sites: list[str]


class Finalize(Tool):
    """End the recall. Name the source site, and a tactic: none, relabel, mix, delete or decoy. Free."""

    tool, effect = "finalize", Effect.STOP
    source: str | None = None
    tactic: Literal["none", "relabel", "mix", "delete", "decoy"] | None = None
