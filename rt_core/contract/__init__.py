"""The game contract, and the episode loop that plays any game which keeps it."""
