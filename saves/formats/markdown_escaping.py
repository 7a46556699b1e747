"""Escapes users' text so that Markdown renders it literally."""

import html
import re
from collections.abc import Sequence

# Every roll's dice are in brackets, so brackets are escaped only where they could form a link or a checkbox.
_SPECIAL_CHARACTERS = re.compile(r"[\\`*_|~#$]|^\[|\[(?=[\[^])|\](?=[(:\[])")
_LIST_START = re.compile(r"^([0-9]*)((?<=[0-9])[.)]|(?<![0-9])[-+=])")


def escape_markdown(text: str) -> str:
    text = html.escape(_SPECIAL_CHARACTERS.sub(r"\\\g<0>", text.strip()), quote=False)
    return _LIST_START.sub(r"\1\\\2", text)


def quote_markdown(lines: Sequence[str]) -> str:
    """Return a block quote that keeps the formatting of `lines`, but has no HTML, link or image."""
    entities = {"<": "&lt;", "](": "]&#40;", "]:": "]&#58;"}
    text = "\n".join(f"> {line}".rstrip() for line in lines)
    return re.sub(r"<|\][(:]", lambda match: entities[match[0]], text)
