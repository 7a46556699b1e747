"""Reads the TOML files that ship with the package. Like bytecode, each is cached in `__pycache__`."""

import marshal
import os
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any
lazy import tomllib


@cache
def read_bundled_toml(package: str, name: str) -> dict[str, Any]:
    """Parse the file `name`.toml in the directory of `package`. A missing file is an empty table."""
    # importlib.resources would add a tenth to the time of `tableside do`.
    path = Path(import_module(package).__path__[0], f"{name}.toml")
    return parse_cached_toml(path) if path.exists() else {}


def parse_cached_toml(path: Path) -> dict[str, Any]:
    """The cache holds the source that it was parsed from, so it cannot be stale."""
    source, cache_path = path.read_bytes(), Path(cache_from_source(path)).with_suffix(".toml-cache")
    with suppress(OSError, EOFError, ValueError, TypeError):
        cached: tuple[bytes, dict[str, Any]] = marshal.loads(cache_path.read_bytes())
        if cached[0] == source:
            return cached[1]
    document = tomllib.loads(source.decode())
    if not sys.dont_write_bytecode:
        with suppress(OSError):  # the installation may be read-only
            cache_path.parent.mkdir(parents=True, exist_ok=True)
            temporary_path = cache_path.with_suffix(f".{os.getpid()}")
            temporary_path.write_bytes(marshal.dumps((source, document)))
            temporary_path.replace(cache_path)
    return document
