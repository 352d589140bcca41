"""What a person touches: the `rt` command."""
