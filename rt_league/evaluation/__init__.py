"""Scores on held-out worlds, exploitability and comparisons."""
