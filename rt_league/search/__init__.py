"""Search over the plans of an adversary, for the attack and for training."""
