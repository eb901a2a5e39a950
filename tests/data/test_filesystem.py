import os

import pytest

from dravidian_sarcasm_data.errors import InputError
from dravidian_sarcasm_data.filesystem import write_directory_atomically, write_file_atomically


def write_text_atomically(path, text):
    with write_file_atomically(path) as temp_path:
        temp_path.write_text(text)
    return path


def test_interrupted_write_keeps_the_previous_content(tmp_path):
    path = tmp_path / "directory" / "kept.txt"
    with write_directory_atomically(path.parent) as temp_directory:
        (temp_directory / path.name).write_text("old")
    for write_atomically, target in (
        (write_file_atomically, path),
        (write_directory_atomically, path.parent),
    ):
        with pytest.raises(KeyboardInterrupt), write_atomically(target) as temp_path:
            temp_path.touch()
            raise KeyboardInterrupt
    assert set(tmp_path.rglob("*")) == {path, path.parent} and path.read_text() == "old"


def test_new_file_follows_the_umask_and_a_replaced_one_keeps_its_permissions(tmp_path):
    previous_umask = os.umask(0o022)
    try:
        path = write_text_atomically(tmp_path / "out.csv", "a")
        assert path.stat().st_mode & 0o777 == 0o644
        path.chmod(0o600)
        assert write_text_atomically(path, "b").stat().st_mode & 0o777 == 0o600
    finally:
        os.umask(previous_umask)


def test_read_only_file_is_never_replaced(tmp_path):
    path = write_text_atomically(tmp_path / "out.csv", "old")
    path.chmod(0o444)
    (tmp_path / "link.csv").symlink_to(path)
    for target in (path, tmp_path / "link.csv"):
        with pytest.raises(InputError, match="is read-only"):
            write_text_atomically(target, "new")
    assert path.read_text() == "old"


def test_read_only_directory_is_never_replaced(tmp_path):
    (tmp_path / "model").mkdir(0o555)
    with pytest.raises(InputError, match="is read-only"), write_directory_atomically(tmp_path / "model"):
        pass
