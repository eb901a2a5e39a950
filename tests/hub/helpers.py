import json
import os
import re
import subprocess
import sys
from pathlib import Path

from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm.hub.synchronization import list_files

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASED_CHECKPOINT = FIXTURES / "format-2/kannada"  # trained by 0.5.0 on a user's file
DATASET = "dataset", "lab/dravidian-sarcasm"
SPACE = "space", "lab/dravidian-sarcasm-demo"
STATIC_SPACE = "space", "lab/dravidian-sarcasm-static-demo"
CUSTOM_MODEL = "model", "lab/mine"
WITHOUT_OUR_PACKAGE = "import sys; sys.modules.update(dravidian_sarcasm=None, dravidian_sarcasm_data=None)\n"


def get_model_key(name):
    return "model", f"lab/dravidian-sarcasm-{name}"


def run_push(*options):
    return main(["push", "--namespace", "lab", *map(str, options)])


def read_files(directory):
    return {name: (directory / name).read_bytes() for name in list_files(directory)}


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)
    return directory


def get_uploaded_files(repository):
    return {name: content for name, content in repository.files.items() if name != ".gitattributes"}


def count_commits(hub):
    """Count each repository's commits after the initial one."""
    return {key: len(repository.commits) - 1 for key, repository in hub.repos.items()}


def get_card_snippets(repository):
    return re.findall(r"```python\n(.*?)```", repository.files["README.md"].decode(), re.DOTALL)


def run_python(directory, *statements):
    """Run `statements` in a new process with an empty cache. Return its last output line, parsed as JSON."""
    completed = subprocess.run(
        [sys.executable, "-c", "\n".join(["import json", *statements])],
        cwd=directory,
        env=os.environ | {"HF_HOME": str(directory / "cache")},
        capture_output=True,
        text=True,
    )
    assert completed.returncode == 0, completed.stderr[-3000:]
    return json.loads(completed.stdout.splitlines()[-1])
