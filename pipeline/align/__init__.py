"""Which words of a summary answer to which words of another text."""
