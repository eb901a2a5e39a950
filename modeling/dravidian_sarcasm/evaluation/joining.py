"""Aligns the rows of a predictions file with those of the gold file."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dravidian_sarcasm.bilstm.text import compute_deduplication_keys
from dravidian_sarcasm.reporting.tables import format_count
from dravidian_sarcasm_data.comments.reading import Comments
from dravidian_sarcasm_data.errors import InputError

MAX_EXAMPLE_IDS = 3


def align_rows(gold: Comments, system: Comments, gold_indices: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return the index in `system` of each of `gold_indices`: by id if both have ids, otherwise by order."""
    if gold.ids is not None and system.ids is not None:
        gold_index_by_id, system_index_by_id = _index_ids(gold, gold.ids), _index_ids(system, system.ids)
        expected_ids = [gold.ids[index] for index in gold_indices]
        mismatches = {
            "missing": [row_id for row_id in expected_ids if row_id not in system_index_by_id],
            "extra": [row_id for row_id in system_index_by_id if row_id not in gold_index_by_id],
        }
        if problems := " and ".join(_describe_ids(kind, ids) for kind, ids in mismatches.items() if ids):
            raise InputError(f"{system.file} has {problems}; give one prediction for each id of {gold.file}")
        system_indices = np.array([system_index_by_id[row_id] for row_id in expected_ids], np.intp)
    elif len(gold) == len(system):
        system_indices = gold_indices
    else:
        raise InputError(
            f"{system.file} has {format_count(len(system), 'row')} but {gold.file} has {len(gold):,}; "
            "give one prediction for each row, or give both files an id column"
        )
    _check_texts_match(gold, system, gold_indices, system_indices)
    return system_indices


def _index_ids(comments: Comments, ids: list[str]) -> dict[str, int]:
    index_by_id = {row_id: index for index, row_id in enumerate(ids)}
    if "" in index_by_id:
        raise InputError(f"{comments.describe_row(ids.index(''))}: the id is empty; give every row an id")
    if len(index_by_id) < len(ids):
        duplicates = _describe_ids(
            "duplicate", [row_id for row_id, count in Counter(ids).items() if count > 1]
        )
        raise InputError(f"{comments.file} has {duplicates}; keep one row for each id")
    return index_by_id


def _describe_ids(kind: str, ids: Sequence[str]) -> str:
    examples = [repr(row_id[:60]) for row_id in ids[:MAX_EXAMPLE_IDS]] + ["..."] * (
        len(ids) > MAX_EXAMPLE_IDS
    )
    return f"{format_count(len(ids), f'{kind} id')} ({', '.join(examples)})"


def _check_texts_match(
    gold: Comments, system: Comments, gold_indices: NDArray, system_indices: NDArray
) -> None:
    """Reject a reordered file, or another split of the same size. Accept lightly normalized text."""
    if gold.texts is None or system.texts is None:
        return
    differing_pairs = [
        (gold_index, system_index)
        for gold_index, system_index in zip(gold_indices, system_indices, strict=True)
        if gold.texts[gold_index] != system.texts[system_index]
    ]
    gold_keys = compute_deduplication_keys([gold.texts[index] for index, _ in differing_pairs])
    system_keys = compute_deduplication_keys([system.texts[index] for _, index in differing_pairs])
    mismatches = [
        pair
        for pair, gold_key, system_key in zip(differing_pairs, gold_keys, system_keys, strict=True)
        if gold_key != system_key
    ]
    if mismatches and (len(mismatches) > len(gold_indices) / 2 or Counter(gold_keys) == Counter(system_keys)):
        gold_index, system_index = mismatches[0]
        raise InputError(
            f"{system.describe_row(system_index)} is not the comment at {gold.describe_row(gold_index)} "
            f"({len(mismatches):,} rows differ); use the same rows in the same order, "
            "or remove the predictions' text column if it was rewritten"
        )
