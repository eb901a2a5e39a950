import gzip

import pytest

from dravidian_sarcasm import InputError
from dravidian_sarcasm.serving.service import ServiceLimits
from dravidian_sarcasm_demo.uploads import Upload


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        (ServiceLimits(max_upload_files=1), "at most 1 file,"),
        (ServiceLimits(max_upload_bytes=1_000), "at most 0.001 MB in total"),
    ],
)
def test_upload_limits_apply_to_the_total(tmp_path, limits, message):
    (path := tmp_path / "a.txt").write_text("semma padam\n" * 50)
    assert Upload.from_settings([path], {}, limits).inspect_files().error is None
    with pytest.raises(InputError, match=message):
        Upload.from_settings([path, path], {}, limits)


def test_upload_divides_the_unpacked_limit_among_its_files(tmp_path):
    (path := tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"semma padam\n" * 500))
    limits = ServiceLimits(max_unpacked_bytes=10_000)
    assert Upload.from_settings([path], {}, limits).inspect_files().error is None
    assert "unpack" in str(Upload.from_settings([path, path], {}, limits).inspect_files().error)


def test_inspect_files_leaves_different_text_columns_to_detection(tmp_path):
    for name in ("text", "comment"):
        (tmp_path / f"{name}.csv").write_text(f"id,{name}\n1,semma padam\n")
    inspection = Upload.from_settings(sorted(tmp_path.iterdir()), {}, ServiceLimits()).inspect_files()
    assert (inspection.error, inspection.text_column) == (None, None)
    assert {"text", "comment"} <= set(inspection.columns)
