"""When two spellings name one lot or one site, and when they only look alike."""
