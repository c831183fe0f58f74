"""The Try a text page."""
