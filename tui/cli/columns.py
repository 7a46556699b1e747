"""Column alignment by display width, which differs from `len` for CJK, accents and emoji."""

lazy import wcwidth


def measure_width(text: str) -> int:
    """Return the number of terminal cells that `text` occupies."""
    return len(text) if text.isascii() else wcwidth.width(text)


def pad_right(text: str, width: int) -> str:
    return text + " " * (width - measure_width(text))
