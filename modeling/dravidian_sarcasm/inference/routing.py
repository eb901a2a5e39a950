"""Decides, for each comment, which model scores it or why none does."""

from collections.abc import Collection, Sequence

import numpy as np

from dravidian_sarcasm.bilstm.features import FeatureExtractor
from dravidian_sarcasm.inference.calibration import Calibration
from dravidian_sarcasm.inference.language_identifier import LanguageIdentifier
from dravidian_sarcasm.inference.predictions import PredictionBatch, PredictionStatus
from dravidian_sarcasm.inference.scripts import LATIN_SCRIPT, NO_SCRIPT, SCRIPTS, find_group_scripts
from dravidian_sarcasm.inference.text_batch import TextBatch
from dravidian_sarcasm.inference.word_groups import WordGroup
from dravidian_sarcasm_data.languages import OTHER_LANGUAGE

MIXED_IN_LANGUAGE = "english"  # part of every code-mixed corpus, so any family can score it
# In logits: a language that the family has no model for must win by this, as `other` must by the bias.
UNSUPPORTED_MARGIN = 2.0
# What platforms put in place of a comment.
DELETION_MARKERS = frozenset({"[removed]", "[deleted]", "[removed by reddit]", "[unavailable]"})
# A comment without words keeps these logits, which then win. One word cancels them.
NO_WORDS_LOGIT, EMPTY_TEXT_LOGIT, CANCELING_LOGIT = 1e6, 2e6, -1e9


class Router:
    """A route is an index into `languages`, or one of the two after them: no words, and empty text.

    A comment's route is the largest of its logits, which are a bias plus the sum of its words' logits.
    """

    def __init__(
        self,
        model_languages: Collection[str],
        extractor: FeatureExtractor,
        identifier: LanguageIdentifier | None,
    ) -> None:
        self._extractor, self._identifier = extractor, identifier
        languages = identifier.classes if identifier else list(model_languages)
        self.scored_routes = {languages.index(language): language for language in model_languages}
        self._no_words_route = len(languages)
        self._fallback_route = None
        if MIXED_IN_LANGUAGE in languages and MIXED_IN_LANGUAGE not in model_languages:
            self._fallback_route = languages.index(MIXED_IN_LANGUAGE)
        self._languages = np.array([*languages, None, None], object)
        statuses = [
            PredictionStatus.SCORED if language in model_languages else PredictionStatus.UNSUPPORTED_LANGUAGE
            for language in languages
        ]
        self._statuses = np.array(
            [*statuses, PredictionStatus.NO_WORDS, PredictionStatus.EMPTY_TEXT], np.int8
        )

        # Checkpoints of formats 1 and 2 score every non-empty text.
        self._rejects_wordless = extractor != FeatureExtractor()
        margins = [
            UNSUPPORTED_MARGIN * (name not in (*model_languages, MIXED_IN_LANGUAGE, OTHER_LANGUAGE))
            for name in languages
        ]
        bias = identifier.bias - margins if identifier else [0]
        no_words_logit = NO_WORDS_LOGIT if self._rejects_wordless else CANCELING_LOGIT
        self._bias = np.array([*bias, no_words_logit, EMPTY_TEXT_LOGIT], np.float32)
        self._script_logits = np.full((len(SCRIPTS), len(self._bias)), CANCELING_LOGIT, np.float32)
        self._script_logits[:, : len(languages)] = identifier.script_logits if identifier else 0
        self._script_logits[NO_SCRIPT, self._no_words_route] = 0

    def compute_logits(self, batch: TextBatch) -> np.ndarray:
        """Return [comment, route]."""
        cache, word_indices, starts, _ = batch.encode_texts(self._extractor)
        table, rows = cache.look_up_rows(
            word_indices, self._bias, self._compute_word_logits, fill_new_words=True
        )
        return np.add.reduceat(table.take(rows, axis=0), starts)

    def compute_routes(self, batch: TextBatch) -> np.ndarray:
        logits = self.compute_logits(batch)
        routes = logits.argmax(1)
        if self._fallback_route is not None and len(rows := (routes == self._fallback_route).nonzero()[0]):
            scored_routes = np.array(list(self.scored_routes))
            routes[rows] = scored_routes[logits[rows][:, scored_routes].argmax(1)]
        if self._rejects_wordless:
            for row, text in enumerate(batch.texts):
                if "[" in text and text.strip().lower() in DELETION_MARKERS:
                    routes[row] = self._no_words_route
        return routes

    def group_rows(self, routes: np.ndarray) -> list[tuple[str, np.ndarray]]:
        """Return each language that has a model and comments, with the row indices of those comments."""
        present_routes = self.scored_routes.keys() & routes.tolist()
        return [(self.scored_routes[route], (routes == route).nonzero()[0]) for route in present_routes]

    def create_predictions(
        self, scores: np.ndarray, routes: np.ndarray, calibrations: Sequence[tuple[str, Calibration]]
    ) -> PredictionBatch:
        return PredictionBatch(scores, self._languages[routes], self._statuses[routes], calibrations)

    def _compute_word_logits(self, group: WordGroup) -> np.ndarray:
        scripts = find_group_scripts(group)
        logits = self._script_logits.take(scripts, axis=0)
        if self._identifier and len(columns := (scripts == LATIN_SCRIPT).nonzero()[0]):
            logits[columns, : self._no_words_route] = self._identifier.compute_latin_logits(group, columns)
        return logits
