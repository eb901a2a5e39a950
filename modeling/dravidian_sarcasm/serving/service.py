"""Validates requests and scores them. It imports no web framework, Arrow or ONNX Runtime."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from dravidian_sarcasm.serving.results import CommentResult, add_explanation, build_results
from dravidian_sarcasm_data.errors import PARAMETER, InputError

if TYPE_CHECKING:
    from dravidian_sarcasm.inference.async_detector import AsyncDetector
    from dravidian_sarcasm.inference.detector import Detector

AUTO_LANGUAGE = "auto"


@dataclass(frozen=True, kw_only=True)
class ServiceLimits:
    """The limits on one request.

    Attributes:
        max_text_characters: The length of one comment.
        max_texts: The number of comments.
        max_explained_texts: The number of comments, if explanations are requested.
        max_body_bytes: The size of an HTTP request's body.
        max_upload_bytes: The total size of the files uploaded to the demo.
        max_upload_files: The number of those files.
        max_unpacked_bytes: The total size of their archives' content.
        max_rows: The total number of their rows.
        file_retention_seconds: The time within which the demo deletes an upload or a result.
    """

    max_text_characters: int = 20_000
    max_texts: int = 10_000
    max_explained_texts: int = 100
    max_body_bytes: int = 10_000_000
    max_upload_bytes: int = 100_000_000
    max_upload_files: int = 50
    max_unpacked_bytes: int = 500_000_000
    max_rows: int = 1_000_000
    file_retention_seconds: int = 900

    def validate_texts(self, texts: Sequence[object], *, explain: bool = False) -> list[str]:
        """Check comments against the limits. No message quotes a comment.

        Args:
            texts: The comments. None is empty text.
            explain: Whether explanations are requested.

        Returns:
            The comments as strings.

        Raises:
            InputError: There are too many comments, or one is too long or is not a string.
        """
        max_count = self.max_explained_texts if explain else self.max_texts
        if len(texts) > max_count:
            raise InputError(
                f"at most {max_count:,} comments can be {'explained' if explain else 'scored'} at a time, "
                f"got {len(texts):,}; split them"
            )
        strings = []
        for index, text in enumerate(texts):
            if isinstance(text, str) and len(text) <= self.max_text_characters:
                strings.append(text)
            elif text is None:
                strings.append("")
            else:
                subject = "a comment" if len(texts) == 1 else f"the comment at index {index}"
                raise InputError(
                    f"{subject} must have at most {self.max_text_characters:,} characters, got {len(text):,}"
                    if isinstance(text, str)
                    else f"{subject} must be a string, got {type(text).__name__}"
                )
        return strings


DEFAULT_LIMITS = ServiceLimits()


class PredictionService:
    """Scores comments with one of several models. An instance is thread-safe.

    Args:
        detectors: The Detectors by name. The first is the default.
        limits: The limits on one request.
    """

    def __init__(self, detectors: Mapping[str, Detector], limits: ServiceLimits = DEFAULT_LIMITS) -> None:
        self.limits = limits
        self.model_names = list(detectors)
        self._detectors = {
            name: {AUTO_LANGUAGE: detector, **detector.split_by_language()}
            for name, detector in detectors.items()
        }

    @classmethod
    def from_pretrained(
        cls, *models: str, revision: str | None = None, limits: ServiceLimits = DEFAULT_LIMITS
    ) -> Self:
        """Load each model once.

        Args:
            models: Names for `Detector.from_pretrained`. The default is `auto`.
            revision: The branch, tag or commit of a Hub model.
            limits: The limits on one request.

        Returns:
            The service.

        Raises:
            InputError: A model is unknown, corrupt or cannot be downloaded.
        """
        from dravidian_sarcasm.inference.detector import Detector

        detectors = {
            get_public_name(model): Detector.from_pretrained(model, revision=revision)
            for model in models or ("auto",)
        }
        return cls(detectors, limits)

    def get_languages(self, model: str | None = None) -> list[str]:
        """List the values that `language` accepts.

        Args:
            model: One of `model_names`. The default is the first.

        Returns:
            `auto`, followed by the model's languages.

        Raises:
            InputError: `model` is unknown.
        """
        return list(_select_choice(self._detectors, model, "model"))

    def get_detector(self, model: str | None = None, language: str | None = None) -> Detector:
        """Select a Detector.

        Args:
            model: One of `model_names`. The default is the first.
            language: One of the model's languages, which skips language identification, or `auto`.

        Returns:
            The Detector.

        Raises:
            InputError: `model` or `language` is unknown.
        """
        return _select_choice(_select_choice(self._detectors, model, "model"), language, "language")

    def predict_texts(
        self,
        texts: Sequence[object],
        *,
        model: str | None = None,
        language: str | None = None,
        explain: bool = False,
    ) -> list[CommentResult]:
        """Score comments.

        Args:
            texts: The comments.
            model: As for `get_detector`.
            language: As for `get_detector`.
            explain: Add `words` and `read_characters` to each result.

        Returns:
            One result for each comment, in order.

        Raises:
            InputError: An argument is invalid or exceeds the limits.
        """
        detector = self.get_detector(model, language)
        strings = self.limits.validate_texts(texts, explain=explain)
        results = build_results(detector.predict_batch(strings))
        if explain:
            for result, text, effects in zip(results, strings, detector.explain(strings), strict=True):
                add_explanation(result, effects, detector.count_read_characters(text))
        return results


class AsyncPredictionService:
    """`PredictionService` for Pyodide, where files are fetched and graphs are run asynchronously.

    Args:
        limits: The limits on one request.
        callbacks: `fetch_file` and `create_session`, as for `AsyncDetector`.
    """

    def __init__(self, limits: ServiceLimits = DEFAULT_LIMITS, **callbacks: Any) -> None:
        self.limits = limits
        self._callbacks = callbacks
        self._detectors: dict[str, AsyncDetector] = {}

    async def predict_texts(
        self, texts: Sequence[object], *, model: str = "auto", explain: bool = False
    ) -> list[CommentResult]:
        """As `PredictionService.predict_texts`. `model` is `auto`, `fire2024` or a bundled model's name."""
        from dravidian_sarcasm.inference.async_detector import AsyncDetector

        strings = self.limits.validate_texts(texts, explain=explain)
        if model not in self._detectors:
            self._detectors[model] = AsyncDetector(model, **self._callbacks)
        detector = self._detectors[model]
        results = build_results(await detector.predict_batch(strings))
        if explain:
            for result, text, effects in zip(results, strings, await detector.explain(strings), strict=True):
                add_explanation(result, effects, await detector.count_read_characters(text))
        return results


def get_public_name(model: str) -> str:
    """Return the name of `model` that clients see. It omits a directory's parents."""
    directory = Path(model).expanduser()
    return f"./{directory.resolve().name}" if directory.is_dir() else model


def _select_choice[T](choices: Mapping[str, T], name: object, parameter: str) -> T:
    if name is None:
        return next(iter(choices.values()))
    if isinstance(name, str) and name in choices:
        return choices[name]
    # The value is not quoted: with swapped arguments it would be a comment.
    raise InputError(f"{PARAMETER} must be one of {', '.join(choices)}", parameter=parameter)
