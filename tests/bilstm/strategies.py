"""Hypothesis strategies for comments that exercise every normalization rule."""

from hypothesis import strategies as st

from dravidian_sarcasm.bilstm.features import CURRENT_EXTRACTOR, FeatureExtractor
from dravidian_sarcasm.bilstm.text import LOOKALIKE_SEQUENCES

FRAGMENTS = [
    *"aehAX @.!$\n\t\x00\x01\x1c\x85\u200d\ufeff\ud83d🔥🏽️கொொ்ൻന്റൌಂ೦…éﷺ",
    *("https://a.b", "www.", "ee", "aaa", "th", "nk", "u ", "ഃ", "🔥 😂🙄 🔥", "அருமையான" * 3, "[removed]"),
    *LOOKALIKE_SEQUENCES,
]
comment_lists = st.lists(
    st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=25).map("".join), max_size=6
)
extractors = st.sampled_from([FeatureExtractor(), CURRENT_EXTRACTOR])
