"""Converts between native-script words and the informal Latin spellings that commenters type."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from random import Random

from indic_transliteration import sanscript

from dravidian_sarcasm.bilstm.text import CHILLU_SPELLINGS

# Regular expressions over ISO 15919, in priority order, and their spellings. A repeated one is likelier.
type SpellingRules = Mapping[str, Sequence[str]]

COMMON_RULES: SpellingRules = {
    "ā": ("a", "a", "aa"), "ī": ("ee", "i"), "ū": ("oo", "u"), "ē": ("e",), "ō": ("o",),
    "r̥": ("ri", "ru"), "ṅṅ": ("ng",), "ññ": ("nj",), "ñc": ("nch", "nj"), "ñj": ("nj",), "ñ": ("nj", "gn"),
    "ṁ(?=[kgcjṭḍtd])": ("n",), "ṁ": ("m",), "cc": ("ch", "ch", "cch"), "ch?": ("ch",), "[śṣ]": ("sh", "s"),
    "ḻ": ("zh", "zh", "l"), "ph": ("f", "ph"), "v": ("v",) * 9 + ("w",), "ḥ": ("",), "ṭṭ": ("tt", "tt", "t"),
    "tt": ("th", "tth"), "th?": ("th", "th", "t"), "dh?": ("d", "d", "dh"),
}  # fmt: skip
LANGUAGE_RULES: dict[str, SpellingRules] = {
    # The library writes each Tamil stop as a voiced aspirate. Its pronunciation depends on its position.
    "tamil": {
        "ghgh": ("kk", "k"), "jhjh": ("ch", "ch", "cch"), "ḍhḍh": ("tt", "tt", "t"),
        "dhdh": ("th", "th", "tth"),
        "bhbh": ("pp", "p"), "ṅgh": ("ng",), "ñjh": ("nj",), "ḍhjh": ("tch", "ch"), "ḥbh": ("f",),
        "^gh|gh$": ("k",), "^ḍh|ḍh$": ("t",), "^bh|bh$": ("p",), "^dh": ("th",), "gh": ("g", "g", "k"),
        "jh": ("s", "s", "s", "ch"), "ḍh": ("d",), "dh": ("th", "dh"), "bh": ("b", "p"),
        "ṟṟ": ("tr",), "ṉṟ": ("ndr", "nr"), "ai$": ("ai", "ai", "a"),
    },
    "malayalam": {
        "nṟ": ("nt",), "ṟṟ": ("tt",), "ṇṭ": ("nd",), "(?<=[aāiīuūeēoō])ṭ(?=[aāiīuūeēoō])": ("d", "d", "t"),
        "(?<=[kctṭṟ])$": ("", "u"),
    },
}  # fmt: skip
NATIVE_RULES: SpellingRules = {
    "aa": ("ā",), "ee|ii": ("ī",), "oo|uu": ("ū",), "zh?": ("ḻ",), "sh": ("ṣ",), "ch": ("c",), "th": ("t",),
    "dh": ("d",), "tt": ("ṭṭ",), "ng": ("ṅg",), "nj": ("ñj",), "w": ("v",), "f": ("ph",), "x": ("ks",),
    "ck|q|c": ("k",), "t": ("ṭ",), "d": ("ḍ",), "(?<=[^aeiou])y$": ("i",), "(?<=a)h$": ("",),
}  # fmt: skip
# Letters whose spelling depends on their position in a word.
POSITIONAL_LETTERS: SpellingRules = {
    "(?<=.)ந(?!்த)": ("ன",), "ஸ(?!்)": ("ச",), "മ്$": ("ം",), "ಮ್$": ("ಂ",), "ನ್(?=[ತದಟಡಗಕಜಚ])": ("ಂ",),
}  # fmt: skip
_CHILLUS = str.maketrans(CHILLU_SPELLINGS)


def _compile_rules(rules: SpellingRules, generator: Random) -> Callable[[str], str]:
    pattern, spellings = re.compile("|".join(f"({rule})" for rule in rules)), list(rules.values())
    return lambda word: pattern.sub(
        lambda match: generator.choice(spellings[(match.lastindex or 1) - 1]), word
    )


class Romanizer:
    def __init__(self, language: str, generator: Random) -> None:
        self._language = language
        specific_rules = LANGUAGE_RULES.get(language, {})
        self._respell = _compile_rules({**specific_rules, **COMMON_RULES, **specific_rules}, generator)
        self._respell_native = _compile_rules(POSITIONAL_LETTERS, generator)
        self._to_iso = _compile_rules(NATIVE_RULES, generator)

    def romanize_word(self, word: str, count: int) -> list[str]:
        """Return `count` randomly chosen informal spellings of a native-script word."""
        iso = sanscript.transliterate(word.translate(_CHILLUS), self._language, sanscript.ISO)
        decomposed = (unicodedata.normalize("NFD", self._respell(iso)) for _ in range(count))
        return [spelling.encode("ascii", "ignore").decode() for spelling in decomposed]

    def to_native_script(self, word: str) -> str:
        return self._respell_native(
            sanscript.transliterate(self._to_iso(word), sanscript.ISO, self._language)
        )
