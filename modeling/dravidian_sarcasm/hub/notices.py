"""The statements on licence, model families and labels that every card and both Spaces share."""

from typing import Any

from dravidian_sarcasm.persistence.registry import FIRE2024, GENERAL

LICENSE_FILE = "LICENSE.md"
LICENSE_METADATA: dict[str, Any] = {
    "license": "other",
    "license_name": "mit-code-and-source-data-terms",
    "license_link": LICENSE_FILE,
}
LICENSE_STATEMENT = (
    "The code is under the MIT licence. Model weights and data remain subject to the terms of their source "
    "corpora. Where no licence is known, ask the corpus's owners before redistribution or commercial use."
)
MODEL_LABEL_NOTICE = (
    "The general dataset's ratings are model-labelled and its written comments are model-written; "
    "no native speaker has checked them."
)
FAMILY_TITLES = {GENERAL: "General", FIRE2024: "FIRE-2024 shared task"}
FAMILY_DESCRIPTIONS = {
    GENERAL: (
        "The general models detect everyday sarcasm, such as mock praise, "
        "whereas the FIRE-2024 models reproduce a shared task's labels, which mostly mark hostility."
    ),
    FIRE2024: (
        "The FIRE-2024 models reproduce a shared task's labels, which mostly mark hostility towards a film, "
        "whereas the general models detect everyday sarcasm, such as mock praise."
    ),
}
