"""A scikit-learn classifier over the same training code as `dravidian-sarcasm train`."""

import random
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from dravidian_sarcasm.inference.batching import iterate_text_batches
from dravidian_sarcasm.inference.calibration import EPSILON
from dravidian_sarcasm.inference.detector import Detector
from dravidian_sarcasm.persistence.checkpoint import read_config, resolve_checkpoint
from dravidian_sarcasm.training.config import get_recipe_name
from dravidian_sarcasm.training.recipes import BALANCE_MODES, RECIPES, Recipe
from dravidian_sarcasm_data.corpora.types import Examples, LabelSource
from dravidian_sarcasm_data.errors import InputError, require_extra
from dravidian_sarcasm_data.labels import apply_threshold, parse_label

require_extra("train", "SarcasmClassifier")

from scipy.special import logit  # noqa: E402
from sklearn.base import BaseEstimator, ClassifierMixin  # noqa: E402
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402

MIN_TUNING_FOLD_COUNT = 3


def _convert_to_texts(X: Any) -> list[str]:
    if isinstance(X, str):
        raise InputError("X must be a sequence of comments, got one string; put it in a list")
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) == 2:
        if shape[1] != 1:
            raise InputError(f"X must be one column of comments, got shape {shape}; select the text column")
        X = np.asarray(X)[:, 0]
    return [text for batch in iterate_text_batches(X) for text in batch]


@contextmanager
def _preserve_random_states() -> Iterator[None]:
    """Training seeds the global generators, which the caller's unseeded splitters also draw from."""
    import torch

    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


@contextmanager
def _hide_transformers_progress() -> Iterator[None]:
    from transformers import logging

    was_enabled = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if was_enabled:
            logging.enable_progress_bar()


class SarcasmClassifier(ClassifierMixin, BaseEstimator):
    """A binary classifier of comments, trained from scratch or adapted from a checkpoint.

    `predict` applies a threshold tuned for macro-F1, so it need not be the argmax of `predict_proba`.

    Args:
        init_from: A bundled model's name, a directory or a Hub id to adapt. None trains a new model.
        recipe: "subword", "paper" or "transformer". The default is that of `init_from`, or else "subword".
        encoder: The pretrained encoder of a new transformer model.
        epochs: The default is the recipe's, or with `init_from`, the result of cross-validation.
        balance: "none", "weights", "oversample" or "undersample".
        pos_label: The class that means sarcastic. The default is the class whose name says so, such as
            "Sarcastic", "yes" or 1, or else `classes_[1]`.
        device: "cpu", "cuda" or "cuda:N". The default is CUDA if it is available.
        random_state: The seed of the splits, the initial weights and the batch order.

    Attributes:
        classes_: The two class labels, sorted.
        pos_label_: The class that the model scores as sarcastic.
        detector_: The fitted model, as a `Detector`.
    """

    def __init__(
        self,
        init_from: str | PathLike[str] | None = None,
        *,
        recipe: str | None = None,
        encoder: str | None = None,
        epochs: int | None = None,
        balance: str = "none",
        pos_label: Any = None,
        device: str | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.init_from = init_from
        self.recipe = recipe
        self.encoder = encoder
        self.epochs = epochs
        self.balance = balance
        self.pos_label = pos_label
        self.device = device
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = tags.classifier_tags.multi_class = False
        return tags

    def _build_recipe(self, checkpoint: Path | None) -> Recipe:
        default_name = "transformer" if self.encoder else "subword"
        inherited_name = get_recipe_name(checkpoint) if checkpoint else None
        name = self.recipe or inherited_name or default_name
        if name not in RECIPES:
            raise InputError(f"recipe must be one of {', '.join(RECIPES)}, got {name!r}")
        if inherited_name not in (None, name):
            raise InputError(f"init_from is a {inherited_name} model, but recipe is {name!r}; omit recipe")
        if self.encoder and (name != "transformer" or checkpoint):
            raise InputError("encoder is for a new transformer model; omit it, or omit recipe and init_from")
        if self.balance not in BALANCE_MODES:
            raise InputError(f"balance must be one of {', '.join(BALANCE_MODES)}, got {self.balance!r}")
        if self.epochs is not None and not (isinstance(self.epochs, Integral) and self.epochs >= 1):
            raise InputError(f"epochs must be None or an integer of at least 1, got {self.epochs!r}")
        recipe = replace(RECIPES[name], balance=self.balance, encoder=self.encoder or RECIPES[name].encoder)
        return recipe.replace_optimizer(epochs=int(self.epochs or recipe.optimizer.epochs))

    def _find_positive_index(self, classes: list[Any]) -> int:
        if self.pos_label is not None:
            if self.pos_label not in classes:
                raise InputError(f"pos_label must be one of {classes}, got {self.pos_label!r}")
            return classes.index(self.pos_label)
        first_label, second_label = (parse_label(str(name)) for name in classes)
        is_reversed = isinstance(classes[0], str) and (first_label == 1 or second_label == 0)
        return 0 if is_reversed else 1

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train the model, its threshold and its calibration.

        Args:
            X: Comments, of shape [comment] or [comment, 1]. None and NaN are empty comments.
            y: Their labels, of shape [comment]: any two values, with at least three comments of each.

        Returns:
            The fitted classifier.

        Raises:
            ValueError: A parameter is invalid, the lengths differ, or `y` does not have two classes.
            TypeError: `X` holds something other than text.
        """
        from dravidian_sarcasm.training.fitting import fit_model
        from dravidian_sarcasm.training.saving import save_checkpoint
        from dravidian_sarcasm.training.splits import (
            HOLDOUT_FOLD_COUNT,
            require_enough_examples,
            split_holdout,
        )
        from dravidian_sarcasm.training.supervised import FitOptions
        from dravidian_sarcasm.training.threshold import MIN_ROWS_PER_LABEL

        checkpoint = None if self.init_from is None else resolve_checkpoint(self.init_from)
        recipe = self._build_recipe(checkpoint)
        if y is None:
            raise InputError("SarcasmClassifier requires y to be passed, but the target y is None")
        texts, y = _convert_to_texts(X), column_or_1d(y, warn=True)
        check_consistent_length(texts, y)
        check_classification_targets(y)
        classes, class_indices = np.unique(y, return_inverse=True)
        if len(classes) != 2:
            raise InputError(f"Only binary classification is supported. y has {len(classes)} class(es)")
        positive_index = self._find_positive_index(classes.tolist())
        examples = Examples.create(texts, class_indices == positive_index, LabelSource.USER)
        require_enough_examples(examples, "X")
        positive_fraction = float(examples.labels.mean())

        generator = check_random_state(self.random_state)
        seed = int(self.random_state if isinstance(self.random_state, Integral) else generator.randint(2**31))
        language = (read_config(checkpoint).get("language") if checkpoint else None) or "unknown"
        epochs = self.epochs and recipe.optimizer.epochs
        options = FitOptions(language, seed, checkpoint, device=self.device, adaptation_epochs=epochs)
        tuning = None
        if checkpoint is None:
            # A small sample holds out more than 10%, so that the calibration has enough rows.
            fold_count = int(np.bincount(examples.labels).min()) // (MIN_ROWS_PER_LABEL + 2)
            fold_count = int(np.clip(fold_count, MIN_TUNING_FOLD_COUNT, HOLDOUT_FOLD_COUNT))
            examples, tuning = split_holdout(examples, seed, fold_count)
        with (
            _preserve_random_states(),
            _hide_transformers_progress(),
            tempfile.TemporaryDirectory() as directory,
        ):
            fitted = fit_model(examples, recipe, options, tuning)
            save_checkpoint(fitted.module, fitted.calibration, Path(directory))
            self.detector_ = Detector.from_pretrained(Path(directory), device=self.device)
        self.classes_, self.pos_label_ = classes, classes[positive_index]
        self._positive_index, self._positive_fraction = positive_index, positive_fraction
        self._calibration = fitted.calibration
        return self

    def _compute_scores(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Return the scores, and the mask of comments without words, whose score is the class prior."""
        check_is_fitted(self)
        scores = self.detector_.predict_batch(_convert_to_texts(X)).scores.astype(np.float64)
        return np.nan_to_num(scores, nan=self._positive_fraction), np.isnan(scores)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the logit of each comment's score.

        Args:
            X: Comments, as for `fit`.

        Returns:
            An array of shape [comment], which is positive where `predict` gives `classes_[1]`.

        Raises:
            NotFittedError: `fit` has not been called.
        """
        logits = logit(self._compute_scores(X)[0].clip(EPSILON, 1 - EPSILON))
        return logits if self._positive_index else -logits

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return each comment's class. A comment without words gets the majority class.

        Args:
            X: Comments, as for `fit`.

        Returns:
            Values of `classes_`, of shape [comment].

        Raises:
            NotFittedError: `fit` has not been called.
        """
        labels = apply_threshold(self._compute_scores(X)[0])
        return self.classes_[(labels == self._positive_index).astype(int)]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return calibrated probabilities. Without enough rows to calibrate, warn and return the scores.

        Args:
            X: Comments, as for `fit`.

        Returns:
            An array of shape [comment, 2], with its columns in the order of `classes_`.

        Raises:
            NotFittedError: `fit` has not been called.
        """
        probabilities, has_no_words = self._compute_scores(X)
        if self._calibration is None:
            message = "fit had too few rows of one class to calibrate, so predict_proba returns raw scores"
            warnings.warn(message, stacklevel=2)
        else:
            probabilities[~has_no_words] = self._calibration.compute_probabilities(
                probabilities[~has_no_words]
            )
        columns = np.column_stack([1 - probabilities, probabilities])
        return columns if self._positive_index else columns[:, ::-1]
