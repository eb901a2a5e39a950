import csv
import io
from pathlib import Path

import numpy as np

from dravidian_sarcasm import PredictionBatch, PredictionStatus, WordEffect
from dravidian_sarcasm.labeling.options import SummaryOptions
from dravidian_sarcasm.labeling.pipeline import LabelingPipeline
from dravidian_sarcasm_data.comments.streaming import open_comment_tables

ADDED_COLUMNS = ["sarcasm_label", "sarcasm_score", "sarcasm_language"]
MIXED_CSV = 'id,text\n007,nalla padam\n-a,\n3,"  "\n4,बहुत अच्छा\n5,=2+3\n6,NA\n7,"nalla\npadam"\n'


class KeywordDetector:
    """Scores 0.9 if a comment contains "oscar" and 0.1 otherwise, so that expected counts are exact."""

    def predict_batch(self, texts, contexts=None):
        scores = np.array(
            [(0.9 if "oscar" in text else 0.1) if text else np.nan for text in texts], np.float32
        )
        statuses = np.where(np.isnan(scores), PredictionStatus.EMPTY_TEXT, PredictionStatus.SCORED)
        return PredictionBatch(
            scores, np.array(["tamil" if text else None for text in texts], object), statuses
        )

    def explain(self, texts):
        return [[WordEffect(word, 0.8 * ("oscar" in word)) for word in text.split()] for text in texts]


def parse_csv(content):
    return list(csv.DictReader(io.StringIO(content.removeprefix("\ufeff"), "")))


def write_csv(path, header, rows):
    Path(path).parent.mkdir(exist_ok=True)
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


def run_pipeline(*paths, **options):
    summary_options = SummaryOptions(**options)
    with open_comment_tables(paths, extra_columns=summary_options.columns) as table:
        pipeline = LabelingPipeline(table, summary_options)
        list(pipeline.label_tables(KeywordDetector()))
    return pipeline
