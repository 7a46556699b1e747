"""The incremental JSON parser."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.errors import expect_error
from tableside.saves.formats import json_stream

JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
)


def parse_stream(text, chunk_size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK_SIZE", chunk_size)
        stream = json_stream.JsonStream(io.StringIO(text), "x")
        return {name: list(stream.read_items()) for name in stream.read_keys()}


@given(
    st.dictionaries(st.text(), st.lists(JSON_VALUES, max_size=4), max_size=3),
    st.sampled_from([None, 0, 2]),
    st.integers(1, 40),
    st.data(),
)
def test_json_stream_matches_json_module_and_refuses_truncated_input(data, indent, chunk_size, draws):
    text = json.dumps(data, indent=indent)
    assert parse_stream(text, chunk_size) == data
    with expect_error("truncated_file"):
        parse_stream(text[: draws.draw(st.integers(0, len(text) - 1))], chunk_size)


def test_json_stream_item_over_length_limit_is_refused(monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_ITEM_LENGTH", 100)
    with expect_error("item_too_long", 100):
        parse_stream('{"log": ["' + "x" * 1000 + '"]}', 10)
