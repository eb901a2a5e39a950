"""Sarcasm detection for code-mixed Tamil, Malayalam, Kannada and English comments."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from dravidian_sarcasm.version import __version__ as __version__

if TYPE_CHECKING:
    from dravidian_sarcasm.inference.detector import Detector
    from dravidian_sarcasm.inference.predictions import (
        Prediction,
        PredictionBatch,
        PredictionStatus,
        WordEffect,
    )
    from dravidian_sarcasm_data.errors import InputError

__all__ = ["Detector", "InputError", "Prediction", "PredictionBatch", "PredictionStatus", "WordEffect"]
_EXPORT_MODULES = {
    **dict.fromkeys(__all__, "dravidian_sarcasm.inference.predictions"),
    "Detector": "dravidian_sarcasm.inference.detector",
    "InputError": "dravidian_sarcasm_data.errors",
}

# ONNX Runtime reads this variable once, on import. Every entry point imports this package first.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    # Imported on first use, so that commands which score nothing do not load ONNX Runtime.
    if name in _EXPORT_MODULES:
        return getattr(import_module(_EXPORT_MODULES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
