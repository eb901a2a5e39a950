"""The shared task's extra data: HopeEDI, and DravidianCodeMix with its sentiment and offence labels."""

from dataclasses import dataclass

from dravidian_sarcasm_data.corpora.download import DataDirectory, compute_file_hashes, resolve_source_files
from dravidian_sarcasm_data.corpora.dravidian_codemix import CODEMIX_ARCHIVE, read_codemix_rows
from dravidian_sarcasm_data.corpora.hope_edi import read_hope_texts, resolve_hope_files


@dataclass
class ExtraData:
    """Unfiltered rows. They include most of the task's dev and test comments, which callers must drop."""

    texts: list[str]
    sentiment: list[str | None]
    offensive: list[str | None]
    hashes: dict[str, str]


def load_extra(language: str, data_dir: DataDirectory = None) -> ExtraData:
    """Load the extra data of one language.

    Args:
        language: `tamil` or `malayalam`.
        data_dir: A directory of source files. The default is `$DRAVIDIAN_SARCASM_DATA`, or else a download.

    Returns:
        The HopeEDI rows, whose labels are None, followed by the DravidianCodeMix rows.

    Raises:
        InputError: A source file is missing, malformed or cannot be downloaded.
    """
    hope_paths = resolve_hope_files(language, data_dir)
    (archive_path,) = resolve_source_files(CODEMIX_ARCHIVE, data_dir)
    rows = [
        *((text, None, None) for path in hope_paths for text in read_hope_texts(path)),
        *read_codemix_rows(archive_path, language),
    ]
    return ExtraData(
        texts=[text for text, _, _ in rows],
        sentiment=[sentiment for _, sentiment, _ in rows],
        offensive=[offensive for _, _, offensive in rows],
        hashes=compute_file_hashes([*hope_paths, archive_path]),
    )
