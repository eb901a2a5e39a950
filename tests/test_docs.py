"""Runs each page's bash and python snippets in order, in a copy of the repository, on the sample data."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dravidian_sarcasm import Detector

REPOSITORY = Path(__file__).parents[1]
PAGES = [REPOSITORY / "README.md", REPOSITORY / "CONTRIBUTING.md", *sorted(REPOSITORY.glob("docs/*.md"))]
# A snippet, and the expected output if a text block follows it directly.
SNIPPET = re.compile(r"^```(bash|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
# These commands install packages or run this suite. test_installing.py covers the installations.
SETUP_COMMAND = re.compile(r"^(make|pip) .*$", re.MULTILINE)
LOCAL_RAY = "import ray; ray.init(num_cpus=2, include_dashboard=False, object_store_memory=200_000_000)\n"
# Runs a command in a new network namespace, after SIOCSIFFLAGS has enabled its only interface, loopback.
ENABLE_LOOPBACK = (
    "import fcntl, os, socket, struct, sys; "
    "fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 0x41)); "
    "os.execvp(sys.argv[1], sys.argv[1:])"
)
LOOPBACK_ONLY = ("unshare", "--map-root-user", "--net", sys.executable, "-c", ENABLE_LOOPBACK)


def find_snippets(page):
    return SNIPPET.findall(page.read_text("utf-8"))


@pytest.fixture
def working_copy(tmp_path):
    ignored = shutil.ignore_patterns(".*", "runs", "build", "tests", "__pycache__")
    return shutil.copytree(REPOSITORY, tmp_path / "repository", ignore=ignored)


def run_snippet(directory, language, code, prefix=()):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "DRAVIDIAN_SARCASM_DATA": "examples/data",
        "HF_HUB_OFFLINE": "1",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # binds Ray to loopback
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run`, Ray would reinstall the environment
        "RAY_USAGE_STATS_ENABLED": "0",
    }
    program = ["bash", "-eo", "pipefail"] if language == "bash" else [sys.executable]
    completed = subprocess.run(
        [*prefix, *program, "-c", code],
        cwd=directory,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert completed.returncode == 0, f"{code}\n{completed.stderr[-3000:]}"
    return completed.stdout


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if find_snippets(page)], ids=lambda page: page.name)
def test_snippets_give_documented_output(page, working_copy):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for language, code, expected in find_snippets(page):
        if "import ray" in code:
            continue
        output = run_snippet(working_copy, language, SETUP_COMMAND.sub("", code))
        assert not expected or doctest.OutputChecker().check_output(expected, output, flags), (
            f"{code}\n{output}"
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_snippets_check_their_result(page):
    snippets = [(code, expected) for language, code, expected in find_snippets(page) if language == "python"]
    assert not [code for code, expected in snippets if not expected and "assert " not in code]


@pytest.mark.slow
def test_ray_snippet_reads_large_file_with_line_breaks(working_copy):
    if (
        not shutil.which("unshare")
        or subprocess.run([*LOOPBACK_ONLY, "true"], capture_output=True).returncode
    ):
        pytest.skip("Ray queries cloud metadata addresses, and no network namespace can be created")
    rows = '"padam semma\nmass bro\n\nvera level"\n' * 60_000
    (working_copy / "examples" / "comments.csv").write_text(f"text\n{rows}")
    (code,) = [
        code for _, code, _ in find_snippets(REPOSITORY / "docs" / "detector.md") if "import ray" in code
    ]
    assert run_snippet(working_copy, "python", f"{LOCAL_RAY}{code}print(len(rows))", LOOPBACK_ONLY).endswith(
        "60000\n"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)$", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_benchmark_tables_are_filled(page):
    assert not re.findall(r"<!-- table: (\S+) -->\s*<!-- end table -->", page.read_text("utf-8"))


def test_readme_shows_current_scores_of_every_example():
    rows = re.findall(r"^(\S*arcastic) +([\d.]+) +(\w+) {2,}(.*)$", PAGES[0].read_text("utf-8"), re.MULTILINE)
    labels, scores, languages, texts = map(list, zip(*rows, strict=True))
    batch = Detector.from_pretrained().predict_batch(texts)
    assert (len(rows), labels, languages) == (12, batch.labels.tolist(), batch.languages.tolist())
    assert list(map(float, scores)) == pytest.approx(batch.scores, abs=1e-3)
