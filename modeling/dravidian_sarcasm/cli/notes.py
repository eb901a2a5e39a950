"""Notes on the input, such as the column and sheet that were used."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from dravidian_sarcasm.reporting.terminal import escape_for_terminal

READER_LOGGER = "dravidian_sarcasm_data.comments.reading"


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(escape_for_terminal(note), file=sys.stderr)


@contextmanager
def defer_reader_notes() -> Iterator[None]:
    """Print the readers' log messages only if the block succeeds, so that an error is the only line."""
    notes: list[str] = []

    def collect_note(record: logging.LogRecord) -> bool:
        notes.append(record.getMessage())
        return False

    logger = logging.getLogger(READER_LOGGER)
    logger.addFilter(collect_note)
    try:
        yield
    finally:
        logger.removeFilter(collect_note)
    print_notes(dict.fromkeys(notes))
