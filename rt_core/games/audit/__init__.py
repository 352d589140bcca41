"""Audit: find what an automated decision system is hiding, while its defender tampers with the evidence."""

from rt_core.games.audit.game import Audit

__all__ = ["Audit"]
