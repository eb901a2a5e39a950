"""Converts a column of label cells, in any supported scheme, to label ids."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.labels import LABELS, UNLABELED, normalize_label, parse_label
from dravidian_sarcasm_data.tables.names import format_names


def _map_positive_label(values: list[str], positive_label: str, notes: list[str]) -> list[int]:
    keys, positive_key = list(map(normalize_label, values)), normalize_label(positive_label)
    # Beside both 0 and 1, -1 keeps its usual meaning.
    unlabeled_keys = {"", "-1"} - {positive_key} if set(keys) - {""} == {"-1", "0", "1"} else {""}
    labels = [UNLABELED if key in unlabeled_keys else int(key == positive_key) for key in keys]
    if negative_values := [value for value, label in zip(values, labels, strict=True) if label == 0]:
        notes.append(f"the label(s) {format_names(negative_values, 10)} are read as {LABELS[0]}")
    return labels


def parse_labels(
    cells: pa.Array,
    describe_row: Callable[[int], str],
    notes: list[str],
    positive_label: str | None = None,
    is_prediction: bool = False,
) -> np.ndarray:
    """Return each cell's label id, with UNLABELED for an empty cell. The scheme in use is added to `notes`.

    Raises:
        InputError: If a label is unknown, or `positive_label` is not among the labels.
    """
    encoded = cells.fill_null("").dictionary_encode()
    indexes, values = encoded.indices.to_numpy(), encoded.dictionary.to_pylist()
    keys, labels = list(map(normalize_label, values)), list(map(parse_label, values))
    if positive_label is not None:
        # A file may be in the standard scheme while another, read with the same options, is not.
        is_named = all("sarcas" in key for key in keys if key)
        is_same_scheme = parse_label(positive_label) is not None or positive_label.strip().isdecimal()
        is_standard = None not in labels and (is_named or not is_same_scheme or set(labels) >= {0, 1})
        is_all_negative = is_prediction and not is_standard and len(set(keys) - {""}) == 1
        if normalize_label(positive_label) in keys or is_all_negative:
            return np.array(_map_positive_label(values, positive_label, notes), np.int64)[indexes]
        if not is_standard or not (is_prediction or is_named):
            raise InputError(
                f"{describe_row(0)}: no row has the label {positive_label!r}; "
                f"set {PARAMETER} to one of {format_names([value for value in values if value], 10)}",
                parameter="positive_label",
            )
    if None in labels:
        index = labels.index(None)
        raise InputError(
            f"{describe_row(int(np.argmax(indexes == index)))}: unknown label {values[index][:60]!r}; use "
            f"{LABELS[1]} and {LABELS[0]} (1 and 0), or name the label that means sarcastic with {PARAMETER}",
            parameter="positive_label",
        )
    if "-1" in keys and 0 not in labels and (1 in labels or is_prediction):
        labels = [0 if key == "-1" else label for key, label in zip(keys, labels, strict=True)]
        notes.append(f"the label -1 is read as {LABELS[0]}, since there is no other negative label")
    elif "-1" in keys and 0 in labels:
        notes.append("the label -1 is read as unlabelled")
    return np.array(labels, np.int64)[indexes]
