"""The `predict` command as a process: terminals, pipes, signals, locales and imports."""

import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from tests.labeling.helpers import ADDED_COLUMNS, MIXED_CSV, parse_csv

from dravidian_sarcasm import Detector

pytestmark = pytest.mark.slow
COMMAND = [str(Path(sys.executable).with_name("dravidian-sarcasm")), "predict"]


@pytest.fixture
def large_file(tmp_path):
    path = tmp_path / "large.csv"
    path.write_text("id,text\n" + "".join(f"{n},padam semma mass bro {n}\n" for n in range(400_000)))
    return path


@pytest.mark.parametrize("source", [["--text", "\x1b[2J<b>x</b>"], ["-"]])
def test_predict_prints_an_escaped_table_to_a_terminal(source):
    primary, secondary = pty.openpty()
    subprocess.run([*COMMAND, *source], input=b"\x1b[2J<b>x</b>\n", stdout=secondary, check=True)
    os.close(secondary)
    header, row = os.read(primary, 4096).decode().splitlines()
    os.close(primary)
    assert header.split() == [*ADDED_COLUMNS, "text"] and row.endswith("  \\x1b[2J<b>x</b>")


def test_predict_exits_silently_on_a_broken_pipe(large_file):
    with subprocess.Popen([*COMMAND, large_file], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_predict_leaves_no_output_after_sigint(large_file):
    directory = large_file.parent
    with subprocess.Popen(
        [*COMMAND, large_file, "-o", directory / "out.xlsx"],
        stderr=subprocess.PIPE,
        # A suite that runs in the background ignores SIGINT, and its children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not list(directory.glob(".partial-*/*")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"interrupted\n", 130)
    assert list(directory.iterdir()) == [large_file]


def test_predict_refuses_standard_output_that_appends_to_the_input(tmp_path):
    (path := tmp_path / "in.csv").write_text(MIXED_CSV, "utf-8")
    with path.open("ab") as file:
        completed = subprocess.run([*COMMAND, path], stdout=file, stderr=subprocess.PIPE)
    assert completed.returncode == 2 and path.read_text("utf-8") == MIXED_CSV


@pytest.fixture(scope="module")
def latin1_environment(tmp_path_factory):
    directory = tmp_path_factory.mktemp("locales")
    # The C locale's definition is not installed everywhere, so this one is minimal. localedef warns about it.
    (directory / "definition").write_text("LC_CTYPE\nEND LC_CTYPE\n")
    characters = "".join(f"<U{byte:04X}> \\x{byte:02x}\n" for byte in range(256))
    (directory / "charmap").write_text(f"<code_set_name> ISO-8859-1\nCHARMAP\n{characters}END CHARMAP\n")
    environment = os.environ | {"LOCPATH": str(directory), "LC_ALL": "latin1", "PYTHONUTF8": "0"}
    script = (
        f"localedef -c -f ./charmap -i ./definition ./latin1; '{sys.executable}' -c "
        "'import sys; print(sys.getfilesystemencoding())'"
    )
    completed = subprocess.run(script, shell=True, cwd=directory, env=environment, capture_output=True)
    if completed.stdout.strip() != b"iso8859-1":
        pytest.skip("localedef cannot build a Latin-1 locale here")
    return environment


@pytest.mark.parametrize(("text", "encoding"), [("படம் சூப்பர் 🙄", "utf-8"), ("semma café padam", "latin-1")])
def test_text_option_is_decoded_under_a_latin1_locale(latin1_environment, text, encoding):
    command = [*COMMAND, "--language", "tamil", "--text", text.encode(encoding)]
    [row] = parse_csv(subprocess.check_output(command, env=latin1_environment).decode())
    assert row["text"] == text
    assert float(row["sarcasm_score"]) == pytest.approx(
        Detector.from_pretrained("tamil").scores([text])[0], abs=1e-4
    )


def test_text_option_imports_no_large_library():
    script = (
        "import sys; from dravidian_sarcasm.cli.main import main; main(['predict', '--text', 'mass']); "
        "sys.exit(sorted({'torch', 'transformers', 'pandas', 'matplotlib', 'jinja2'} & {*sys.modules}) or 0)"
    )
    completed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert completed.returncode == 0 and "1 row" in completed.stderr, completed.stderr
