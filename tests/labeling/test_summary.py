from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from tests.labeling.helpers import run_pipeline, write_csv

from dravidian_sarcasm.labeling.counts import OutcomeCounts, RowOutcome
from dravidian_sarcasm.labeling.groups import GroupCounter
from dravidian_sarcasm.labeling.repeats import RepeatFinder


@pytest.mark.parametrize(("sarcastic", "labeled"), [(0, 1), (3, 3), (0, 50), (7, 20), (1_234, 100_000)])
def test_interval_matches_scipy(sarcastic, labeled):
    expected = stats.binomtest(sarcastic, labeled).proportion_ci(method="wilson")
    assert OutcomeCounts(labeled - sarcastic, sarcastic).interval == pytest.approx(tuple(expected))


def test_outcome_counts_keep_their_serialized_keys():
    counts = OutcomeCounts.from_array(np.arange(len(RowOutcome)))
    assert counts.to_dict() == {
        "rows": 28,
        "non_sarcastic": RowOutcome.NON_SARCASTIC,
        "sarcastic": RowOutcome.SARCASTIC,
        "without_text": RowOutcome.NO_TEXT,
        "without_words": RowOutcome.NO_WORDS,
        "other_language": RowOutcome.OTHER_LANGUAGE,
        "unreadable": RowOutcome.UNREADABLE,
        "repeated": RowOutcome.REPEATED,
        "not_comments": RowOutcome.NOT_COMMENT,
    }
    assert (OutcomeCounts(without_text=2).share, OutcomeCounts(without_text=2).interval) == (None, None)


@given(st.lists(st.lists(st.tuples(st.text("abé", max_size=2), st.integers(0, 2)), max_size=12), max_size=8))
def test_group_counter_matches_a_counter(batches):
    counter = GroupCounter()
    for batch in batches:
        names, outcomes = [name for name, _ in batch], [outcome for _, outcome in batch]
        counter.add_rows(pa.array(names, pa.string()), np.array(outcomes, np.int8))
    expected = Counter(row for batch in batches for row in batch)
    assert dict(counter.iterate_ranked()) == {
        name: OutcomeCounts(*(expected[name, outcome] for outcome in range(3))) for name, _ in expected
    }


def test_group_ranking_puts_small_groups_last(tmp_path):
    counts = {"three": (3, 3), "twelve": (1, 12), "low": (0, 200), "uncertain": (7, 20), "high": (90, 300)}
    rows = [
        (video, "oscar kudunga" if index < sarcastic else "nalla padam")
        for video, (sarcastic, labeled) in counts.items()
        for index in range(labeled)
    ]
    summary = run_pipeline(write_csv(tmp_path / "in.csv", "video,text", rows), group_by=["video"]).summary
    ranked = {name: (each.sarcastic, each.labeled) for name, each in summary.groups["video"].iterate_ranked()}
    assert list(ranked) == ["high", "uncertain", "low", "twelve", "three"] and ranked == counts


def test_group_names_ignore_padding_and_unicode_composition(tmp_path):
    names = ["கொடி", " \u0b95\u0bc6\u0bbeடி", "கொடி ", "2.0", "2"]
    path = write_csv(tmp_path / "in.csv", "video,text", [(name, "nalla padam") for name in names])
    groups = run_pipeline(path, group_by=["video"]).summary.groups["video"].iterate_ranked()
    assert {name: counts.rows for name, counts in groups} == {"கொடி": 3, "2.0": 1, "2": 1}


@given(
    st.lists(st.lists(st.tuples(st.text("abc", max_size=2), st.sampled_from("xy")), max_size=10), max_size=9)
)
def test_repeat_finder_matches_a_set(batches):
    finder, seen, repeated_ids = RepeatFinder(), set(), set()
    for batch in batches:
        expected = []
        for comment_id, text in batch:
            expected.append(bool(comment_id) and (comment_id, text) in seen)
            repeated_ids |= {comment_id} if expected[-1] else set()
            seen.add((comment_id, text))
        assert finder.find_repeats([row[0] for row in batch], [row[1] for row in batch]).tolist() == expected
    texts_per_id = Counter(comment_id for comment_id, _ in seen if comment_id)
    assert finder.repeated_id_count == len(repeated_ids)
    assert finder.reused_id_row_count == texts_per_id.total() - len(texts_per_id)


def test_summary_counts_a_repeated_comment_once_everywhere(tmp_path):
    rows = [(f"c{n}", "v1", "2026-03-01", "oscar kudunga" if n == 2 else f"padam {n}") for n in range(5)]
    parts = {"a.csv": rows[:3], "b.csv": rows[1:], "c.csv": rows[2:3]}
    paths = [write_csv(tmp_path / name, "id,video,date,text", part) for name, part in parts.items()]
    pipeline = run_pipeline(*paths, group_by=["video"], period="day", top=2)
    summary, expected = pipeline.summary, OutcomeCounts(4, 1)
    assert summary.total == OutcomeCounts(4, 1, repeated=3) and summary.histogram.sum() == 5
    assert dict(summary.groups["video"].iterate_ranked()) == {"v1": expected}
    assert dict(summary.languages.iterate_ranked()) == {"tamil": expected}
    assert [period.counts for period in summary.dates.periods] == [expected]
    assert [(comment.row, comment.score) for comment in summary.top_comments] == [(3, 0.9), (1, 0.1)]
    assert "2 repeated comment ids, in 3 extra rows" in pipeline.notes[-1]


def test_summary_counts_comments_whose_ids_restart_in_each_file(tmp_path):
    paths = [
        write_csv(tmp_path / f"{word}.csv", "id,text", [(n, f"{word} padam {n}") for n in range(3)])
        for word in ("nalla", "oscar")
    ]
    pipeline = run_pipeline(*paths, top=2)
    assert pipeline.summary.total == OutcomeCounts(3, 3)
    assert [comment.row for comment in pipeline.summary.top_comments] == [4, 5]
    assert "reused with a different text in 3 rows" in pipeline.notes[-1]
