"""The form in which searches and filters compare text."""

from unicodedata import combining, normalize


def remove_accents(text: str) -> str:
    if text.isascii():
        return text
    return "".join([char for char in normalize("NFD", text) if not combining(char)])


def normalize_for_search(text: str) -> str:
    """Return `text` without case, accents or repeated whitespace."""
    return " ".join(remove_accents(text.casefold()).split())
