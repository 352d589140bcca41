"""Playing batches of episodes, here or on Ray actors."""
