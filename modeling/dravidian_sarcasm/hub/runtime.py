"""The static Space's runtime: Pyodide, NumPy and onnxruntime-web, pinned by version and SHA-256."""

import shutil
import tarfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from huggingface_hub import cached_assets_path, constants

from dravidian_sarcasm_data.corpora.download import download_verified_file
from dravidian_sarcasm_data.errors import DownloadError


class RuntimePackage(NamedTuple):
    url: str
    sha256: str
    license: str
    # The files to extract from an npm archive. A wheel has none, and is copied whole.
    members: tuple[str, ...] = ()

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.url).name


# The wheel's tags must match Pyodide's Python version and ABI.
RUNTIME_PACKAGES = {
    "Pyodide": RuntimePackage(
        "https://registry.npmjs.org/pyodide/-/pyodide-314.0.8.tgz",
        "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
        "MPL-2.0",
        ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip"),
    ),
    "NumPy": RuntimePackage(
        "https://files.pythonhosted.org/packages/03/bb/"
        "0b255999cbec85fd50dbfcbc231f2a4c2ad074e5684621e172ecb3740c42/"
        "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
        "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
        "BSD-3-Clause",
    ),
    "onnxruntime-web": RuntimePackage(
        "https://registry.npmjs.org/onnxruntime-web/-/onnxruntime-web-1.31.1.tgz",
        "bdccdb9fbb9ab537247c0c734e9b1d2b1b338b4f2a09faa58f0dc1cfa27c312c",
        "MIT",
        ("dist/ort.wasm.bundle.min.mjs", "dist/ort-wasm-simd-threaded.wasm"),
    ),
}


def fetch_runtime() -> dict[RuntimePackage, Path]:
    """Return each package's verified archive in the Hugging Face assets cache. Download missing ones."""
    directory = cached_assets_path("dravidian-sarcasm", "runtime", assets_dir=constants.HF_ASSETS_CACHE)
    return {
        package: download_verified_file(
            package.url, package.sha256, directory / package.file_name, DownloadError
        )
        for package in RUNTIME_PACKAGES.values()
    }


def write_runtime(output_directory: Path) -> None:
    """Write the files that the page loads to `output_directory`, which is flat."""
    output_directory.mkdir(parents=True)
    for package, archive_path in fetch_runtime().items():
        if not package.members:
            shutil.copyfile(archive_path, output_directory / package.file_name)
            continue
        with tarfile.open(archive_path) as archive:
            for member in archive:
                if member.name.removeprefix("package/") in package.members:
                    flat_member = member.replace(name=PurePosixPath(member.name).name)
                    archive.extract(flat_member, output_directory, filter="data")
