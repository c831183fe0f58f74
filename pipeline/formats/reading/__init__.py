"""From data as people have it to examples. Every form becomes JSON records first, and is treated alike from there."""
