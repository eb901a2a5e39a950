"""`predict` as a whole process: against the Detector, on many files with a report, and in each format."""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from common import COMMAND, ProcessUsage, measure_process, measure_seconds, publish_table
from dravidian_sarcasm import Detector
from dravidian_sarcasm_data.corpora.fire2024 import TASK_LANGUAGES, read_task
from dravidian_sarcasm_data.tables.formats import OUTPUT_FORMATS
from dravidian_sarcasm_data.tables.reading import BATCH_ROWS
from dravidian_sarcasm_data.tables.writing import write_table

REPORT_ROW_COUNTS, FILE_COUNT = (100_000, 1_000_000), 20
THROUGHPUT_ROW_COUNT = 500_000
FORMAT_ROW_COUNT = 50_000


def create_comments(row_count: int) -> pa.Table:
    """Return rows like a YouTube export's. Each text joins the halves of two dev or test comments."""
    generator, texts = np.random.default_rng(0), []
    for language in TASK_LANGUAGES:
        task = read_task(language)
        comments = [text.split() for split in ("validation", "test") for text in task[split].texts]
        prefixes = [" ".join(words[: len(words) // 2]) for words in comments]
        suffixes = [" ".join(words[len(words) // 2 :]) for words in comments]
        pairs = generator.integers(len(comments), size=(row_count // len(TASK_LANGUAGES), 2)).tolist()
        texts += [f"{prefixes[first]} {suffixes[second]}" for first, second in pairs]
    seconds = generator.integers(365 * 86_400, size=row_count).astype("timedelta64[s]")
    times = pa.array(np.datetime64("2026-01-01", "s") + seconds).cast(pa.string())
    return pa.table(
        {
            "id": [f"Ugx{index:020}" for index in range(row_count)],
            "video": [f"video{index // 1_000}" for index in range(row_count)],
            "published_at": pc.replace_substring(times, " ", "T"),
            "text": pa.array(texts).take(generator.permutation(row_count)),
        }
    )


def write_input(table: pa.Table, path: Path) -> Path:
    write_table(path, table.schema, [table], verbatim=True)
    return path


def measure_predict(input_path: Path, output_extension: str, *arguments: str | Path) -> ProcessUsage:
    output_path = input_path.with_name(f"out.{output_extension}")
    return measure_process(COMMAND, "predict", input_path, "-o", output_path, *arguments)


def benchmark_throughput(table: pa.Table, directory: Path) -> None:
    input_path, texts = write_input(table, directory / "in.csv"), table["text"].to_pylist()
    detector = Detector.from_pretrained()

    def score_texts() -> None:
        for start in range(0, len(texts), BATCH_ROWS):
            detector.scores(texts[start : start + BATCH_ROWS])

    detector_seconds = measure_seconds(score_texts)
    seconds_by_name = {
        "`Detector.scores`, loaded, on strings in memory": detector_seconds,
        "`predict`, CSV to CSV, whole process": measure_predict(input_path, "csv").seconds,
    }
    publish_table(
        "predict-throughput",
        [f"{len(table):,} comments", "Comments a second", "Share of the Detector's rate"],
        [
            (name, f"{len(table) / seconds:,.0f}", f"{detector_seconds / seconds:.0%}")
            for name, seconds in seconds_by_name.items()
        ],
    )


def benchmark_report(table: pa.Table, directory: Path) -> None:
    rows = []
    for row_count in REPORT_ROW_COUNTS:
        input_directory, file_row_count = directory / str(row_count), row_count // FILE_COUNT
        for index in range(FILE_COUNT):
            write_input(table.slice(index * file_row_count, file_row_count), input_directory / f"{index}.csv")
        arguments = "--group-by", "video", "--period", "week", "--report", directory / "report.html"
        seconds, peak_mb = measure_predict(input_directory, "csv", *arguments)
        rows.append([f"{row_count:,}", f"{seconds:.1f}", f"{row_count / seconds:,.0f}", f"{peak_mb:.0f}"])
    header = [f"Rows in {FILE_COUNT} files, with the report", "Seconds", "Rows a second", "Peak MB"]
    publish_table("predict-report", header, rows)


def benchmark_formats(table: pa.Table, directory: Path) -> None:
    csv_path, rows = write_input(table, directory / "in.csv"), []
    for extension in OUTPUT_FORMATS:
        reading = measure_predict(write_input(table, directory / f"in.{extension}"), "csv")
        writing = reading if extension == "csv" else measure_predict(csv_path, extension)
        rows.append(
            [extension, *(f"{each.seconds:.1f} s, {each.peak_mb:.0f} MB" for each in (reading, writing))]
        )
    publish_table("predict-formats", [f"{len(table):,} rows", "From it to CSV", "From CSV to it"], rows)


def main() -> None:
    table = create_comments(max(REPORT_ROW_COUNTS))
    with tempfile.TemporaryDirectory() as temp_directory:
        benchmark_throughput(table[:THROUGHPUT_ROW_COUNT], Path(temp_directory))
        benchmark_report(table, Path(temp_directory))
        benchmark_formats(table[:FORMAT_ROW_COUNT], Path(temp_directory))


if __name__ == "__main__":
    main()
