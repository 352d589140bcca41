"""`rt check`."""

from rich.table import Table

from rt_app.output import Result, progress
from rt_core.checks import CHECKS
from rt_league.config.root import Config


def check(config: Config) -> Result:
    game, findings = config.game.build(), []
    from rt_league.evaluation import fairness

    with progress("Checking", len(CHECKS)) as report:
        for finding in fairness.check(game):
            findings.append(finding)
            report(len(findings), finding.name)
    table = Table(box=None, show_header=False)
    for finding in findings:
        table.add_row("FAIL" if not finding.ok else "ok" if finding.applies else "-", finding.name, finding.detail)
    failed = [finding.name for finding in findings if not finding.ok]
    verdict = f"fails {', '.join(failed)}" if failed else "passes every check that applies"
    data = {"ok": not failed, "checks": [finding.model_dump() for finding in findings]}
    return Result(data, [table, f"{game.name} at {config.game.level} {verdict}."])
