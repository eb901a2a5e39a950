"""File readers and writers, platform exports, corpora and the `datasets` builder."""
