"""How often `rt trace` points to the place of a deleted record, and how often it cries wolf.

Each world is exported as a company's records, and traced from its source. Then one record on the trail is deleted. It
is found if a gap names either of its sites. Chance is as many sites, drawn at random from those that the trace shows.
"""

import json
from collections.abc import Iterator
from datetime import date, timedelta
from math import comb
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import typer

from rt_core import Purpose, make_game, world_seeds
from rt_core.arrays import Seeds
from rt_core.games.recall.state import Truth, Way
from rt_core.tracing import Trail, find_gaps, read_records, trace

HEADERS = ("lot,from,to,quantity,date", "input_lot,output_lot,site,input_quantity,output_quantity,date")


class Row(NamedTuple):
    text: str
    is_shipment: bool
    sites: set[str]
    is_on_trail: bool
    is_last: bool
    """Nothing flows on from where it leads."""


class World(NamedTuple):
    rows: list[Row]
    source: str
    spoilt: set[tuple[str, str]]
    """The truth: each lot and site that the contamination has passed through."""


class Trial(NamedTuple):
    is_last: bool
    found: bool
    found_for_certain: bool
    chance: float


def export(level: str, seeds: Seeds) -> Iterator[World]:
    truth: Truth = make_game("recall", level).deal(seeds).truth
    for plot, stocks, all_flows in zip(truth.plot, truth.stocks, truth.flows, strict=True):
        flows, days = all_flows[: plot.flows], np.zeros(plot.stocks, int)
        for _ in flows:  # each stock's day is after those of all that flow into it
            np.maximum.at(days, flows.target, days[flows.source] + 1)
        rows = []
        for flow in flows:
            one, other = stocks[flow.source], stocks[flow.target]
            made = flow.quantity if flow.way == Way.MIX else other.received
            cells = [f"L{one.lot}", f"L{other.lot}", f"S{one.site}", flow.quantity, made]
            cells = [f"L{one.lot}", f"S{one.site}", f"S{other.site}", flow.quantity] if flow.way == Way.SHIP else cells
            text = ",".join(map(str, [*cells, date(2026, 1, 1) + timedelta(int(days[flow.target]))]))
            sites = {f"S{one.site}", f"S{other.site}"}
            rows.append(Row(text, flow.way == Way.SHIP, sites, one.share > 0, flow.target not in flows.source))
        spoilt = {(f"L{stock.lot}", f"S{stock.site}") for stock in stocks[: plot.stocks] if stock.share > 0}
        yield World(rows, f"L{stocks[plot.source].lot}", spoilt)


def traced(rows: list[Row], lot: str, folder: Path) -> Trail:
    files = folder / "shipments.csv", folder / "transformations.csv"
    for file, header, is_shipment in zip(files, HEADERS, (True, False), strict=True):
        file.write_text("\n".join([header, *(row.text for row in rows if row.is_shipment == is_shipment)]))
    return trace(read_records(files), lot)


def study(level: str, seeds: Seeds, folder: Path) -> dict[str, Any]:
    rng, exact, alarms, looks, flagged, trials = np.random.default_rng(0), [], [], [], [], []
    for rows, source, spoilt in export(level, seeds):
        if sum(source in row.text.split(",") for row in rows) < 2:  # without its one record, the lot would be unknown
            continue
        whole = traced(rows, source, folder)
        exact.append({(stock["lot"], stock["site"]) for stock in whole.stocks()} == spoilt)
        gaps = find_gaps(whole)
        alarms.append(any(gap.certain for gap in gaps))
        looks.append(bool(gaps or whole.lookalikes))
        flagged.append(len({gap.site for gap in gaps}) / len(whole.sites))

        lost = rows[rng.choice([i for i, row in enumerate(rows) if row.is_on_trail])]
        broken = traced([row for row in rows if row is not lost], source, folder)
        gaps, shown = find_gaps(broken), set(broken.sites)
        named = {gap.site for gap in gaps}
        is_sure = any(gap.certain and gap.site in lost.sites for gap in gaps)
        chance = 1 - comb(len(shown - lost.sites), len(named)) / comb(len(shown), len(named))
        trials.append(Trial(lost.is_last, bool(named & lost.sites), is_sure, chance))

    def rates(some: list[Trial]) -> dict[str, float]:
        means = {name: fmean(getattr(trial, name) for trial in some) for name in Trial._fields[1:]}
        return {"deleted": len(some), **means}

    return {
        "worlds": len(exact),
        "exact": fmean(exact),
        "whole_records": {
            "with_a_certain_gap": fmean(alarms),
            "worth_a_look": fmean(looks),
            "share_of_sites": fmean(flagged),
        },
        "any_record": rates(trials),
        "last_leg": rates([each for each in trials if each.is_last]),
        "earlier_leg": rates([each for each in trials if not each.is_last]),
    }


def main(level: str = "hard", worlds: int = 1000, seed: int = 0) -> None:
    with TemporaryDirectory() as scratch:
        print(json.dumps(study(level, world_seeds(Purpose.EVALUATION, worlds, seed), Path(scratch))))


if __name__ == "__main__":
    typer.run(main)
