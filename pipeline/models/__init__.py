"""Transformer models behind one runtime. Knows nothing of summaries."""
