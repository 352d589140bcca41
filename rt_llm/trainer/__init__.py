"""Gradient steps on token ids: SFT and GRPO."""
