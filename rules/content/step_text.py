"""Split the text of a power's steps, without parsing the steps themselves."""

import re

from tableside.rules.text import sanitize_text

_NOTE = re.compile(r"(?:^|: ?|\b(?:try|self|target|else|hit|damaged),? )note:? ", re.IGNORECASE)
_CONDITION_PREFIX = re.compile(r"(?:.*: ?)?if (?:hit|damaged)", re.IGNORECASE)
_QUOTED_LABEL_OR_SEPARATOR = re.compile(r'["“][^"”]{1,40}["”]|([,;])(?! *else )', re.IGNORECASE)


def find_note_index(step: str) -> int:
    """Return the index at which the free text of a note begins in `step`, or `len(step)`."""
    return note.end() if (note := _NOTE.search(step)) else len(step)


def split_steps(text: str) -> list[str]:
    """Split `text` at line breaks, commas and semicolons. A note extends to the end of its line."""
    steps = []
    for line in map(sanitize_text, text.splitlines()):
        start_index = 0
        for separator in _QUOTED_LABEL_OR_SEPARATOR.finditer(line):
            step = line[start_index : separator.start()].strip()
            if _NOTE.search(step):
                break
            if separator[1] and not _CONDITION_PREFIX.fullmatch(step):
                steps.append(step)
                start_index = separator.end()
        steps.append(line[start_index:].strip())
    return [step for step in steps if step]
