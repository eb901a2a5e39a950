"""Converts the caller's input to lists of strings, and divides work into batches."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice, pairwise, repeat, starmap, zip_longest
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from dravidian_sarcasm.bilstm.ragged import Ragged
from dravidian_sarcasm_data.errors import PARAMETER, InputError

BLOCK_COMMENTS = 65_536  # taken from an iterator at a time
PARTITION_CHARACTERS = 500_000  # bounds the temporary arrays
MIN_THREAD_CHARACTERS = 30_000  # less is not worth another thread


class TextFeatures(NamedTuple):
    code_points: np.ndarray  # of the distinct words, with a space before and after each
    hashes: np.ndarray  # of the distinct words
    comments: Ragged  # each comment's words, as indices into the distinct words
    ngrams: Ragged  # each distinct word's n-gram slots


def coerce_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if hasattr(cell, "as_py"):
        return coerce_text(cell.as_py())
    # pandas marks a missing cell with None, NaN or its own NA.
    if cell is None or type(cell).__name__ == "NAType":
        return ""
    if isinstance(cell, Number):
        return str(cell) if cell == cell else ""
    raise TypeError(f"a comment must be a string or None, not {type(cell).__name__}")


@cache
def retain_freed_memory() -> None:
    """Stop glibc from unmapping each batch's freed arrays, which it does until it frees a larger one."""
    np.empty(20_000_000, np.uint8)


def is_single_text(texts: Any) -> bool:
    return isinstance(texts, str) or not isinstance(texts, Iterable)


def iterate_text_batches(texts: Iterable[Any]) -> Iterator[list[str]]:
    if isinstance(texts, str):
        texts = [texts]
    elif type(texts) is not list:
        # Iterating over any of these would score their column names or their bytes.
        if isinstance(texts, Mapping | bytes) or hasattr(texts, "columns"):
            raise TypeError(f"pass one column of comments, not a {type(texts).__name__}")
        if hasattr(texts, "to_pylist"):
            texts = texts.to_pylist()
        elif hasattr(texts, "tolist"):
            return (yield from iterate_text_batches(texts.tolist()))
    cells = iter(texts)
    while block := list(islice(cells, BLOCK_COMMENTS)):
        yield block if set(map(type, block)) == {str} else list(map(coerce_text, block))


def iterate_context_batches(
    texts: Iterable[Any], contexts: Iterable[Any] | None
) -> Iterator[tuple[list[str], list[str] | None]]:
    """`iterate_text_batches`, with each batch's contexts."""
    if contexts is None:
        return zip(iterate_text_batches(texts), repeat(None))
    blocks: Iterator[tuple[list[str], list[str]]] = zip_longest(
        iterate_text_batches(texts), iterate_text_batches(contexts), fillvalue=[]
    )
    return starmap(_require_equal_lengths, blocks)


def _require_equal_lengths(texts: list[str], contexts: list[str]) -> tuple[list[str], list[str]]:
    if len(texts) != len(contexts):
        comparison = "fewer" if len(contexts) < len(texts) else "more"
        raise InputError(
            f"{PARAMETER} has {comparison} items than there are comments; pass one for each comment",
            parameter="contexts",
        )
    return texts, contexts


def partition_by_length(lengths: np.ndarray, thread_count: int) -> list[slice]:
    """Return ranges of about equal total length, the same number for each thread."""
    ends = lengths.cumsum(dtype=np.int64)
    total = int(ends[-1])
    thread_count = max(1, min(thread_count, total // MIN_THREAD_CHARACTERS))
    count = thread_count * -(-total // (thread_count * PARTITION_CHARACTERS))
    boundaries = ends.searchsorted(np.arange(count + 1, dtype=np.int64) * total // count, side="right")
    return [slice(start, end) for start, end in pairwise(boundaries.tolist()) if start < end]


def bucket_by_length(lengths: np.ndarray, max_cells: int, max_padding: int) -> Iterator[np.ndarray]:
    """Yield groups of row indices, each to be padded to its longest row.

    A group has at most `max_cells` cells, unless it is one row, and at most `max_padding` cells of padding.
    """
    order = lengths.astype(np.uint16).argsort(kind="stable")
    start = end = len(order)
    width = padding = 0
    for length, count in reversed(list(enumerate(np.bincount(lengths).tolist()))):
        if not count:
            continue
        padding += count * (width - length)
        if start == end or padding > max_padding:
            if start < end:
                yield order[start:end]
            end, width, padding = start, length, 0
        start -= count
        while end - start >= (row_count := max(1, max_cells // max(1, width))):
            yield order[end - row_count : end]
            end, width, padding = end - row_count, length, 0
    if start < end:
        yield order[start:end]
