"""The fairness checks: one suite for any game. `docs/checks.md` says what each can and cannot see."""

from rt_core.checks.finding import Finding
from rt_core.checks.suite import CHECKS, run_checks

__all__ = ["CHECKS", "Finding", "run_checks"]
