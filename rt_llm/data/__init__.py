"""Demonstrations, sets of tasks and other generated files."""
