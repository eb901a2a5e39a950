from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dravidian_sarcasm.training.romanization import Romanizer
from dravidian_sarcasm.training.script_variants import ScriptConverter, create_script_variants


@pytest.mark.parametrize(
    ("language", "word", "expected"),
    [
        ("tamil", "கொடுங்க", "kodunga"),
        ("tamil", "வெற்றி", "vetri"),
        ("tamil", "தமிழ்", "thamizh"),
        ("malayalam", "എന്റെ", "ente"),
        ("malayalam", "നിങ്ങൾ", "ningal"),
        ("kannada", "ತುಂಬಾ", "thumba"),
    ],
)
def test_romanizer_produces_usual_spelling(language, word, expected):
    assert expected in Romanizer(language, Random(0)).romanize_word(word, 50)


def test_script_variants_convert_both_ways_and_keep_other_text():
    romanized, native = create_script_variants(
        ["அலைவரிசை super 🔥", "@anbu alaivarisai 100%"], "tamil", seed=0
    )
    assert romanized.split()[0].isascii() and romanized.endswith(" super 🔥")
    assert native == "@anbu அலைவரிசை 100%"


@given(st.text(st.characters(min_codepoint=0xB80, max_codepoint=0xBFF) | st.just(" "), max_size=30))
def test_romanize_text_leaves_no_native_script(text):
    assert CONVERTER.romanize_text(text).isascii()


CONVERTER = ScriptConverter("tamil", [], seed=0)
