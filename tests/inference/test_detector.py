import json
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from dravidian_sarcasm import Detector, InputError, Prediction, PredictionStatus
from dravidian_sarcasm.inference.detector import MAX_THREADS
from dravidian_sarcasm.inference.loading import load_model
from dravidian_sarcasm.persistence.registry import BUNDLED, BUNDLED_MODELS
from dravidian_sarcasm_data.corpora.fire2024 import read_task

TAMIL, MALAYALAM = "aaha enna oru nadippu, oscar kudunga pa 🙄", "ithu kandittu urakkam vannu"
ENGLISH = "oh great, another meeting that could have been an email"


@pytest.fixture(scope="module")
def detector():
    return Detector.from_pretrained()


@pytest.fixture(scope="module")
def comments():
    random = Random(0)
    words = f"{TAMIL} {MALAYALAM} படம் അടിപൊളി नमस्ते".split()
    return [" ".join(random.choices(words, k=random.choice([0, 1, 5, 12, 150]))) for _ in range(1500)]


def test_auto_routes_each_comment_to_its_language_model(detector):
    for text, language in {
        TAMIL: "tamil",
        MALAYALAM: "malayalam",
        "படம் poli": "tamil",
        "പടം semma": "malayalam",
        "ತುಂಬಾ ಚೆನ್ನಾಗಿದೆ bro": "kannada",
        ENGLISH: "english",
    }.items():
        prediction = detector.predict(text)
        assert prediction == Detector.from_pretrained(language).predict(text)
        assert prediction.language == language
        assert prediction.label == ("Sarcastic" if prediction.score >= 0.5 else "Non-sarcastic")


@pytest.mark.parametrize("text", ["बहुत अच्छा 100% 🔥", "@anbu చాలా బాగుంది https://example.org", "很好"])
def test_auto_gives_other_scripts_no_label(detector, text):
    assert detector.predict(text) == Prediction(None, None, "other")
    assert detector.predict_batch(text).statuses == [PredictionStatus.UNSUPPORTED_LANGUAGE]


def test_fire2024_scores_english_but_not_kannada():
    english, kannada = Detector.from_pretrained("fire2024").predict([ENGLISH, "ತುಂಬಾ ಚೆನ್ನಾಗಿದೆ"])
    assert english == Detector.from_pretrained(f"fire2024-{english.language}").predict(ENGLISH)
    assert kannada == Prediction(None, None, "kannada")


@pytest.mark.parametrize("model", ["auto", "tamil"])
def test_wordless_text_gets_no_label(model):
    texts = ["🔥🔥", "12345", "https://example.org/a", "[removed]", " [Deleted] ", "???", "@anbu 10:30 👍"]
    detector = Detector.from_pretrained(model)
    for batch in (
        detector.predict_batch(texts),
        detector.predict_batch(texts * 100),
        *map(detector.predict_batch, texts),
    ):
        assert set(batch.statuses) == {PredictionStatus.NO_WORDS}
        assert set(batch.to_predictions()) == {Prediction(None, None, None)}
    assert not np.isnan(detector.scores(["super bro", "[removed] nalla padam"])).any()


@pytest.mark.parametrize(
    ("text", "lookalike"),
    [
        ("പൈസ", "പ\u0d46\u0d46സ"),
        ("ഊണ്", "ഉ\u0d57ണ്"),
        ("പോടാ", "പ\u0d3e\u0d47ടാ"),
        ("ഓണം", "ഒ\u0d3eണം"),
        ("അവൻ", "അവന്\u200d"),
        ("എന്റെ", "എൻ്റെ"),
        ("ക\u0d4cതുകം", "ക\u0d57തുകം"),
        ("ஸ்ரீ", "ஶ்ரீ"),
        ("கொடு", "க\u0bc6\u0bbeடு"),
        ("கோடி", "க\u0bbe\u0bc7டி"),
        ("ஆமா", "அ\u0bc2மா"),
        ("ಊಟ", "ಉ\u0cbeಟ"),
        ("ತುಂಬಾ", "ತು೦ಬಾ"),
        ("ಕೊಡು", "ಕ\u0cc6\u0cc2ಡು"),
        ("semma", "sem\ud83dma \udc00"),
    ],
)
def test_sequences_that_render_alike_score_alike(detector, text, lookalike):
    assert detector.predict(text).label
    assert detector.predict(lookalike) == detector.predict(text)
    assert detector.scores([lookalike] * 200)[0] == pytest.approx(detector.predict(text).score, abs=1e-6)


@pytest.mark.parametrize("separator", ["", " "])
def test_emoji_do_not_exhaust_word_limit(detector, separator):
    emoji = separator.join("🔥😂🙄" * 100)
    assert detector.predict(f"{emoji} படம் மொக்கை") == detector.predict("🔥😂🙄🔥😂🙄 படம் மொக்கை")
    assert detector.predict(f"{emoji} படம் மொக்கை") != detector.predict(f"{emoji} படம் அருமை")
    assert detector.explain(f"{emoji} படம் மொக்கை")[-1].effect != 0


def test_probabilities_apply_each_language_calibration(detector):
    batch = detector.predict_batch([TAMIL, MALAYALAM, ""])
    for row, language in enumerate(["tamil", "malayalam"]):
        stored = json.loads((BUNDLED / language / "calibration.json").read_bytes())
        odds = (batch.scores[row] / (1 - batch.scores[row])) ** stored["slope"] * np.exp(stored["intercept"])
        assert batch.probabilities[row] == pytest.approx(odds / (1 + odds), abs=1e-4)
    assert np.isnan(batch.probabilities[2])


def test_empty_rows_are_kept_and_not_scored(detector):
    texts = ["nalla padam", "", "  ", None, float("nan"), pd.NA, "\ufeff\u200d"]
    assert np.isnan(detector.scores(texts)).tolist() == [False] + [True] * 6
    assert detector.predict(texts)[1:] == [Prediction(None, None, None)] * 6
    assert detector.predict(None) == Prediction(None, None, None)
    assert detector.predict([]) == []


@pytest.mark.parametrize(
    "column", [iter, tuple, pd.Series, pa.array, lambda texts: pa.chunked_array([texts]), np.array]
)
def test_scores_accepts_any_text_column(detector, column):
    texts = [TAMIL, None, MALAYALAM]
    np.testing.assert_array_equal(detector.scores(column(texts)), detector.scores(texts))


@pytest.mark.parametrize(
    "table", [pd.DataFrame({"text": ["a"]}), pa.table({"text": ["a"]}), {"text": ["a"]}, [["a"]]]
)
def test_scores_refuses_table(detector, table):
    with pytest.raises(TypeError):
        detector.scores(table)


def test_score_is_independent_of_batch(detector, comments):
    single_scores = [detector.scores(text)[0] for text in comments[::20]]
    np.testing.assert_allclose(detector.scores(comments)[::20], single_scores, atol=1e-5)


def test_long_comment_is_truncated(detector):
    assert detector.predict("adipoli " * 2000 + "mokka").score == pytest.approx(
        detector.predict("adipoli " * 100).score
    )


def test_threads_share_one_detector(detector, comments):
    parts = [comments[start::8] for start in range(8)]
    with ThreadPoolExecutor(8) as pool:
        for part, scores in zip(parts, pool.map(detector.scores, parts), strict=True):
            np.testing.assert_array_equal(scores, detector.scores(part))


@pytest.mark.parametrize("recipe", ["subword", "paper", "transformer"])
@pytest.mark.slow
def test_pickled_detector_needs_no_files(trained, recipe, tmp_path):
    directory = shutil.copytree(trained(recipe), tmp_path / "model")
    detector = Detector.from_pretrained(directory)
    saved = pickle.dumps(detector)
    shutil.rmtree(directory)
    assert pickle.loads(saved).predict(TAMIL) == detector.predict(TAMIL) == detector.predict(f"\ud83d{TAMIL}")


def test_explain_leaves_out_each_word(detector):
    tamil, words = Detector.from_pretrained("tamil"), TAMIL.split()
    variants = [" ".join(words[:index] + words[index + 1 :]) for index in range(len(words))]
    explained = detector.explain(TAMIL)
    assert [item.word for item in explained] == words
    assert [item.effect for item in explained] == pytest.approx(
        tamil.scores(TAMIL) - tamil.scores(variants), abs=1e-5
    )
    assert detector.explain(" ") == []
    assert np.isfinite(detector.explain("mass")[0].effect)
    assert detector.explain("semma mass " * 500)[-1].effect == 0


def test_explain_list_matches_single_comments(detector, comments):
    texts = [*comments[:60], None, "🔥", "बहुत"]
    explanations = detector.explain(pd.Series(texts))
    assert [bool(words) for words in explanations] == [
        bool(result.label) for result in detector.predict(texts)
    ]
    for words, expected in zip(explanations, map(detector.explain, texts), strict=True):
        assert [item.word for item in words] == [item.word for item in expected]
        assert [item.effect for item in words] == pytest.approx([item.effect for item in expected], abs=1e-5)
    assert detector.explain([]) == []


def test_from_pretrained_refuses_name_that_is_also_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(BUNDLED / "tamil", "malayalam")
    with pytest.raises(InputError, match=r"\./malayalam"):
        Detector.from_pretrained("malayalam")
    assert Detector.from_pretrained("./malayalam").predict(TAMIL).language == "tamil"


def test_from_pretrained_names_invalid_argument(tmp_path):
    with pytest.raises(InputError, match="no model 'telugu'"):
        Detector.from_pretrained("telugu")
    with pytest.raises(InputError, match=r"no config\.json"):
        Detector.from_pretrained(tmp_path)
    with pytest.raises(InputError, match="threads must be at least 1, got 0"):
        Detector.from_pretrained("tamil", threads=0)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_thread_count_follows_cpu_affinity(detector, comments, monkeypatch):
    cpus = os.sched_getaffinity(0)
    assert detector.thread_count == min(len(cpus), MAX_THREADS)
    monkeypatch.setattr("threading.Thread.start", lambda _: pytest.fail("a thread was started"))
    os.sched_setaffinity(0, {min(cpus)})
    try:
        assert len(detector.scores(comments)) == len(comments)
    finally:
        os.sched_setaffinity(0, cpus)


def test_lazy_detector_loads_only_needed_models(detector, tmp_path, monkeypatch):
    shutil.copytree(BUNDLED / "tamil", tmp_path / "tamil")
    shutil.copy(BUNDLED / "language_identifier.safetensors", tmp_path)
    monkeypatch.setattr("dravidian_sarcasm.inference.detector.BUNDLED", tmp_path)
    lazy = Detector.from_pretrained(lazy=True)
    assert lazy.predict_batch("படம்").probabilities == detector.predict_batch("படம்").probabilities
    with pytest.raises(InputError, match="malayalam"):
        lazy.predict("പടം")


def test_lazy_detector_loads_each_model_once(monkeypatch):
    directories = []

    def record_load(directory):
        directories.append(directory)
        return load_model(directory)

    monkeypatch.setattr("dravidian_sarcasm.inference.detector.load_model", record_load)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Detector.from_pretrained(lazy=True).predict, ["படம்"] * 4))
    assert directories == [BUNDLED / "tamil"]


def test_split_by_language_skips_identification(detector):
    detectors = detector.split_by_language()
    assert list(detectors) == ["tamil", "malayalam", "kannada", "english"]
    assert detectors["kannada"].predict("படம்") == Detector.from_pretrained("kannada").predict("படம்")


def test_model_without_context_refuses_contexts(detector):
    for method in (detector.predict_batch, detector.explain):
        with pytest.raises(InputError, match="without context; omit contexts"):
            method([TAMIL], contexts=[MALAYALAM])


def test_pickle_holds_no_scored_words():
    detector = Detector.from_pretrained("tamil")
    detector.predict("plantedwordxyz")
    assert b"plantedwordxyz" not in pickle.dumps(detector)


@pytest.mark.parametrize("model", ["auto", "format-1/paper"])
def test_count_read_characters_gives_prefix_that_determines_score(repo, model):
    detector = Detector.from_pretrained(model if model == "auto" else repo / "tests" / "fixtures" / model)
    words = ["nalla", "padam"] * 50
    for text in ("", "nalla padam !", " ".join(words) + " ", "🔥"):
        assert detector.count_read_characters(text) == len(text)
    prefix = " ".join([*words[:-1], "zzqqzzqq"])
    assert detector.count_read_characters(f"{prefix} mokka da") == len(prefix)
    assert detector.predict(f"{prefix} mokka da") == detector.predict(prefix)
    assert detector.count_read_characters("படம்" * 5000) == 10_000


def test_scoring_imports_neither_torch_nor_transformers():
    program = (
        "import sys, dravidian_sarcasm as d; d.Detector.from_pretrained().predict('a'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "onnxruntime" in modules
    assert not {"torch", "transformers"} & set(modules)


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_bundled_model_is_under_8_mb(name):
    assert sum(path.stat().st_size for path in (BUNDLED / name).iterdir()) < 8_000_000


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["subword", "paper"])
def test_trained_checkpoint_omits_planted_handle(train_command, sample_data, tmp_path, recipe):
    comments = pd.read_csv(sample_data / "fire2024" / "tamil_train.csv")
    comments["Text"] += " @plantedhandle plantedword"
    comments.to_csv(train_file := tmp_path / "train.csv", index=False)
    assert (
        train_command(tmp_path / "model", "--recipe", recipe, "--epochs", 1, "--train-file", train_file) == 0
    )
    content = b"".join(path.read_bytes() for path in (tmp_path / "model").iterdir() if path.is_file())
    assert b"plantedword" in content
    assert b"plantedhandle" not in content


@pytest.mark.slow
@pytest.mark.parametrize(("language", "max_routing_loss"), [("tamil", 0.005), ("malayalam", 0.007)])
def test_fire2024_models_reproduce_their_metrics_with_or_without_routing(
    language, max_routing_loss, real_data
):
    """The two-language router of 0.5.0 lost 0.004. The five-class identifier may lose 0.003 more."""
    from sklearn.metrics import f1_score

    dev, name = read_task(language, real_data)["validation"], f"fire2024-{language}"
    expected = json.loads((BUNDLED / name / "metrics.json").read_bytes())["evaluation"]["macro_f1"]
    direct_f1, routed_f1 = (
        f1_score(dev.labels, Detector.from_pretrained(model).scores(dev.texts) >= 0.5, average="macro")
        for model in (name, "fire2024")
    )
    assert direct_f1 == pytest.approx(expected, abs=1e-3)
    assert routed_f1 >= direct_f1 - max_routing_loss
