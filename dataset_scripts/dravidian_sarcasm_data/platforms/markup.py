"""Converts the HTML that platforms wrap around comments to the text as it was typed."""

import html
import re
from html.parser import HTMLParser

_TAG_NAMES = "a|b|br|del|div|em|font|i|img|p|s|span|strike|strong|u|wbr"
_ATTRIBUTE_NAMES = r"href|target|rel|class|style|dir|lang|title|src|alt|width|height|role|color|\w+-[\w-]+"
_ATTRIBUTE = rf"""\s+(?:{_ATTRIBUTE_NAMES})=(?:"[^"<]*"|'[^'<]*'|https?:[^\s"'<>]*)"""
# Only these tags count as markup, so that a typed "<3", "a < b" or "<Ajith fans>" stays text.
_TAG = rf"</?(?i:{_TAG_NAMES})(?:{_ATTRIBUTE})*\s*/?>"
_ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});"
# This is valid in both `re` and Arrow.
MARKUP_PATTERN = f"{_TAG}|{_ENTITY}"
_MARKUP = re.compile(MARKUP_PATTERN)
_MARKUP_OR_SPECIAL_CHARACTER = re.compile(f"{MARKUP_PATTERN}|[<&]")
_EMPHASIS_TAG = re.compile(r"</?(?:b|del|em|i|s|strong|u)>")


class _TextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br" or (tag in ("p", "div") and self.parts):
            self.parts.append("\n")
        elif tag == "img":  # an emoji
            self.parts.append(dict(attrs).get("alt") or "")

    def handle_data(self, data: str) -> None:
        self.parts.append(data)


def parse_html_text(markup: str) -> str:
    """Return the text of an HTML fragment, without any of its tags."""
    parser = _TextParser()
    parser.feed(markup)
    parser.close()
    return "".join(parser.parts)


def _escape_typed_character(match: re.Match[str]) -> str:
    return html.escape(match[0]) if len(match[0]) == 1 else match[0]


def convert_html_to_text(markup: str) -> str:
    """Remove the tags and decode the entities that platforms add. Any other "<" or "&" is kept."""
    if not _MARKUP.search(markup):
        return markup
    escaped = _MARKUP_OR_SPECIAL_CHARACTER.sub(_escape_typed_character, markup)
    return parse_html_text(escaped) if "<" in escaped else html.unescape(escaped)


def has_only_emphasis_tags(text: str) -> bool:
    """Whether the only markup in `text` is tags such as <b>, which a person may equally have typed."""
    remainder, tag_count = _EMPHASIS_TAG.subn("", text)
    return tag_count > 0 and not _MARKUP.search(remainder)
