"""Parses JSON text, with a nesting limit and errors that name the line."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.tables import limits

# Some exports are a script that assigns one JSON value to a variable.
ASSIGNMENT_PATTERN = r"\s*(?:(?:var|let|const)\s+|window\.)[\w$.]+\s*=\s*"
_VALUE_SEPARATOR = re.compile(r"[\s\ufeff;\x1e]*")
# NaN is how pandas and Python write an empty cell.
DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


def is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.MAX_JSON_DEPTH):
        children = (item.values() if isinstance(item, dict) else item for item in level)
        level = [child for items in children for child in items if isinstance(child, dict | list)]
        if not level:
            return False
    return True


@contextmanager
def _report_parse_errors(name: str, text: str, first_line: int) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        line = first_line + min(error.lineno - 1, text.rstrip().count("\n"))
        raise InputError(f"{name}, line {line}: not valid JSON ({error.msg}); correct or remove it") from None
    except ValueError:
        raise InputError(
            f"{name}, line {first_line}: a number is too long; put it in quotation marks"
        ) from None
    except RecursionError:
        message = (
            f"{name}, line {first_line}: JSON nested over {limits.MAX_JSON_DEPTH} levels deep; flatten it"
        )
        raise InputError(message) from None


def parse_values(name: str, text: str, first_line: int = 1) -> list[tuple[int, Any]]:
    """Parse the concatenated JSON values in `text`. Return each with the number of its first line."""
    assignment = re.match(ASSIGNMENT_PATTERN, text)
    values, line, start, end = [], first_line, 0, assignment.end() if assignment else 0
    with _report_parse_errors(name, text, first_line):
        while (separator := _VALUE_SEPARATOR.match(text, end)) and separator.end() < len(text):
            line += text.count("\n", start, start := separator.end())
            value, end = DECODER.raw_decode(text, start)
            bracket_count = text.count("[", start, end) + text.count("{", start, end)
            if bracket_count > limits.MAX_JSON_DEPTH and is_too_deep(value):
                raise RecursionError
            values.append((line, value))
    return values
