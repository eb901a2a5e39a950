from dataclasses import replace

import numpy as np
import pytest
from tests.training.helpers import create_random_words

from dravidian_sarcasm import Detector
from dravidian_sarcasm.cli.main import main
from dravidian_sarcasm.persistence.registry import BUNDLED_MODELS, IDENTIFIER_FILE
from dravidian_sarcasm.training import recipes
from dravidian_sarcasm.training.augmentation import build_transfer_set
from dravidian_sarcasm.training.distillation import train_student
from dravidian_sarcasm.training.supervised import FitOptions
from dravidian_sarcasm_data.corpora.types import Examples, LabelSource


def create_comments(count):
    generator = np.random.default_rng(0)
    words = create_random_words(generator, 40)
    return [" ".join(generator.choice(words, 5)) for _ in range(count)], words


def test_transfer_set_mostly_survives_removal_of_one_comment():
    texts, _ = create_comments(300)
    whole, reduced = (
        build_transfer_set(
            Examples.create(rows, 1, LabelSource.USER),
            [],
            recipes.DistillationSettings(4, recipes.SUBWORD, 2),
        ).texts
        for rows in (texts, texts[1:])
    )
    assert len(whole) == 5 * 300
    assert 0 < len(set(reduced) - set(whole)) <= 4


@pytest.mark.slow
def test_student_moves_toward_teacher_and_ignores_labels():
    texts, words = create_comments(1200)
    teacher_logits = np.array([4.0 * any(word in text for word in words[:5]) - 2 for text in texts])
    opposite_labels = Examples.create(texts[:1000], teacher_logits[:1000] < 0)
    recipe = recipes.SUBWORD_LONG.replace_optimizer(batch_size=16)
    student, _ = train_student(opposite_labels, teacher_logits[:1000], recipe, FitOptions("tamil"))
    held_out_logits = student.predict_logits(student.encode_texts(texts[1000:]))
    assert np.corrcoef(held_out_logits, teacher_logits[1000:])[0, 1] > 0.9


@pytest.mark.slow
def test_bundle_rebuilds_every_model(general_data, tmp_path, monkeypatch):
    distillation = recipes.DistillationSettings(2, recipes.ENSEMBLE_TEACHER.replace_optimizer(epochs=1), 2)
    for presets in recipes.SUBWORD_RECIPES.values():
        monkeypatch.setitem(presets, "long", replace(presets["long"], distillation=distillation))
    assert main(["bundle", "--output", str(tmp_path / "bundle"), "--data-dir", str(general_data)]) == 0
    assert {path.name for path in (tmp_path / "bundle").iterdir()} == {*BUNDLED_MODELS, IDENTIFIER_FILE}
    assert not [*(tmp_path / "bundle").glob("*/*.csv"), *(tmp_path / "bundle").glob("*/*.html")]
    for name, model in BUNDLED_MODELS.items():
        assert (
            Detector.from_pretrained(tmp_path / "bundle" / name).predict("super").language == model.language
        )
