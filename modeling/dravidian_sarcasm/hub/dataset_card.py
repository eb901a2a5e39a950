"""The dataset card. Every figure is computed from the staged files or from their sources."""

from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from huggingface_hub import DatasetCardData

from dravidian_sarcasm.evaluation import audit_task
from dravidian_sarcasm.evaluation.audit_tables import build_audit_tables
from dravidian_sarcasm.hub.cards import TAGS
from dravidian_sarcasm.hub.notices import LICENSE_METADATA
from dravidian_sarcasm.hub.rendering import render_hub_template, write_card_and_license
from dravidian_sarcasm.reporting.tables import ReportTable
from dravidian_sarcasm_data.builder import GENERAL_PREFIX
from dravidian_sarcasm_data.corpora.download import DataDirectory, read_pinned_files
from dravidian_sarcasm_data.corpora.fire2024 import FIRE2024, compute_task_hashes
from dravidian_sarcasm_data.corpora.registry import CORPORA
from dravidian_sarcasm_data.corpora.types import SPLITS
from dravidian_sarcasm_data.languages import LANGUAGES, OTHER_LANGUAGE


def _build_source_table(directory: Path, general_configs: list[dict[str, Any]]) -> ReportTable:
    """Tabulate the row count and the sarcastic fraction of each config, label source and split."""
    counts: dict[tuple[str, str], dict[str, Counter[int]]] = {}
    for config in general_configs:
        for data_file in config["data_files"]:
            columns = pq.read_table(directory / data_file["path"], columns=["label_source", "label"])
            for (source, label), count in Counter(zip(*columns.to_pydict().values(), strict=True)).items():
                splits = counts.setdefault((config["config_name"], source), {})
                splits.setdefault(data_file["split"], Counter())[label] = count

    def format_cell(label_counts: Counter[int] | None) -> str:
        if not label_counts:
            return "0"
        return f"{label_counts.total():,} ({label_counts[1] / label_counts.total():.0%})"

    rows = [[*key, *(format_cell(splits.get(split)) for split in SPLITS)] for key, splits in counts.items()]
    return ReportTable("Rows (sarcastic)", ["config", "label_source", *SPLITS], rows)


def write_dataset_card(
    directory: Path, configs: list[dict[str, Any]], data_dir: DataDirectory, dataset_id: str
) -> None:
    """Write the card of the Parquet files in `directory`, which `configs` lists."""
    general_configs = [config for config in configs if config["config_name"].startswith(GENERAL_PREFIX)]
    corpora = [FIRE2024]
    if general_configs:
        corpora = [corpus for corpus in CORPORA.values() if OTHER_LANGUAGE not in corpus.languages]
    languages = {config["config_name"].removeprefix(GENERAL_PREFIX) for config in configs} | {"english"}
    hashes = {
        name: digest
        for language in FIRE2024.languages
        for name, digest in compute_task_hashes(language, data_dir).items()
    }
    metadata = DatasetCardData(
        pretty_name="Sarcasm in code-mixed Dravidian comments",
        language=[language.iso_code for name, language in LANGUAGES.items() if name in languages],
        task_categories=["text-classification"],
        tags=TAGS,
        configs=configs,
        **LICENSE_METADATA,
    )
    card = render_hub_template(
        "dataset.md",
        metadata=metadata.to_yaml("\n"),
        dataset_id=dataset_id,
        general_names=[config["config_name"] for config in general_configs],
        source_table=_build_source_table(directory, general_configs),
        audits={
            language: build_audit_tables(audit_task(language, data_dir)) for language in FIRE2024.languages
        },
        corpora=corpora,
        hashes=hashes,
        is_pinned=set(hashes.values()) <= {pinned.sha256 for pinned in read_pinned_files().values()},
    )
    write_card_and_license(directory, card, corpora)
