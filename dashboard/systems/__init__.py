"""The Systems page: every system, and any two paired."""
