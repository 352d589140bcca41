"""`rt check`: the findings of `rt_league.check`, as a table."""

from rich.table import Table

import rt_league
from rt_app.output import Result, progress
from rt_core.checks import CHECKS
from rt_league import Config


def check(config: Config) -> Result:
    game = config.game.build()
    findings = []
    with progress("Checking", len(CHECKS)) as report:
        for finding in rt_league.check(game):
            findings.append(finding)
            report(len(findings), finding.name)
    table = Table(box=None, show_header=False)
    for finding in findings:
        table.add_row("FAIL" if not finding.ok else "ok" if finding.applies else "-", finding.name, finding.detail)
    failed = [finding.name for finding in findings if not finding.ok]
    verdict = f"fails {', '.join(failed)}" if failed else "passes every check that applies"
    data = {"ok": not failed, "checks": [finding.model_dump() for finding in findings]}
    return Result(data, [table, f"{config.game} {verdict}."])
