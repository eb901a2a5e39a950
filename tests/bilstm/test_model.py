import json
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from datasets import Dataset
from transformers import (
    AutoModel,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    Trainer,
    TrainingArguments,
    pipeline,
)

import dravidian_sarcasm.auto  # noqa: F401
from dravidian_sarcasm import Detector
from dravidian_sarcasm.bilstm.config import BiLstmConfig
from dravidian_sarcasm.bilstm.model import BiLstmForSequenceClassification, BiLstmLayer
from dravidian_sarcasm.persistence.registry import BUNDLED
from dravidian_sarcasm_data.errors import InputError

TEXTS = [
    "mass",
    "படம் semma 🔥",
    "ok !!!",
    "semma \ud83d",
    "[PAD] [UNK] padam",
    "nalla\npadam",
    "adipoli " * 2000,
    "xy" * 200,
]


@pytest.fixture(params=["subword", "paper", "transformer", "bundled"])
def checkpoint(request, trained):
    return BUNDLED / "tamil" if request.param == "bundled" else trained(request.param)


def load_pretrained(directory):
    return AutoModelForSequenceClassification.from_pretrained(directory), AutoTokenizer.from_pretrained(
        directory
    )


@pytest.mark.parametrize("batch_size", [1, 4])
@pytest.mark.slow
def test_pipeline_matches_detector(checkpoint, batch_size):
    classify = pipeline("text-classification", str(checkpoint), top_k=None)
    # A transformer checkpoint has a stock tokenizer, which truncates only on request and refuses surrogates.
    texts = [text for text in TEXTS if checkpoint.name != "transformer" or "\ud83d" not in text]
    options = {"truncation": True} if checkpoint.name == "transformer" else {}
    results = classify([*texts, ""], batch_size=batch_size, **options)[:-1]
    scores = [next(item["score"] for item in result if item["label"] == "Sarcastic") for result in results]
    assert scores == pytest.approx(Detector.from_pretrained(checkpoint).scores(texts), abs=1e-4)
    assert np.ptp(scores) > 1e-3


@pytest.mark.parametrize("recipe", ["subword", "paper"])
@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.slow
def test_model_output_is_independent_of_padding(trained, recipe, side):
    model, tokenizer = load_pretrained(trained(recipe))
    unpadded = torch.cat([model(**tokenizer(text, return_tensors="pt")).logits for text in TEXTS])
    for padded in (
        tokenizer(TEXTS, padding="max_length", padding_side=side, return_tensors="pt"),
        tokenizer.pad(tokenizer(TEXTS), padding_side=side, return_tensors="pt"),
    ):
        torch.testing.assert_close(model(**padded).logits, unpadded, atol=1e-4, rtol=0)


def test_layers_match_packed_bidirectional_lstm():
    config = BiLstmConfig(vocab_size=9, embedding_size=4, hidden_sizes=(3, 2))
    model = BiLstmForSequenceClassification(config).eval()
    ids = torch.tensor([[2, 3, 4, 5], [6, 7, 0, 0]])
    states = torch.nn.utils.rnn.pack_padded_sequence(model.embeddings(ids), [4, 2], batch_first=True)
    for layer in model.layers:
        reference = torch.nn.LSTM(layer.ahead.input_size, layer.ahead.hidden_size, bidirectional=True)
        back = {f"{name}_reverse": weights for name, weights in layer.back.state_dict().items()}
        reference.load_state_dict(layer.ahead.state_dict() | back)
        states, (final, _) = reference(states)
    expected_states = torch.nn.utils.rnn.pad_packed_sequence(states, batch_first=True)[0]
    torch.testing.assert_close(model(ids, output_hidden_states=True).hidden_states[-1], expected_states)
    torch.testing.assert_close(model(ids).logits[:, 1], model.classify(torch.cat([*final], 1)))


def test_default_config_is_paper_network_with_keras_initialization():
    model = BiLstmForSequenceClassification(BiLstmConfig())
    layers = [layer.back for layer in model.modules() if isinstance(layer, BiLstmLayer)]
    assert [(lstm.input_size, lstm.hidden_size) for lstm in layers] == [(256, 128), (256, 64), (128, 32)]
    assert 0.049 < model.embeddings.weight.abs().max() <= 0.05
    recurrent = layers[2].weight_hh_l0
    torch.testing.assert_close(recurrent.T @ recurrent, torch.eye(32), atol=1e-4, rtol=0)
    assert (layers[2].bias_ih_l0 + layers[2].bias_hh_l0).tolist() == [0] * 32 + [1] * 32 + [0] * 64


@pytest.mark.parametrize("recipe", ["subword", "paper"])
@pytest.mark.slow
def test_trainer_updates_weights_that_detector_loads(trained, recipe, tmp_path):
    directory = shutil.copytree(trained(recipe), tmp_path / "model")
    before = Detector.from_pretrained(directory).scores(TEXTS[:2])
    model, tokenizer = load_pretrained(directory)
    rows = Dataset.from_dict({"text": TEXTS[:2] * 8, "label": [1] * 16})
    arguments = TrainingArguments(tmp_path / "run", learning_rate=0.01, save_strategy="no", use_cpu=True)
    encoded = rows.map(lambda batch: tokenizer(batch["text"]), batched=True)
    trainer = Trainer(model, arguments, train_dataset=encoded, processing_class=tokenizer)
    trainer.train()
    trainer.save_model(directory)
    after = Detector.from_pretrained(directory).scores(TEXTS[:2])
    assert (after > before).all()
    logits = torch.tensor(trainer.predict(encoded).predictions[:2])
    assert not (directory / "calibration.json").exists()
    assert after == pytest.approx(logits.softmax(1)[:, 1].numpy(), abs=1e-4)


@pytest.mark.slow
def test_newer_format_is_refused(trained, tmp_path):
    directory = shutil.copytree(trained("subword"), tmp_path / "model")
    config = json.loads((directory / "config.json").read_text())
    (directory / "config.json").write_text(json.dumps(config | {"format_version": 99}))
    with pytest.raises(InputError, match="upgrade"):
        Detector.from_pretrained(directory)
    with pytest.raises(ValueError, match="upgrade"):
        load_pretrained(directory)


@pytest.mark.parametrize(
    ("version", "recipe"), [(1, "subword"), (1, "paper"), (2, "subword"), (2, "kannada")]
)
def test_released_checkpoints_keep_saved_scores(repo, version, recipe):
    """Tiny models trained on the sample. They represent users' checkpoints, so never rebuild them."""
    directory = repo / "tests" / "fixtures" / f"format-{version}" / recipe
    saved = json.loads((directory.parent / "scores.json").read_bytes())[recipe]
    model, tokenizer = load_pretrained(directory)
    torch_scores = model(**tokenizer(list(saved), padding=True, return_tensors="pt")).logits.softmax(1)[:, 1]
    for scores in (torch_scores, Detector.from_pretrained(directory).scores(list(saved))):
        assert scores.tolist() == pytest.approx(list(saved.values()), abs=1e-4)


@pytest.mark.parametrize("container", [pd.Series, np.array])
def test_pipeline_refuses_array_as_stock_tokenizers_do(container):
    classify = pipeline("text-classification", str(BUNDLED / "tamil"))
    with pytest.raises(ValueError, match="text input must be of type"):
        classify(container(["mokka padam", "nalla padam"]))


@pytest.mark.parametrize("name", ["format-1/paper", "format-2/kannada"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_auto_model_gives_states_aligned_with_inputs(repo, name, side):
    directory = repo / "tests" / "fixtures" / name
    classifier, tokenizer = load_pretrained(directory)
    encoder, loading_info = AutoModel.from_pretrained(directory, output_loading_info=True)
    assert not loading_info["missing_keys"] and not loading_info["unexpected_keys"]
    inputs = tokenizer(["nalla padam da", "mass"], padding=True, padding_side=side, return_tensors="pt")
    output = encoder(**inputs, output_hidden_states=True)
    assert len(output.hidden_states) == len(encoder.layers) + 1
    torch.testing.assert_close(classifier.classify(output.pooler_output), classifier(**inputs).logits[:, 1])
    torch.testing.assert_close(
        classifier(**inputs, output_hidden_states=True).hidden_states, output.hidden_states
    )
    mask = inputs["attention_mask"].bool()
    unpadded = encoder(**tokenizer("mass", return_tensors="pt"))
    torch.testing.assert_close(output.last_hidden_state[1][mask[1]], unpadded.last_hidden_state[0])
    assert not output.last_hidden_state[~mask].any()
    assert unpadded.hidden_states is None


def test_feature_extraction_pipeline_gives_comment_vectors():
    vectors = torch.tensor(pipeline("feature-extraction", str(BUNDLED / "tamil"))(TEXTS[:2]))[:, 0]
    classifier = AutoModelForSequenceClassification.from_pretrained(BUNDLED / "tamil")
    expected = Detector.from_pretrained("tamil").scores(TEXTS[:2])
    assert classifier.classify(vectors).sigmoid().tolist() == pytest.approx(expected, abs=1e-4)
