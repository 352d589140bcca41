"""PPO on RLlib's learners."""
