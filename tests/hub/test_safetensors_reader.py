"""The browser's safetensors reader, against the library."""

import numpy as np
import pytest
import safetensors
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from dravidian_sarcasm.hub.browser import safetensors_reader
from dravidian_sarcasm.persistence.registry import BUNDLED

DTYPES = st.sampled_from(["float16", "float32", "float64", "int8", "int32", "int64", "uint8", "uint32"])
TENSORS = st.dictionaries(st.text("abc.", min_size=1), arrays(DTYPES, array_shapes(min_side=0)), max_size=3)


@given(TENSORS)
def test_load_reads_what_the_library_saves(tensors):
    loaded = safetensors_reader.load(safetensors.numpy.save(tensors))
    assert loaded.keys() == tensors.keys()
    for name, tensor in tensors.items():
        np.testing.assert_array_equal(loaded[name], tensor, strict=True)


@pytest.mark.parametrize("name", ["language_identifier.safetensors", "tamil/model.safetensors"])
def test_safe_open_matches_the_library(name):
    def describe_file(module):
        with module.safe_open(BUNDLED / name, "numpy") as file:
            slices = {key: file.get_slice(key) for key in file.keys()}  # noqa: SIM118
            return file.metadata(), [
                (key, header.get_shape(), header.get_dtype(), file.get_tensor(key).tobytes())
                for key, header in slices.items()
            ]

    assert describe_file(safetensors_reader) == describe_file(safetensors)


def test_load_refuses_every_truncation():
    content = safetensors.numpy.save({"weights": np.ones(4, np.float32)})
    for length in range(len(content)):
        with pytest.raises(safetensors_reader.SafetensorError):
            safetensors_reader.load(content[:length])
