"""Downloads a checkpoint from the Hub."""

from pathlib import Path

import httpx2
from huggingface_hub import snapshot_download
from huggingface_hub.utils import parse_ratelimit_headers

from dravidian_sarcasm.persistence.layout import MODEL_FILES
from dravidian_sarcasm_data.errors import DownloadError


def download_checkpoint(repo_id: str, revision: str | None, token: str | None) -> Path:
    try:
        return Path(snapshot_download(repo_id, revision=revision, token=token, allow_patterns=[*MODEL_FILES]))
    except (OSError, ValueError, httpx2.HTTPError) as error:
        raise DownloadError(
            f"{repo_id} is not a directory here, and its download from the Hub failed "
            f"({describe_hub_error(error)}); check the name, the revision, your token and the network"
        ) from error


def describe_hub_error(error: BaseException) -> str:
    """Return the server's reason in one line. The client wraps some responses in a general error."""
    while (response := getattr(error, "response", None)) is None and error.__cause__:
        error = error.__cause__
    if response is None:
        return " ".join(str(error).split()) or type(error).__name__
    reasons = [
        f"HTTP {response.status_code}",
        getattr(error, "server_message", None) or response.reason_phrase,
    ]
    description = ": ".join(" ".join(str(reason).split()) for reason in reasons)
    retry_after = response.headers.get("Retry-After")
    if response.status_code == 429 and (rate_limit := parse_ratelimit_headers(response.headers)):
        retry_after = str(rate_limit.reset_in_seconds)
    if retry_after:
        description += f"; retry after {retry_after}{' seconds' if retry_after.isdigit() else ''}"
    return description
