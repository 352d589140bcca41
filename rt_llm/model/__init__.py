"""Base models, LoRA adapters and chat templates."""
