"""Maps the digits and operators of phones, word processors and input methods to ASCII."""

import re
from unicodedata import category, decimal, normalize

TIMES_SIGNS = "\u00d7\u2715\u2716\u2a2f"

_SYMBOLS = {
    **dict.fromkeys("\u2212\u2796\u02d7\u2043", "-"),
    **dict.fromkeys(TIMES_SIGNS + "\u2217\u22c5\u00b7", "*"),
    **dict.fromkeys("\u00f7\u2215\u2044\u2797", "/"),
    "\N{HEAVY PLUS SIGN}": "+",
    "\N{IDEOGRAPHIC COMMA}": ",",
    "\N{ARABIC COMMA}": ",",
    "\N{VARIATION SELECTOR-16}": " ",
}
_WAVE_DASHES = "\u301c\u3030"
"""In category Pd, but they denote a range."""
# U+30FC is what the minus key types in a Japanese input method. Elsewhere it is a letter.
_NON_ASCII = re.compile(r"[^\0-\x7f\u30fc]|\u30fc(?=\s*\d)")


def normalize_symbols(text: str) -> str:
    """The result has the length of `text`, so an offset is valid in both."""
    return _NON_ASCII.sub(lambda match: _normalize_character(match[0]), text)


def _normalize_character(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    match category(character):
        case "Nd":
            return str(decimal(character))
        case "Zs" | "Cf":
            return " "
        case "Pd" if character not in _WAVE_DASHES:
            return "-"
    if character == "\u30fc":
        return "-"
    # Small and full-width forms only: NFKC would also turn an exponent into a digit.
    if "\ufe50" <= character <= "\ufe6b" or "\uff01" <= character <= "\uff5e":
        return normalize("NFKC", character)
    return character
