"""Suggests corrections for the notation of other tools and languages, which is never rolled."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tableside.rules.dice.hints import Hint

# German, Swedish, Polish, Finnish, Russian (two) and French.
_DIE_LETTER = r"(?:[wtkn\u0434\u043a]|dés?)"
DICE_PATTERN = rf"[0-9]* ?(?:d|{_DIE_LETTER})(?:[0-9%]|f\b)"

_LETTERS = r"[^\W\d]"
_ROLL_WORD = re.compile(
    r"\b(plus|minus|times|divided|keep|drop|reroll\w*|explod\w*|half|halved|double|twice"
    r"|adv|advantage|dis|disadv|disadvantage|k[hl]|d[hl]|r[oar]|c[sf]|uo|xo|ie|mt|min|max)\b",
    re.IGNORECASE,
)
_LABEL = re.compile(rf"(?<=[0-9%)\]!] )\(?({_LETTERS}{{2,}}(?: {_LETTERS}+)*)\)?(?= *(?:[-+*/]|$))")
_LONE_D20 = re.compile(r"(?<![\w)])1?d20(?![\w!])", re.IGNORECASE)


class Correction(NamedTuple):
    advice: str
    hints: tuple[Hint, ...] = ()
    """Each line is a bare expression, without the command prefix and the comment."""


_TERM_END = r"[0-9%f!)\]] *$"
_DICE_END = r"d(?:[0-9]+|%|f)[\w!<>=]* *$"

# A pattern for the text before the error, one for the text at it, its replacement, and advice.
_REWRITES = (
    (r"(?:^|[-+*/(]) *[0-9]* *$", rf"{_DIE_LETTER} ?(?=[0-9%])", "d", "The letter for dice is d."),
    (_DICE_END, r"\u043a(?=[0-9hl])", "k", "Modifiers are Latin letters."),
    (_TERM_END, r"\u0445(?= *[0-9])", "x", "Modifiers are Latin letters."),
    (_DICE_END, r"p([hl])(?=[0-9])", r"d\1", "To drop dice, write dl or dh."),
    (_DICE_END, r"s[ad]?(?!\w)", "", "Dice are shown in the order thrown, without sorting."),
    (_DICE_END, r"t([0-9]+)", r">=\1", "Successes are counted with >=."),
    (_DICE_END, r"ie(?=[0-9])", "!>=", "Dice explode with !."),
    (_DICE_END, r"(?:ie|explod(?:e|es|ing))\b(?! *\w)", "!", "Dice explode with !."),
    (_DICE_END, r"ir(?=[0-9])", "rr<=", "Dice are rerolled with rr."),
    (
        _DICE_END,
        r"(?=([kd]))(?:keep|drop) (?:the )?(?=([hl]))(?:high|low)(?:est)?\b ?([0-9]*)",
        r"\1\2\3",
        "Dice are kept with kh or kl, and dropped with dh or dl.",
    ),
    (r"d100$", r"%(?! *[\w(])", "", "A d100 needs no %."),
    (_TERM_END, r"plus\b(?= *d?[0-9])", "+", "Operators are symbols."),
    (_TERM_END, r"minus\b(?= *d?[0-9])", "-", "Operators are symbols."),
    (_TERM_END, r"times\b(?= *d?[0-9])", "*", "Operators are symbols."),
    (r"(?:^|[+(]) *$", r"\+", "", "Leave out this +."),
)

_ADVICE = {
    r"%": "There is no remainder or percentage operator.",
    r"uo?\b": "There is no modifier for unique dice.",
    r"[{]|,(?=.*[)}])": "There are no groups. Keep or count within one kind of die: 2d20kh1.",
    rf"(?:[,;&]|and\b) *{DICE_PATTERN}": "Make each roll separately, or add them with +.",
    r"[.,][0-9]": "Numbers are whole, without separators. For a fraction, divide: 3/2.",
    r"[@?]": "Sheet values and queries are not filled in. Type the number.",
}


def find_correction(before: str, unparsed: str) -> Correction | None:
    """Return a correction for the expression `before + unparsed`, if one is known."""
    for context, pattern, replacement, advice in _REWRITES:
        match = re.match(pattern, unparsed, re.IGNORECASE)
        if match and re.search(context, before, re.IGNORECASE):
            stem = before.rstrip() if context != _TERM_END else before
            line = stem + match.expand(replacement) + unparsed[match.end() :]
            return Correction(advice, (Hint(line.strip()),))
    correction = _respell_roll(before, unparsed) if before else _respell_prefix(unparsed)
    if correction := correction or _respell_words(before, unparsed):
        return correction
    matches = (advice for key, advice in _ADVICE.items() if re.match(key, unparsed, re.IGNORECASE))
    return next(map(Correction, matches), None)


def list_multiplications(before: str, operand: str) -> Iterator[Hint]:
    """Yield the interpretations of `before x operand` other than an explosion."""
    before, operand = before.strip(), operand.strip()
    yield Hint(f"{before}*{operand}", "to multiply")
    if operand.isdecimal() and before.count("(") == before.count(")"):
        if re.search(r"[-+]", re.sub(r"\(.*\)|\[.*?\]", "", before)):
            yield Hint(f"({before})*{operand}", "to multiply the total")
        yield Hint(f"{operand}x {before}", "to repeat the roll")


def _respell_prefix(unparsed: str) -> Correction | None:
    text = unparsed.lower()
    if match := re.match(r"/(gr|gmr|sr|selfroll|br|broll|blindroll)\b *", text):
        line = f"/gmroll {unparsed[match.end() :]}"
        return Correction("For a secret roll, start with /gmroll.", (Hint(line),))
    if match := re.match(r"(/pr|/publicroll|[.$]?r(oll)?)\b *", text):
        return Correction("This command is not needed.", (Hint(unparsed[match.end() :]),))
    if match := re.match(r"(?:x|repeat|!multiroll) *([0-9]+) +", text):
        line = f"{match[1]}x {unparsed[match.end() :]}"
        return Correction("A repeat count ends with x.", (Hint(line),))
    match = re.match(rf"([^0-9]+?)[ :-]+(?={DICE_PATTERN})", unparsed, re.IGNORECASE)
    if match and _is_comment(match[1]):
        line = f"{unparsed[match.end() :]} # {match[1]}"
        return Correction("A comment comes last, after #.", (Hint(line),))
    return None


def _respell_roll(before: str, unparsed: str) -> Correction | None:
    if not re.search(_TERM_END, before, re.IGNORECASE):
        return None
    text, expression = unparsed.lower(), before.strip()
    if match := re.match(r"\(?(?:with )?(?:(adv)(?:antage)?|dis(?:adv|advantage)?)\b\)?", text):
        dice = "2d20kh1" if match[1] else "2d20kl1"
        line, count = _LONE_D20.subn(dice, expression)
        hints = (Hint(line + unparsed[match.end() :]),) if count == 1 else ()
        return Correction(f"Roll {dice} in place of d20.", hints)
    if match := re.fullmatch(r"(?:vs\.?|dc|ac|vs\.? (?:dc|ac)) ?([0-9]+)", text):
        return Correction("A total is tested with >=.", (Hint(f"({expression})>={match[1]}"),))
    if re.match(r"x *(?:[0-9(]|d[0-9])", text):
        return Correction("Multiplication is *.", tuple(list_multiplications(before, unparsed[1:])))
    return None


def _respell_words(before: str, unparsed: str) -> Correction | None:
    """Suggest a comment or labels for `unparsed`, unless it contains part of the roll."""
    expression = before.strip()
    # `d20-penalty` and `d20 - dex` subtract a value from the sheet.
    if re.search(r"\s-+\s+$", before) and len(unparsed) > len("dex") and _is_comment(unparsed):
        line = f"{expression.rstrip('- ')} # {unparsed}"
        return Correction("Type a value as a number. A comment starts with #.", (Hint(line),))
    if not expression or expression[-1] in "+-*/(=":
        return None
    comment_text = unparsed.lstrip(",:; ")
    is_separate = before.endswith((" ", "\t", "]")) or not unparsed[:1].isalpha()
    if is_separate and _is_comment(comment_text):
        if expression.endswith(" !"):
            comment = Hint(f"{expression[:-2]} # {comment_text}", "without exploding dice")
            return Correction(
                "A comment starts with #, and ! explodes.",
                (comment, Hint(f"{expression} # {comment_text}", "with them")),
            )
        return Correction("A comment starts with #.", (Hint(f"{expression} # {comment_text}"),))
    label = _LABEL.match(f"0 {unparsed}", 2)
    if is_separate and label and not _ROLL_WORD.search(unparsed):
        labelled = _LABEL.sub(r"[\1]", f"0 {unparsed}")[2:]
        return Correction("Labels go in brackets.", (Hint(f"{expression} {labelled}"),))
    return None


def _is_comment(text: str) -> bool:
    return bool(
        re.match(rf"""[("'“{{]?{_LETTERS}{{2}}""", text)
        and not re.search(r"[+*%]|\bdf\b", text, re.IGNORECASE)
        and not any(map(str.isnumeric, text))
        and not _ROLL_WORD.search(text)
    )
