"""The registry of supported languages."""

from dataclasses import dataclass

OTHER_LANGUAGE = "other"


@dataclass(frozen=True)
class Language:
    name: str
    iso_code: str
    script: str  # the first word of its letters' Unicode names
    script_range: range | None = None  # the native script's Unicode block; None for Latin


LANGUAGES = {
    language.name: language
    for language in (
        Language("tamil", "ta", "TAMIL", range(0x0B80, 0x0C00)),
        Language("malayalam", "ml", "MALAYALAM", range(0x0D00, 0x0D80)),
        Language("kannada", "kn", "KANNADA", range(0x0C80, 0x0D00)),
        Language("english", "en", "LATIN"),
    )
}
