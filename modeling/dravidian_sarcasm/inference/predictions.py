"""The result types of scoring."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dravidian_sarcasm.inference.calibration import Calibration
from dravidian_sarcasm_data.labels import LABELS, THRESHOLD, apply_threshold

DECIMALS = 4
_LABEL_NAMES = np.array([*LABELS, None], object)  # label id -1 indexes None


class PredictionStatus(IntEnum):
    SCORED = 0
    EMPTY_TEXT = 1
    NO_WORDS = 2  # only emoji, digits, punctuation, handles, URLs or a deletion marker
    UNSUPPORTED_LANGUAGE = 3


class Prediction(NamedTuple):
    """One comment's result. `label` and `score` are None unless the comment was scored."""

    label: str | None
    score: float | None
    language: str | None


class WordEffect(NamedTuple):
    word: str
    effect: float  # the comment's score minus its score without this word


@dataclass(frozen=True)
class PredictionBatch:
    """The results for a sequence of comments, as arrays of shape [comment].

    Attributes:
        scores: float32 from 0 to 1; NaN where the status is not SCORED.
        languages: Language names; None where there are no words.
        statuses: `PredictionStatus` values, as int8.
        calibrations: The calibration of each language's model, if it has one.
    """

    scores: np.ndarray
    languages: np.ndarray
    statuses: np.ndarray
    calibrations: Sequence[tuple[str, Calibration]] = ()

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def label_ids(self) -> np.ndarray:
        """1 for Sarcastic, 0 for Non-sarcastic, and -1 where there is no score."""
        return apply_threshold(self.scores)

    @cached_property
    def labels(self) -> np.ndarray:
        """Label names; None where there is no score."""
        return _LABEL_NAMES[self.label_ids]

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Calibrated probabilities of sarcasm; NaN where there is no score or no calibration."""
        probabilities = np.full(len(self), np.nan, np.float32)
        for language, calibration in self.calibrations:
            rows = self.languages == language
            probabilities[rows] = calibration.compute_probabilities(self.scores[rows])
        return probabilities

    def to_predictions(self) -> list[Prediction]:
        """Return one `Prediction` for each comment."""
        rows = zip(self.labels.tolist(), self.scores.tolist(), self.languages.tolist(), strict=True)
        return [Prediction(label, score if label else None, language) for label, score, language in rows]


def round_scores(scores: ArrayLike) -> np.ndarray:
    """Round for output. A score below THRESHOLD is never rounded up to it, which would change its label."""
    exact = np.asarray(scores, np.float64)
    upper_bounds = np.where(exact < THRESHOLD, THRESHOLD - 10**-DECIMALS, 1)
    return np.minimum(exact, upper_bounds).round(DECIMALS)
