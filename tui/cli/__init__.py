"""The command-line entry point. A subcommand's modules are imported only when it runs."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from tableside.rules.errors import RuleError
from tableside.tui.cli.parser import parse_arguments
lazy from tableside.rules.simulation.process_pool import raise_gc_threshold
lazy from tableside.rules.text import sanitize_text


def _configure_forecast_process() -> None:
    """A forecast uses half of the modules that it imports, and creates few reference cycles."""
    sys.set_lazy_imports_filter(lambda importer, *_: not (importer or "").startswith("numpy"))
    sys.set_lazy_imports("all")
    raise_gc_threshold()
    atexit.register(gc.freeze)  # skips the collection at exit


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # names may be outside the locale's encoding
    # Our arrays are small, and numpy's idle threads spin on cores that other seats need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if argv is None and sys.argv[1:2] == ["forecast"]:
        _configure_forecast_process()
    args = parse_arguments(sys.argv[1:] if argv is None else argv)
    try:
        exit_code: int | None = args.run(args)
        sys.stdout.flush()
    except RuleError as error:
        print("\n".join(map(sanitize_text, f"tableside: {error}".splitlines())), file=sys.stderr)
        return 1
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # as in `tableside log FILE | head`
            print(f"tableside: {error}. What was done until then is saved.", file=sys.stderr)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130
    return exit_code or 0
