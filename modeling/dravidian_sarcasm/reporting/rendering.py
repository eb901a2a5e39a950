"""The Jinja configuration of every HTML page and Markdown card."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import (
    ChoiceLoader,
    Environment,
    PackageLoader,
    PrefixLoader,
    StrictUndefined,
    select_autoescape,
)

from dravidian_sarcasm.reporting.tables import format_count, format_interval, format_number, truncate_text
from dravidian_sarcasm_data.errors import PARAMETER, InputError
from dravidian_sarcasm_data.filesystem import check_output_file, write_file_atomically
from dravidian_sarcasm_data.labels import LABELS, THRESHOLD


def escape_markdown(value: object) -> str:
    """Return `value` as one line of Markdown that renders literally."""
    return re.sub(r"[\\`*_\[\]<>|&]", r"\\\g<0>", " ".join(str(value).split()))


@cache
def _get_environment(package: str) -> Environment:
    shared_loader = PrefixLoader({"shared": PackageLoader("dravidian_sarcasm.reporting")})
    environment = Environment(
        loader=ChoiceLoader([shared_loader, PackageLoader(package)]),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(LABELS=LABELS, THRESHOLD=THRESHOLD)
    environment.filters.update(
        escape_markdown=escape_markdown,
        format_count=format_count,
        format_interval=format_interval,
        format_number=format_number,
        truncate_text=truncate_text,
    )
    return environment


def render_template(package: str, template_name: str, /, **values: Any) -> str:
    """Render a file in the `templates` directory of `package`.

    HTML templates are autoescaped; Markdown templates use the `escape_markdown` filter. This package's
    templates are available under the prefix `shared/`.
    """
    return _get_environment(package).get_template(template_name).render(values)


def check_report_path(path: Path, input_paths: Iterable[str | Path] = ()) -> None:
    """Raise InputError unless `path` is a writable HTML file that is none of `input_paths`."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{PARAMETER} must be a file name ending in .html, got {path}", parameter="report")
    if path.exists() and any(Path(other).exists() and path.samefile(other) for other in input_paths):
        raise InputError(
            f"the report would replace the input; give {PARAMETER} another name", parameter="report"
        )
    check_output_file(path)


def write_page(path: str | Path, package: str, template_name: str, values: Mapping[str, Any]) -> None:
    """Render a template to `path` atomically. Lone surrogates, as in undecodable file names, become `?`."""
    page = render_template(package, template_name, **values)
    with write_file_atomically(path) as partial_path:
        partial_path.write_text(page, encoding="utf-8", errors="replace")
