"""The repositories that a push writes to, and their visibility."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id

from dravidian_sarcasm.persistence.registry import BUNDLED, BUNDLED_MODELS, ModelSpec
from dravidian_sarcasm_data.errors import PARAMETER, InputError

PROJECT = "dravidian-sarcasm"
STATIC_SPACE = "static-space"
# In upload order. The Gradio Space is last, because the Hub refuses it without a paid plan.
PART_NAMES = ("dataset", *BUNDLED_MODELS, STATIC_SPACE, "space")
# Staging the static Space downloads its runtime, so it is pushed only on request.
DEFAULT_PART_NAMES = tuple(name for name in PART_NAMES if name != STATIC_SPACE)


class RepositoryKind(Enum):
    DATASET = auto()
    MODEL = auto()
    GRADIO_SPACE = auto()
    STATIC_SPACE = auto()


SPACE_SDKS = {RepositoryKind.GRADIO_SPACE: "gradio", RepositoryKind.STATIC_SPACE: "static"}


@dataclass(frozen=True)
class Repository:
    kind: RepositoryKind
    namespace: str
    name: str
    directory_name: str  # its subdirectory in a staging directory
    private: bool
    checkpoint_directory: Path | None = None
    bundled_model: ModelSpec | None = None

    def __str__(self) -> str:
        return f"{self.repo_type} {self.id}"

    @property
    def id(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def repo_type(self) -> str:
        return "space" if self.kind in SPACE_SDKS else self.kind.name.lower()

    @property
    def visibility(self) -> str:
        return "private" if self.private else "public"

    @property
    def dataset_id(self) -> str:
        return f"{self.namespace}/{PROJECT}"


def get_model_repository_name(model: ModelSpec) -> str:
    return f"{PROJECT}-{model.name}"


def _create_part_repositories(namespace: str, public: bool, public_dataset: bool) -> dict[str, Repository]:
    private = not public
    return {
        "dataset": Repository(RepositoryKind.DATASET, namespace, PROJECT, "dataset", not public_dataset),
        **{
            name: Repository(
                RepositoryKind.MODEL,
                namespace,
                get_model_repository_name(model),
                f"model-{name}",
                private,
                BUNDLED / name,
                model,
            )
            for name, model in BUNDLED_MODELS.items()
        },
        STATIC_SPACE: Repository(
            RepositoryKind.STATIC_SPACE, namespace, f"{PROJECT}-static-demo", STATIC_SPACE, private
        ),
        "space": Repository(RepositoryKind.GRADIO_SPACE, namespace, f"{PROJECT}-demo", "space", private),
    }


def _validate_repository_id(repository_id: str, parameter: str) -> None:
    try:
        validate_repo_id(repository_id)
    except HFValidationError:
        raise InputError(
            f"{repository_id!r} is not a repository id; {PARAMETER} takes letters, digits, '-', '_' and '.'",
            parameter=parameter,
        ) from None


def plan_repositories(
    namespace: str,
    *,
    only: Collection[str] | None = None,
    checkpoint: Path | None = None,
    name: str | None = None,
    public: bool = False,
    public_dataset: bool = False,
) -> list[Repository]:
    """Return the repositories in upload order: the default parts, unless `only` or `checkpoint` is given."""
    if checkpoint and not name:
        raise InputError(
            f"the checkpoint needs a repository name; give it with {PARAMETER}", parameter="name"
        )
    if name and not checkpoint:
        raise InputError(f"the repository {name!r} needs a model; give {PARAMETER}", parameter="checkpoint")
    selected_names = only or (() if checkpoint else DEFAULT_PART_NAMES)
    if unknown_names := sorted(set(selected_names) - set(PART_NAMES)):
        message = f"{PARAMETER} must be among {', '.join(PART_NAMES)}, got {unknown_names[0]!r}"
        raise InputError(message, parameter="only")
    _validate_repository_id(f"{namespace}/{PROJECT}", "namespace")
    parts = _create_part_repositories(namespace, public, public_dataset)
    repositories = [parts[part_name] for part_name in PART_NAMES if part_name in selected_names]
    if not name:
        return repositories
    custom = Repository(RepositoryKind.MODEL, namespace, name, "model-custom", not public, checkpoint)
    _validate_repository_id(custom.id, "name")
    # The Hub ignores case in repository ids.
    if str(custom).lower() in (str(repository).lower() for repository in repositories):
        message = f"{name} is also a bundled model's repository in this push; choose another {PARAMETER}"
        raise InputError(message, parameter="name")
    return [custom, *repositories]
