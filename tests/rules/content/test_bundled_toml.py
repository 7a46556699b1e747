"""The cache of parsed TOML."""

import sys

from tableside.rules.content.bundled_toml import parse_cached_toml


def test_cached_toml_follows_edits_and_survives_a_damaged_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "pycache_prefix", None)
    path = tmp_path / "table.toml"
    for value in (1, 2):
        path.write_text(f"a = {value}")
        assert parse_cached_toml(path) == parse_cached_toml(path) == {"a": value}
    (cache_path,) = (tmp_path / "__pycache__").iterdir()
    cache_path.write_bytes(cache_path.read_bytes()[:9])
    assert parse_cached_toml(path) == {"a": 2}
