"""The fixtures were written by released versions. Never rebuild them."""

import json

import pytest

from dravidian_sarcasm import Detector


@pytest.mark.parametrize("language", ["tamil", "malayalam"])
def test_bundled_models_keep_released_scores(repo, language):
    expected = json.loads((repo / "tests" / "fixtures" / "bundled_scores.json").read_bytes())[language]
    scores = Detector.from_pretrained(f"fire2024-{language}").scores(list(expected))
    assert scores.tolist() == pytest.approx(list(expected.values()), abs=1e-4)
