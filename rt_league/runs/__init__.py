"""The run folder, and the players that it holds."""
