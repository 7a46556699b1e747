"""Skips two imports that lazy importing cannot defer, and that the app never uses."""

import sys
from importlib import import_module
from types import SimpleNamespace
from typing import Any


def _import_with_stub(module_name: str, dependency_name: str, stub: Any) -> None:
    """Import `module_name` while `stub` replaces its dependency, which stays importable."""
    if dependency_name not in sys.modules:
        sys.modules[dependency_name] = stub
        try:
            import_module(module_name)
        finally:
            del sys.modules[dependency_name]


def skip_unused_imports() -> None:
    # asyncio supports a Python without ssl. The SSH server is another process.
    for module_name in ("asyncio.base_events", "asyncio.selector_events"):
        _import_with_stub(module_name, "ssl", None)
    # textual.theme subclasses Provider, whose module imports Textual's own palette with all of its widgets.
    _import_with_stub("textual.theme", "textual.command", SimpleNamespace(Provider=object))
