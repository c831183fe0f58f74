"""From a string to its tokens, sentences, names and numbers."""
