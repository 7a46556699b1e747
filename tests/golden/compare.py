"""Replays the stored inputs, and reports the first step of each script whose outputs differ.

The exit code is 1 if behaviour differs, 2 if only the wording of refusals does, and otherwise 0.
"""

import sys
import traceback
from argparse import ArgumentParser
from contextlib import closing
from difflib import unified_diff
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from golden.runner import Runner
from golden.script import encode_json, read_script, write_script

EXCERPT_WIDTH = 200
MAX_EXCERPT_LINES = 3
MAX_WORDING_CHANGES = 20


class Comparison(NamedTuple):
    difference: str
    """A report of the first difference in behaviour, or an empty string."""
    wording_changes: list[tuple[str, str]]
    """The expected and actual text of each refusal that was reworded before that difference."""


def is_refusal(line):
    return line.startswith("refusal ")


def mask_outputs(outputs, ignored_categories):
    kept_lines = [line for line in outputs if line.split(" ", 1)[0] not in ignored_categories]
    return ["refusal" if is_refusal(line) else line for line in kept_lines]


def format_difference(expected, actual):
    diff = list(unified_diff(expected, actual, n=0))[2:]
    removed, added = ([line[1:] for line in diff if line[0] == sign] for sign in "-+")
    pairs = zip(removed[0], added[0], strict=False) if removed and added else ()
    offset = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    excerpts = []
    for sign, lines in ("-", removed), ("+", added):
        for index, line in enumerate(lines[:MAX_EXCERPT_LINES]):
            if index == 0 and offset > EXCERPT_WIDTH // 2:
                line = f"{line[:30]}…{line[offset - 60 :]}"
            excerpts.append(f"  {sign} {line[:EXCERPT_WIDTH]}")
    return "\n".join(excerpts)


def compare_script(path, ignored_categories=(), update=False):
    """Replay the script at `path`. With `update`, store its new outputs if every input applies."""
    difference, wording_changes, line_number = "", [], 1
    with closing(Runner()) as runner:
        for step in read_script(path):
            location = f"{path}:{line_number}: {encode_json(step.input)}"
            line_number += 1 + len(step.outputs)
            try:
                runner.execute(*step.input)
            except Exception:
                failure = f"{location} raised\n{traceback.format_exc(limit=-2)}"
                if update:
                    failure += f"{path} was not updated. Fix the error, or record the game again."
                return Comparison(f"{difference}\n{failure}".strip(), wording_changes)
            if difference:
                continue
            outputs = step.outputs, runner.steps[-1].outputs
            expected, actual = (mask_outputs(lines, ignored_categories) for lines in outputs)
            if expected != actual:
                difference = f"{location}\n{format_difference(expected, actual)}"
                if not update:
                    break
            else:
                pairs = zip(*(filter(is_refusal, lines) for lines in outputs), strict=True)
                wording_changes += [(old, new) for old, new in pairs if old != new]
    if update:
        write_script(path, runner.steps)
    return Comparison(difference, wording_changes)


def main(argv=None):
    parser = ArgumentParser(prog="python -m golden.compare", description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("names", nargs="*", help="a game, a script such as anima.03, or schema")
    parser.add_argument("--update", action="store_true", help="accept the new outputs")
    parser.add_argument("--wording", action="store_true", help="list every reworded refusal")
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="CATEGORY",
        help="skip the output lines that start with this word, such as forecast",
    )
    args = parser.parse_args(argv)
    paths = []
    for name in args.names or [""]:
        if not (matches := sorted(args.directory.glob(f"{name}*.txt"))):
            sys.exit(f"No script in {args.directory} matches {name}*.txt.")
        paths += matches
    ignored_categories = set(args.ignore) - {"refusal"}
    difference_count, wording_changes = 0, {}
    for path in paths:
        comparison = compare_script(path, ignored_categories, args.update)
        wording_changes |= dict.fromkeys(comparison.wording_changes)
        if comparison.difference:
            difference_count += 1
            print(comparison.difference, flush=True)
    if "refusal" in args.ignore:
        wording_changes = {}
    for old, new in list(wording_changes)[: None if args.wording else MAX_WORDING_CHANGES]:
        print(f"- {old}\n+ {new}")
    print(f"{difference_count} of {len(paths)} scripts differ; {len(wording_changes)} rewordings.")
    return 1 if difference_count else 2 if wording_changes else 0


if __name__ == "__main__":
    sys.exit(main())
