"""The games that ship with RecallTrace. Each registers through the `recalltrace.games` entry points."""
