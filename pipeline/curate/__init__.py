"""Deciding which examples to keep, with people's labels, and writing them out."""
