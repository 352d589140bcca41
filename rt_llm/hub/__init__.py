"""Publishing an adapter on Hugging Face."""
