"""The bodies of the HTTP requests and responses."""

import json
from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypedDict

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, ValidationError

from dravidian_sarcasm.serving.service import AUTO_LANGUAGE
from dravidian_sarcasm_data.errors import InputError

# ServiceLimits validates the comments. Pydantic would reject a lone surrogate, which JSON allows.
Inputs = Annotated[SkipValidation[str | list[str | None]], Field(description="One comment, or a list")]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class ClassificationParameters(_Body):
    top_k: Annotated[int, Field(ge=1)] | None = None
    function_to_apply: Literal["softmax"] | None = None


class ClassificationRequest(_Body):
    inputs: Inputs
    parameters: ClassificationParameters | None = None
    options: dict[str, Any] | None = Field(None, description="The Hub's caching options, which are ignored")


class PredictionRequest(_Body):
    inputs: Inputs
    language: str = Field(AUTO_LANGUAGE, description="One of the languages that /health lists")
    explain: bool = Field(False, description="Add `words` and `read_characters`")


class LabelScore(TypedDict):
    label: str
    score: float


class Health(TypedDict):
    status: Literal["ok"]
    version: str
    model: str
    languages: list[str]


class ErrorBody(TypedDict):
    error: str


class MalformedBodyError(InputError):
    """A request's body is not JSON."""


def parse_body[T: BaseModel](body: bytes, schema: type[T]) -> T:
    """Parse and validate `body`. The errors quote no part of it, not even a key."""
    try:
        document = json.loads(body)
    except json.JSONDecodeError as error:
        raise MalformedBodyError(
            f'the body is not valid JSON ({error}); send {{"inputs": "a comment"}}'
        ) from None
    except UnicodeError:
        raise MalformedBodyError("the body is not valid UTF-8; send uncompressed JSON in UTF-8") from None
    except RecursionError, ValueError:
        raise MalformedBodyError("the body has too deep nesting or too long a number") from None
    if not isinstance(document, dict):
        raise InputError('the body must be a JSON object, such as {"inputs": "a comment"}')
    # Checked first, because Pydantic would build an error for each of any number of unknown keys.
    _check_keys(document, schema.model_fields, "the body")
    if isinstance(parameters := document.get("parameters"), dict):
        _check_keys(parameters, ClassificationParameters.model_fields, "parameters")
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise InputError(f"{'.'.join(map(str, first['loc'][:2]))}: {first['msg']}") from None


def _check_keys(document: dict[str, Any], expected_keys: Iterable[str], subject: str) -> None:
    if document.keys() - expected_keys:
        raise InputError(f"{subject} has an unknown key; its keys are {', '.join(expected_keys)}")
