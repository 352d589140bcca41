"""Starting Ray, placing work on it, and surviving faults."""
