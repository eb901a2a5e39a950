"""ONNX Runtime reads ORT_DISABLE_TELEMETRY once, on import, so each entry point must set it before that."""

import os
import subprocess
import sys

import pytest

# Ends the process at the import of onnxruntime, which therefore never runs.
IMPORT_HOOK = """
import os, runpy, sys

class Hook:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            print("variable:", os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
            os._exit(0)

sys.meta_path.insert(0, Hook())
"""
ENTRY_POINTS = {
    "detector": "from dravidian_sarcasm import Detector; Detector.from_pretrained()",
    "command": "from dravidian_sarcasm.cli.main import main; main(['predict', '--text', 'nalla padam'])",
    "demo": "from dravidian_sarcasm_demo.interface import build; build()",
    "space/app.py": "runpy.run_path('space/app.py', run_name='__main__')",
    "train.py": "runpy.run_path('train.py'); import onnxruntime",
    "push_to_hub.py": "runpy.run_path('push_to_hub.py'); import onnxruntime",
    "serve": "from dravidian_sarcasm.cli.main import main; main(['serve', '--port', '0'])",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_telemetry_is_disabled_before_onnxruntime_import(repo, name):
    environment = {key: value for key, value in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    command = [sys.executable, "-c", IMPORT_HOOK + ENTRY_POINTS[name]]
    completed = subprocess.run(
        command, cwd=repo, env=environment, capture_output=True, text=True, timeout=120
    )
    assert completed.stdout.endswith("variable: 1\n"), completed.stderr[-2000:]
