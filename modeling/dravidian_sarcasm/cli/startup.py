"""Keeps an unused import out of a command's start-up."""

import sys
from importlib.abc import MetaPathFinder


class _PandasBlocker(MetaPathFinder):
    def find_spec(self, fullname: str, path: object = None, target: object = None) -> None:
        if fullname == "pandas":
            raise ModuleNotFoundError(name=fullname)


def import_arrow_without_pandas() -> None:
    """Stop Arrow from importing pandas on its first conversion, which nearly doubles the start-up time.

    Arrow has no setting for this. Nothing changes if the calling program already uses either library.
    """
    if {"pyarrow", "pandas"} & sys.modules.keys():
        return
    import pyarrow as pa

    sys.meta_path.insert(0, blocker := _PandasBlocker())
    try:
        pa.array([""])
    finally:
        sys.meta_path.remove(blocker)
