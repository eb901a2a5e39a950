"""Renders this package's templates, and writes a repository's card and licence file."""

from collections.abc import Iterable
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from dravidian_sarcasm.hub import notices
from dravidian_sarcasm.hub.repositories import PROJECT
from dravidian_sarcasm.hub.synchronization import CARD_FILE
from dravidian_sarcasm.reporting.rendering import render_template
from dravidian_sarcasm_data.corpora.types import CorpusSpec


def render_hub_template(name: str, **values: Any) -> str:
    return render_template("dravidian_sarcasm.hub", name, notices=notices, **values)


def write_card_and_license(directory: Path, card: str, corpora: Iterable[CorpusSpec]) -> None:
    """Write `card`, and the licence file that its metadata links to, which credits `corpora`."""
    code_license = distribution(PROJECT).read_text("licenses/LICENSE")
    license_text = render_hub_template("license.md", corpora=list(corpora), code_license=code_license)
    (directory / CARD_FILE).write_bytes(card.encode())
    (directory / notices.LICENSE_FILE).write_bytes(license_text.encode())
