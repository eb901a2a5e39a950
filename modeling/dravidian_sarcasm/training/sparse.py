"""Converts ragged rows of ids to SciPy matrices."""

import numpy as np
from scipy import sparse

from dravidian_sarcasm.bilstm.ragged import Ragged


def build_count_matrix(rows: Ragged, column_count: int) -> sparse.csr_array:
    """Return [row, id]: how often each id occurs in each row."""
    ones, offsets = np.ones(len(rows.values), np.float32), np.append(0, rows.lengths.cumsum())
    matrix = sparse.csr_array((ones, rows.values, offsets), (len(rows), column_count), copy=True)
    matrix.sum_duplicates()
    return matrix
