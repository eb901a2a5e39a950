"""The JSON results of `evaluate` and `audit`. Their keys are stored in metrics.json: never rename one."""

from typing import NotRequired, TypedDict


class SummaryMetrics(TypedDict):
    macro_f1: float
    accuracy: float


class ClassMetrics(TypedDict):
    precision: float
    recall: float
    f1: float
    support: int


class MajorityBaseline(SummaryMetrics):
    label: str


class SliceMetrics(TypedDict):
    name: str
    count: int
    sarcastic_share: float
    macro_f1: float | None  # None if the slice has one gold class
    accuracy: float
    macro_f1_ci: list[float] | None


class ScoreBand(TypedDict):
    low: float
    high: float
    count: int
    sarcastic_share: float | None


class ThresholdMetrics(TypedDict):
    """The metrics if every score at or above `threshold` were labelled Sarcastic."""

    threshold: float
    count: int  # of rows at or above the threshold
    precision: float | None  # None if count is 0
    recall: float
    f1: float
    macro_f1: float


class Comparison(TypedDict):
    baseline: str
    difference: float
    difference_ci: list[float]
    p_value: float
    p_value_holm: float


class EvaluationRecord(TypedDict):
    """The result of `Evaluation.to_dict`. `Evaluation` documents the fields."""

    name: str
    rows: str
    count: int
    unlabelled: int
    macro_f1: float
    accuracy: float
    macro_f1_ci: list[float]
    report: dict[str, ClassMetrics]
    confusion: list[list[int]]
    majority: MajorityBaseline
    slices: dict[str, list[SliceMetrics]]
    auc: float | None
    average_precision: float | None
    score_bands: list[ScoreBand]
    thresholds: NotRequired[list[ThresholdMetrics]]  # absent before version 0.6.0
    signature: str
    comparison: Comparison | None
    notes: list[str]


class DuplicateCounts(TypedDict):
    repeated: int
    surplus_rows: int
    conflicting: int


class ScriptStatistics(TypedDict):
    share: float
    sarcastic_share: float | None


class LengthStatistics(TypedDict):
    median: int
    percentile_99: int
    longest: int


class SplitAudit(TypedDict):
    rows: int
    without_text: int
    labels: dict[str, int]  # by label name, and "unlabelled"
    sarcastic_share: float | None
    scripts: dict[str, ScriptStatistics]
    length: LengthStatistics
    distinct_words: int
    unseen_words: float | None
    duplicates: DuplicateCounts


class SplitOverlap(TypedDict):
    split: str
    found_in: str
    verbatim: int
    matching: int
    conflicting: int | None  # None if either split has no labels


class AuditReport(TypedDict):
    splits: dict[str, SplitAudit]
    duplicates: DuplicateCounts
    overlap: list[SplitOverlap]
