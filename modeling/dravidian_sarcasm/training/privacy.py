"""Removes personal identifiers from the text that a published vocabulary is built from."""

import re
import unicodedata

from dravidian_sarcasm.bilstm.text import MAX_CHARACTERS

# E-mail addresses, handles and URLs are single whitespace-delimited tokens.
_ADDRESS = re.compile(r"(?<!\S)\S*?(?:@|://|www\.(?!\.)|\.(?:com|in|org|net|me)\b)\S*", re.IGNORECASE)
_SPELLED_ADDRESS = re.compile(r"(?<!\S)\S+\s+(?:@|[\[(]at[\])])\s*\S+\.\w\S*", re.IGNORECASE)
# Five or more digits, with any of the separators used in phone, card and account numbers.
_DIGIT_RUN = re.compile(r"\d(?:[\s().\-/+,]{0,3}\d){4,}")


def redact_identifiers(text: str) -> str:
    """Replace addresses, handles and long digit runs with placeholders that normalization also produces."""
    text = unicodedata.normalize("NFKC", text[:MAX_CHARACTERS])
    text = _SPELLED_ADDRESS.sub(" @ ", text)
    text = _ADDRESS.sub(lambda match: " @ " if "@" in match[0] else " http ", text)
    return _DIGIT_RUN.sub(" ", text)
