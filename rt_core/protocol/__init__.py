"""Playing by tool calls."""
