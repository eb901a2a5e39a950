"""Uploads staged directories to the Hub: one commit for each repository, and none if nothing changed."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, RepositoryNotFoundError

from dravidian_sarcasm.hub.repositories import (
    SPACE_SDKS,
    STATIC_SPACE,
    Repository,
    RepositoryKind,
    get_model_repository_name,
)
from dravidian_sarcasm.hub.synchronization import find_stale_files, list_files, log_deletions
from dravidian_sarcasm.persistence.download import describe_hub_error
from dravidian_sarcasm.persistence.layout import CHECKSUMS_FILE, METRICS_FILE
from dravidian_sarcasm.persistence.registry import FIRE2024, GENERAL, get_family_models
from dravidian_sarcasm.reporting.terminal import escape_for_terminal
from dravidian_sarcasm.version import __version__
from dravidian_sarcasm_data.errors import PARAMETER, InputError, UploadError

logger = logging.getLogger(__name__)

MAX_REASON_LENGTH = 400
LOGIN_HINT = "run `hf auth login`, or set HF_TOKEN to a token with write access"
STATUS_HINTS = {
    401: f"The Hub rejected the token; {LOGIN_HINT}",
    402: "The Hub requires a paid plan or more quota for it",
    403: "Check the token's write access to the namespace, and the account's storage limit",
    404: "Check that the namespace exists and that the token can access it",
    409: "The repository exists but the token cannot access it, or it has just changed",
    429: "The Hub's rate limit was reached",
}
GATED_HINT = "The repository is gated; request access on its page"
PAID_SPACE_HINT = f"A Gradio Space requires a paid plan; for a free Space, use {PARAMETER} {STATIC_SPACE}"


@dataclass(frozen=True)
class UploadResult:
    repository: Repository
    revision: str
    changed: bool


def require_token() -> None:
    if not get_token():
        message = f"no Hugging Face token, so nothing was uploaded; {LOGIN_HINT} ({PARAMETER} needs none)"
        raise UploadError(message, parameter="dry_run")


def upload_repositories(
    repositories: Sequence[Repository], staging_directory: Path
) -> Iterator[UploadResult]:
    """Upload each repository's staged directory, and yield its result.

    Raises:
        InputError: A repository that should be private is public. Nothing is uploaded.
        UploadError: A request failed. The message lists the repositories that were and were not uploaded.
    """
    api, uploaded_count = HfApi(), 0
    try:
        is_private = {}
        for repository in repositories:
            is_private[repository] = _check_visibility(api, repository)
        for repository in repositories:
            directory = staging_directory / repository.directory_name
            yield _upload_repository(api, repository, directory, is_private[repository])
            uploaded_count += 1
    except InputError:
        raise
    # The client's HTTP, connection and file-transfer errors share no base class.
    except Exception as error:
        names = list(map(str, repositories))
        raise UploadError(
            f"stopped at {repository}: {_describe_failure(error, repository)}. "
            f"Uploaded: {', '.join(names[:uploaded_count]) or 'nothing'}. "
            f"Not uploaded: {', '.join(names[uploaded_count:])}. Run the command again to finish.",
            parameter="only",
        ) from error


def _check_visibility(api: HfApi, repository: Repository) -> bool | None:
    """Return whether it is private, or None if it does not exist. Refuse an unexpectedly public one."""
    try:
        is_private = bool(api.repo_info(repository.id, repo_type=repository.repo_type).private)
    except GatedRepoError:
        raise  # a subclass of RepositoryNotFoundError, although the repository exists
    except RepositoryNotFoundError:
        return None
    if repository.private and not is_private:
        raise InputError(
            f"{repository} is already public, so nothing was uploaded; "
            f"make it private on the Hub, or pass {PARAMETER}",
            parameter="public_dataset" if repository.kind is RepositoryKind.DATASET else "public",
        )
    return is_private


def _upload_repository(
    api: HfApi, repository: Repository, directory: Path, was_private: bool | None
) -> UploadResult:
    repo_id, repo_type = repository.id, repository.repo_type
    if was_private is None:
        space_sdk = SPACE_SDKS.get(repository.kind)
        api.create_repo(repo_id, repo_type=repo_type, private=repository.private, space_sdk=space_sdk)
    previous_revision = api.repo_info(repo_id, repo_type=repo_type).sha
    existing_names, names = api.list_repo_files(repo_id, repo_type=repo_type), list_files(directory)
    stale_names = find_stale_files(repository.kind, existing_names, names)
    additions = [CommitOperationAdd(name, directory / name) for name in names]
    # Not upload_folder, which may split a directory across several commits.
    commit = api.create_commit(
        repo_id,
        [*additions, *map(CommitOperationDelete, stale_names)],
        repo_type=repo_type,
        commit_message=f"Upload with dravidian-sarcasm {__version__}",
    )
    log_deletions(repository, stale_names)
    if METRICS_FILE in existing_names and CHECKSUMS_FILE not in existing_names:  # pushed by 0.5.0 or earlier
        _log_family_change(repository, previous_revision)
    if was_private and not repository.private:
        api.update_repo_settings(repo_id, repo_type=repo_type, private=False)
    return UploadResult(repository, commit.oid, changed=commit.oid != previous_revision)


def _log_family_change(repository: Repository, previous_revision: str | None) -> None:
    model = repository.bundled_model
    if model and model.family == GENERAL and (task_model := get_family_models(FIRE2024).get(model.language)):
        logger.warning(
            "%s now holds the general model; for the shared task's, use its revision %s, or push %s/%s",
            repository.id,
            previous_revision,
            repository.namespace,
            get_model_repository_name(task_model),
        )


def _describe_failure(error: BaseException, repository: Repository) -> str:
    """Return the server's reason and a suggested fix."""
    reason = escape_for_terminal(describe_hub_error(error), MAX_REASON_LENGTH).rstrip(".")
    # The client wraps the failure of a large file's transfer.
    while not isinstance(error, HfHubHTTPError) and error.__cause__:
        error = error.__cause__
    if not isinstance(error, HfHubHTTPError):
        return f"the connection or the transfer failed ({reason})"
    status = error.response.status_code
    if isinstance(error, GatedRepoError):
        return f"{reason}. {GATED_HINT}"
    if status == 402 and repository.kind is RepositoryKind.GRADIO_SPACE:
        return f"{reason}. {PAID_SPACE_HINT}"
    return f"{reason}. {STATUS_HINTS[status]}" if status in STATUS_HINTS else reason
