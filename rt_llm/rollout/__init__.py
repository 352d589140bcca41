"""Episodes that a language model plays."""
