"""Importing this registers the BiLSTM with transformers' Auto classes, so no remote code is needed."""

from dravidian_sarcasm_data.errors import require_extra

require_extra("train", "dravidian_sarcasm.auto")

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer  # noqa: E402

from dravidian_sarcasm.bilstm.config import BiLstmConfig  # noqa: E402
from dravidian_sarcasm.bilstm.model import BiLstmForSequenceClassification, BiLstmModel  # noqa: E402
from dravidian_sarcasm.bilstm.tokenizer import BiLstmTokenizer  # noqa: E402

AutoConfig.register(BiLstmConfig.model_type, BiLstmConfig, exist_ok=True)
AutoTokenizer.register(BiLstmConfig, BiLstmTokenizer, exist_ok=True)
AutoModel.register(BiLstmConfig, BiLstmModel, exist_ok=True)
AutoModelForSequenceClassification.register(BiLstmConfig, BiLstmForSequenceClassification, exist_ok=True)
