"""Row counts by outcome, and the confidence interval of the sarcastic share."""

from dataclasses import dataclass
from enum import IntEnum
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dravidian_sarcasm.reporting.tables import format_count

Z_95 = NormalDist().inv_cdf(0.975)


class RowOutcome(IntEnum):
    """What became of an input row. The first two values equal the label ids."""

    NON_SARCASTIC = 0
    SARCASTIC = 1
    NO_TEXT = 2
    NO_WORDS = 3
    OTHER_LANGUAGE = 4
    UNREADABLE = 5
    # Rows with these outcomes are in the output, but in no group, histogram or ranking.
    REPEATED = 6
    NOT_COMMENT = 7


def compute_wilson_interval(successes: ArrayLike, trials: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the bounds of the 95% Wilson score interval of a proportion; [0, 1] for no trials."""
    successes, trials = np.asarray(successes, float), np.asarray(trials, float)
    center = (successes + Z_95**2 / 2) / (trials + Z_95**2)
    variance = successes * (trials - successes) / np.maximum(trials, 1)
    radius = Z_95 * np.sqrt(variance + Z_95**2 / 4) / (trials + Z_95**2)
    return np.where(successes > 0, center - radius, 0), np.where(successes < trials, center + radius, 1)


@dataclass(frozen=True)
class OutcomeCounts:
    """The number of rows with each `RowOutcome`, in its order."""

    non_sarcastic: int = 0
    sarcastic: int = 0
    without_text: int = 0
    without_words: int = 0
    other_language: int = 0
    unreadable: int = 0
    repeated: int = 0
    not_comments: int = 0

    @classmethod
    def from_array(cls, counts: np.ndarray) -> Self:
        return cls(*counts.tolist())

    @property
    def labeled(self) -> int:
        return self.non_sarcastic + self.sarcastic

    @property
    def unlabeled(self) -> int:
        return self.without_text + self.without_words + self.other_language + self.unreadable

    @property
    def rows(self) -> int:
        return self.labeled + self.unlabeled + self.repeated + self.not_comments

    @property
    def share(self) -> float | None:
        """The sarcastic fraction of the labelled comments, or None if there are none."""
        return self.sarcastic / self.labeled if self.labeled else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% confidence interval of `share`."""
        low, high = compute_wilson_interval(self.sarcastic, self.labeled)
        return (float(low), float(high)) if self.labeled else None

    def to_dict(self) -> dict[str, int]:
        """Serialize the counts. The keys are part of the demo's API."""
        return {
            "rows": self.rows,
            "without_text": self.without_text,
            "other_language": self.other_language,
            "sarcastic": self.sarcastic,
            "non_sarcastic": self.non_sarcastic,
            "without_words": self.without_words,
            "unreadable": self.unreadable,
            "repeated": self.repeated,
            "not_comments": self.not_comments,
        }

    def __str__(self) -> str:
        parts = [format_count(self.rows, "row"), f"{self.without_text:,} without text"]
        optional_counts = {
            "without words": self.without_words,
            "in other languages": self.other_language,
            "unreadable": self.unreadable,
            "repeated": self.repeated,
            "with a header or total": self.not_comments,
        }
        parts += [f"{count:,} {phrase}" for phrase, count in optional_counts.items() if count]
        if self.labeled:
            parts.append(f"{self.sarcastic:,} of {self.labeled:,} labelled sarcastic ({self.share:.1%})")
        return ", ".join(parts)


def count_outcomes(group_indices: np.ndarray, outcomes: np.ndarray, group_count: int) -> np.ndarray:
    """Return row counts of shape [group, outcome]."""
    cell_indices = group_indices.astype(np.intp) * len(RowOutcome) + outcomes
    return np.bincount(cell_indices, minlength=group_count * len(RowOutcome)).reshape(-1, len(RowOutcome))
