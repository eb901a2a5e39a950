import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from dravidian_sarcasm.bilstm.config import BiLstmConfig
from dravidian_sarcasm.bilstm.model import BiLstmForSequenceClassification
from dravidian_sarcasm.onnx_export import export_graph
from dravidian_sarcasm_data.filesystem import compute_sha256


@pytest.mark.parametrize("pooling", ["last", "summary"])
@pytest.mark.parametrize(("hidden_sizes", "dense_size"), [((3,), 0), ((5, 4, 2), 6)])
def test_export_graph_matches_torch(tmp_path, pooling, hidden_sizes, dense_size):
    torch.manual_seed(0)
    config = BiLstmConfig(
        vocab_size=3, embedding_size=4, hidden_sizes=hidden_sizes, dense_size=dense_size, pooling=pooling
    )
    model = BiLstmForSequenceClassification(config).eval().requires_grad_(False)
    for weights in model.parameters():
        weights.normal_(std=0.7)
    model.save_pretrained(tmp_path)
    graph = export_graph(tmp_path)

    vectors = torch.cat([torch.zeros(1, 4), torch.randn(20, 4)])
    is_word = torch.arange(100) < torch.tensor([0, 1, 2, 7, 99, 100])[:, None]
    word_index = (torch.randint(1, 21, is_word.shape) * is_word).int()
    expected = model.classify(model.encode_and_pool(vectors, word_index)).sigmoid().numpy()
    inputs = {"vectors": vectors.numpy(), "word_index": word_index.numpy()}
    np.testing.assert_allclose(onnxruntime.InferenceSession(graph).run(None, inputs)[0], expected, atol=1e-5)
    assert np.ptp(expected) > 1e-3

    onnx.checker.check_model(graph, full_check=True)
    assert onnx.load_from_string(graph).doc_string == compute_sha256(tmp_path / "model.safetensors")
    assert str(tmp_path).encode() not in graph and b".py" not in graph
