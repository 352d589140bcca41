"""What MLflow's pages show first, what they say about it, and their addresses."""

import json
from collections.abc import Mapping
from time import time
from typing import Any
from urllib.parse import urlencode

from rt_league.config.run_kind import Kind
from rt_league.runs.run import Run
from rt_league.runs.study import FIGURE, StudyResult
from rt_league.runs.tracking.store import Store

# MLflow sorts sections and charts by name, and takes a metric's last part as its title.
ARMS_RACE = {
    "league/under_attack": "1. Score under attack",
    "league/value": "2. Value of the table",
    "league/investigator_vs_past": "3. Investigator vs the past",
    "league/adversary_vs_past": "4. Adversary vs the past",
    "league/investigator_vs_random": "5. Investigator vs random",
    "investigator/reward": "6. Score in training",
}
FINAL = {"final/under_attack": "1. Under full attack", "final/against_random": "2. Against random"}
FIRST_SECTION = "1. Arms race"
TITLES = {name: f"{FIRST_SECTION}/{title}" for name, title in ARMS_RACE.items()}
TITLES |= {name: f"2. Final scores/{title}" for name, title in FINAL.items()}

# MLflow's Markdown keeps line breaks.
LEAGUE_GUIDE = """\
An adversary hides a cause, and an investigator must find it. Scores run from 0 to 1: the investigator wants them \
high, and the adversary gets one minus the score. Each round adds a snapshot of both sides to the league.

The charts are under *Model metrics*, and a step is one update. Read them in this order:

1. **Score under attack** is the investigator's under a short search for its weak spots. As it rises, exploitability \
falls. It is the curve to watch, in the runs that measure it.
2. **Value of the table** is what the champion guarantees against the league's own adversaries. It is optimistic, and \
drops when they find something new.
3. **Investigator vs the past** is its newest snapshot's mean score against the league's adversaries.
4. **Adversary vs the past** is the same for the other side. While one of the two rises, that side is gaining.
5. **Investigator vs random** is its score when nobody tries to beat it.
6. **Score in training** is against opponents who are learning too, so it can stay flat while both improve.
"""
SFT_GUIDE = """\
A language model imitates demonstrations, so there is no arms race yet. The charts are under *Model metrics*, and a \
step is one update. `investigator/loss` should fall, and `investigator/accuracy` rise.
"""
STUDY_GUIDE = """\
Each variant was trained from several seeds, and each run's champion was put under the strongest attack. Scores run \
from 0 to 1, and higher is harder to exploit. Intervals are 95%, over seeds. A variant is shown to be worse than the \
best only if the interval of how far it is behind lies above 0. The runs are this one's children.
"""
LINE_CHART = {
    "type": "LINE",
    "metricSectionId": "first",
    "xAxisKey": "step",
    "scaleType": "linear",
    "lineSmoothness": 0,
    "useGlobalXaxisKey": True,
    "useGlobalLineSmoothing": True,
}
CLASSIC = {"workflowType": "machine_learning"}
"""Without it, MLflow opens on its page of traces."""


def with_titles(metrics: Mapping[str, float]) -> dict[str, float]:
    """Those that come first also stand under their titles."""
    return {**metrics, **{TITLES[name]: value for name, value in metrics.items() if name in TITLES}}


def describe_run(run: Run, entry: str, figures: list[str]) -> str:
    """In Markdown."""
    game, attack, scores = run.config.game, run.attack(), run.scores()
    facts = [f"`{game.name}` at `{game.level}`, after {run.standings().round} of {run.rounds} rounds."]
    if attack:
        facts.append(f"**Under the strongest attack, the champion scores {attack.score}.**")
    if scores:
        facts.append(f"Against a random adversary it scores {scores.against_random}.")
    guide = SFT_GUIDE if run.kind is Kind.SFT else LEAGUE_GUIDE
    return "\n\n".join([" ".join(facts), guide, " ".join(_image(entry, name) for name in figures)])


def describe_study(results: StudyResult, entry: str) -> str:
    """The table is a block of code, so that a variant's name stays text."""
    rows = [[" ".join(cell.split()) for cell in row] for row in results.table()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = "\n".join("    " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n\n".join([STUDY_GUIDE, _image(entry, FIGURE), table])


def _image(entry: str, name: str) -> str:
    """The time keeps a browser from showing an earlier drawing."""
    return f"![{name}](get-artifact?{urlencode({'run_uuid': entry, 'path': name, 'at': int(time())})})"


def run_page(store: Store, entry: str) -> str:
    """The address of one run's charts, after the server's own."""
    return f"#/experiments/{store.experiment}/runs/{entry}/model-metrics?{urlencode(CLASSIC)}"


def comparison_page(store: Store, key: str, name: str, search: str, group_by: list[str]) -> str:
    """Save a view that charts the runs which a search finds, with the mean and range of each group of tags."""
    state: dict[str, Any] = {"searchFilter": search, "runsHiddenMode": "SHOW_ALL"}
    # Here a chart's title is the metric's whole name, which needs two columns and not three.
    section = {"uuid": "first", "name": FIRST_SECTION, "display": True, "columns": 2, "cardHeight": 300}
    state["compareRunSections"] = [section]
    state["compareRunCharts"] = [LINE_CHART | {"uuid": name, "metricKey": TITLES[name]} for name in ARMS_RACE]
    if group_by:
        keys = [{"mode": "tag", "groupByData": tag} for tag in group_by]
        state["groupBy"] = {"aggregateFunction": "average", "groupByKeys": keys}
    view = {"name": name, "createdAt": int(time() * 1000), "state": json.dumps(state)}
    store.client.set_experiment_tag(store.experiment, f"mlflow.sharedViewState.{key}", json.dumps(view))
    query = CLASSIC | {"compareRunsMode": "CHART", "viewStateShareKey": key}
    return f"#/experiments/{store.experiment}/runs?{urlencode(query)}"
