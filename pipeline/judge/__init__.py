"""A second opinion: asking a large model about summaries, and keeping what it says."""
