"""The start page, and the scoring that it starts."""
