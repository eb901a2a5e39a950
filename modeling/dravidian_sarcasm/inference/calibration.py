"""Converts scores to probabilities by Platt scaling."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from dravidian_sarcasm.persistence.layout import CALIBRATION_FILE

EPSILON = 1e-7


@dataclass(frozen=True)
class Calibration:
    """probability = sigmoid(slope * logit(score) + intercept)."""

    slope: float
    intercept: float

    @classmethod
    def load(cls, checkpoint_directory: Path) -> Self | None:
        """Return the checkpoint's calibration, or None if it has none."""
        if not (path := checkpoint_directory / CALIBRATION_FILE).is_file():
            return None
        stored = json.loads(path.read_bytes())
        return cls(float(stored["slope"]), float(stored["intercept"]))

    def save(self, checkpoint_directory: Path) -> None:
        stored = {"slope": self.slope, "intercept": self.intercept}
        (checkpoint_directory / CALIBRATION_FILE).write_text(json.dumps(stored) + "\n", "utf-8")

    def compute_probabilities(self, scores: np.ndarray) -> np.ndarray:
        clipped = scores.astype(np.float64).clip(EPSILON, 1 - EPSILON)
        logits = self.slope * np.log(clipped / (1 - clipped)) + self.intercept
        return (0.5 + 0.5 * np.tanh(logits / 2)).astype(np.float32)
