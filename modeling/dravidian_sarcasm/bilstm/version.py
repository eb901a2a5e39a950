"""The checkpoint format's version. It covers the files, the layers and the text handling."""

MODEL_TYPE = "dravidian_bilstm"
FORMAT_VERSION = 3


def check_format_version(version: int) -> None:
    if version > FORMAT_VERSION:
        raise ValueError(
            f"the checkpoint has format version {version}, and this code reads up to {FORMAT_VERSION}; "
            "upgrade dravidian-sarcasm"
        )
