"""Padded batches."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager

from summlens.pipeline.models.gpu import is_out_of_memory, too_small


class Batcher:
    """Fills batches up to so many tokens, and halves that for good each time that a GPU runs out of memory."""

    def __init__(self, tokens: int, turn: AbstractContextManager[object]) -> None:
        self._tokens, self._turn = tokens, turn

    def run[T, R](
        self, work: Callable[[list[T]], list[R]], items: Sequence[T], sizes: list[int]
    ) -> Iterator[dict[int, R]]:
        """`work` gets items of about one size. A batch's results come by their items' places."""
        waiting = sorted(range(len(items)), key=sizes.__getitem__, reverse=True)
        while waiting:
            width = sizes[waiting[0]]
            batch = [i for i in waiting[: max(1, self._tokens // width)] if 2 * sizes[i] + 16 >= width]
            try:
                with self._turn:
                    results = work([items[i] for i in batch])
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if len(batch) == 1:
                    raise too_small() from None
                self._tokens = len(batch) * width // 2
            else:
                del waiting[: len(batch)]
                yield dict(zip(batch, results, strict=True))
