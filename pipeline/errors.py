class SummLensError(Exception):
    """Something the user can mend. The message names the cause and the way out."""
