"""The registry of platform exports."""

from dravidian_sarcasm_data.platforms.facebook import FACEBOOK
from dravidian_sarcasm_data.platforms.instagram import INSTAGRAM
from dravidian_sarcasm_data.platforms.takeout import TAKEOUT
from dravidian_sarcasm_data.platforms.twitter import TWITTER
from dravidian_sarcasm_data.platforms.types import PlatformAdapter
from dravidian_sarcasm_data.platforms.youtube import YOUTUBE
from dravidian_sarcasm_data.platforms.ytdlp import YTDLP
from dravidian_sarcasm_data.tables.types import Record

PLATFORMS = (YOUTUBE, YTDLP, TAKEOUT, INSTAGRAM, FACEBOOK, TWITTER)

MEMBER_PATTERNS = tuple(platform.member_pattern for platform in PLATFORMS if platform.member_pattern)
CELL_DECODERS = {
    platform.cell_pattern: platform.decode_cell for platform in PLATFORMS if platform.cell_pattern
}


def detect_platform(value: Record) -> PlatformAdapter | None:
    """Return the first adapter that recognizes a JSON object."""
    return next((platform for platform in PLATFORMS if platform.matches_export(value)), None)
