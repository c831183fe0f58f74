"""The Curate page: a cut, what it costs, how good it is, and its export."""
