"""Rebuilds the bundled models into runs/bundle, and compares them with those in the package."""

from filecmp import cmp

from common import COMMAND, REPOSITORY, measure_process, publish_table
from dravidian_sarcasm.persistence.layout import METRICS_FILE
from dravidian_sarcasm.persistence.registry import BUNDLED

OUTPUT_DIRECTORY = REPOSITORY / "runs" / "bundle"


def main() -> None:
    usage = measure_process(COMMAND, "bundle", "--output", OUTPUT_DIRECTORY)
    # metrics.json records the library versions.
    paths = [
        path.relative_to(OUTPUT_DIRECTORY)
        for path in OUTPUT_DIRECTORY.rglob("*.*")
        if path.name != METRICS_FILE
    ]
    different = [
        str(path) for path in paths if not cmp(BUNDLED / path, OUTPUT_DIRECTORY / path, shallow=False)
    ]
    row = (
        f"{usage.seconds / 60:.0f}",
        f"{usage.peak_mb:,.0f} MB",
        len(paths),
        ", ".join(different) or "none",
    )
    publish_table("rebuilding", ("Minutes", "Peak", "Files compared", "Different"), [row])


if __name__ == "__main__":
    main()
