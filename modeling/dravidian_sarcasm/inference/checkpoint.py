"""The documented import path of `BUNDLED`, the directory of the bundled checkpoints."""

from dravidian_sarcasm.persistence.registry import BUNDLED

__all__ = ["BUNDLED"]
