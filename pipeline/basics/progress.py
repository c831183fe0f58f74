"""How a long job tells whoever shows its progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager

Advance = Callable[[int], object]  # hears how many more examples are done
Progress = Callable[[str, int, int], AbstractContextManager[Advance]]  # from a label, the total and how many are done
