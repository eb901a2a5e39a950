from dravidian_sarcasm.bilstm.config import BiLstmConfig as BiLstmConfig
