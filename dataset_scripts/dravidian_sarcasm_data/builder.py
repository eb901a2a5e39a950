"""The shared task and the general dataset as `datasets` objects and Parquet files."""

import hashlib
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import datasets
import pyarrow.parquet as pq

from dravidian_sarcasm_data.comments.reading import Comments
from dravidian_sarcasm_data.corpora.download import DataDirectory, MissingSourceError
from dravidian_sarcasm_data.corpora.fire2024 import TASK_LANGUAGES, compute_task_hashes, read_task
from dravidian_sarcasm_data.corpora.registry import load_general_splits
from dravidian_sarcasm_data.filesystem import compute_sha256
from dravidian_sarcasm_data.labels import LABELS
from dravidian_sarcasm_data.languages import LANGUAGES

logger = logging.getLogger(__name__)

GENERAL_PREFIX = "general-"
VERSION = datasets.Version("1.0.0")
FEATURES = datasets.Features(
    {
        "id": datasets.Value("string"),
        "text": datasets.Value("string"),
        "label": datasets.ClassLabel(names=list(LABELS)),
    }
)
GENERAL_FEATURES = datasets.Features(
    FEATURES
    | {"target": datasets.Value("float32")}
    | {name: datasets.Value("string") for name in ("label_source", "category")}
)


class DravidianSarcasmConfig(datasets.BuilderConfig):
    def create_config_id(self, *args: Any, **kwargs: Any) -> str:
        """Name the cache after the files' content: after their path, it would outlive a change to them."""
        content = "".join(compute_task_hashes(self.name, self.data_dir).values())
        return f"{self.name}-{hashlib.sha256(content.encode()).hexdigest()[:16]}"


class DravidianSarcasm(datasets.GeneratorBasedBuilder):
    BUILDER_CONFIG_CLASS = DravidianSarcasmConfig
    BUILDER_CONFIGS: ClassVar = [DravidianSarcasmConfig(name, VERSION) for name in TASK_LANGUAGES]

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(
            description="YouTube comments from the sarcasm task of DravidianCodeMix@FIRE-2024.",
            features=FEATURES,
        )

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        # Read here, because `datasets` hides an error raised while generating behind one of its own.
        splits = read_task(self.config.name, self.config.data_dir)
        return [datasets.SplitGenerator(name, {"comments": comments}) for name, comments in splits.items()]

    def _generate_examples(self, comments: Comments) -> Iterator[tuple[int, dict[str, Any]]]:
        assert comments.ids and comments.texts and comments.labels is not None
        rows = zip(comments.ids, comments.texts, comments.labels.tolist(), strict=True)
        for index, row in enumerate(rows):
            yield index, dict(zip(FEATURES, row, strict=True))


def load_task(language: str, data_dir: DataDirectory = None) -> datasets.DatasetDict:
    """Load the FIRE-2024 shared task.

    Args:
        language: `tamil` or `malayalam`.
        data_dir: A directory of source files. The default is `$DRAVIDIAN_SARCASM_DATA`, or else a download.

    Returns:
        The splits `train`, `validation` and `test`, with the columns `id`, `text` and `label`.

    Raises:
        InputError: The language is unknown, or a source file is missing, malformed or cannot be downloaded.
    """
    compute_task_hashes(language, data_dir)  # validates `language` before the library does
    builder = DravidianSarcasm(config_name=language, data_dir=str(data_dir) if data_dir else None)
    builder.download_and_prepare()
    return builder.as_dataset()


def load_general(language: str, data_dir: DataDirectory = None) -> datasets.DatasetDict:
    """Load the general dataset.

    Args:
        language: `tamil`, `malayalam`, `kannada` or `english`.
        data_dir: A directory of source files. The default is `$DRAVIDIAN_SARCASM_DATA`, or else a download.

    Returns:
        The shared task's splits and columns, and also `target` (0 to 1), `label_source` and `category`.

    Raises:
        InputError: The language is unknown, or a source file is missing, malformed or cannot be downloaded.
    """
    splits = datasets.DatasetDict()
    for split, examples in load_general_splits(language, data_dir).items():
        columns = {
            "id": [f"{split}_{number:02}" for number in range(1, len(examples) + 1)],
            "text": examples.texts,
            "label": examples.labels,
            "target": examples.targets,
            "label_source": examples.label_sources.tolist(),
            "category": examples.categories.tolist(),
        }
        splits[split] = datasets.Dataset.from_dict(columns, GENERAL_FEATURES)
    return splits


def write_parquet(output_directory: str | Path, data_dir: DataDirectory = None) -> list[dict[str, Any]]:
    """Write every config and split as Parquet, and return the dataset card's `configs`."""
    configs = {language: load_task(language, data_dir) for language in TASK_LANGUAGES}
    try:
        configs |= {f"{GENERAL_PREFIX}{name}": load_general(name, data_dir) for name in LANGUAGES}
    except MissingSourceError as error:
        logger.warning("omitting the general configs: %s", str(error).partition(";")[0])
    card_configs = []
    for config_name, splits in configs.items():
        directory = Path(output_directory) / config_name
        directory.mkdir(parents=True, exist_ok=True)
        data_files = []
        for split, rows in splits.items():
            path = directory / f"{split}.parquet"
            pq.write_table(rows.data.table, path)
            # `load_dataset` caches by file name, so the name has to change with the content.
            path = path.replace(path.with_stem(f"{split}-{compute_sha256(path)[:16]}"))
            data_files.append({"split": str(split), "path": f"{config_name}/{path.name}"})
        card_configs.append({"config_name": config_name, "data_files": data_files})
    return card_configs
