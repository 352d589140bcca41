"""The settings of a run, by section."""
