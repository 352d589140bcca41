"""The players that every game has, and loading any player by name."""
