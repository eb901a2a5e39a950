"""Metrics, confidence intervals, paired tests and dataset audits, for any system's predictions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dravidian_sarcasm.evaluation.audit import audit_files, audit_task
    from dravidian_sarcasm.evaluation.comparison import compare
    from dravidian_sarcasm.evaluation.files import evaluate_files
    from dravidian_sarcasm.evaluation.html_report import write_html
    from dravidian_sarcasm.evaluation.results import Evaluation, evaluate_labels
    from dravidian_sarcasm.evaluation.text_report import format_audit, format_report

__all__ = [
    "Evaluation",
    "audit_files",
    "audit_task",
    "compare",
    "evaluate_files",
    "evaluate_labels",
    "format_audit",
    "format_report",
    "write_html",
]
_EXPORT_MODULES = {
    "Evaluation": "results",
    "audit_files": "audit",
    "audit_task": "audit",
    "compare": "comparison",
    "evaluate_files": "files",
    "evaluate_labels": "results",
    "format_audit": "text_report",
    "format_report": "text_report",
    "write_html": "html_report",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the metric modules load neither Arrow nor Jinja.
    if name in _EXPORT_MODULES:
        return getattr(import_module(f"{__name__}.{_EXPORT_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
