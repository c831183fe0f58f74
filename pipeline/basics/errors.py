class SummLensError(Exception):
    """Something the user can mend. The message names the cause and the way out."""


def first_line(error: Exception) -> str:
    """Of another library's message."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
