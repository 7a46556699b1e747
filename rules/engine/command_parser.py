"""Parses a line from the command bar or `tableside do` into a command."""

import re
from collections.abc import Callable, Collection, Mapping

from tableside.rules.engine.command import Command, CommandDefinition
from tableside.rules.errors import ParseError, RuleError
from tableside.rules.text import MAX_LINE_LENGTH, match_name, normalize_name, sanitize_text

_MAX_SUFFIX_WORDS = 6  # "for 1 hour and 30 minutes"
_QUOTED = r"""(?:"[^"]*"|“[^”]*”|'[^']*'(?!\S))"""
_LIST_ITEM = r"""(?:"[^"]*"|“[^”]*”|[^\s,"“”]+)"""
_QUOTED_LIST = rf"""(?=(?:[^\s,"“”]+,)*["“]){_LIST_ITEM}(?:,{_LIST_ITEM})+(?!\S)"""
_TERM = r"(?:\d*d)?\d+"
# "2d6 + 1" and "2d6 +1" are one word. "d1 -5" is two, since d1 may be a handle.
_SPACED_SUM = rf"[x×]?(?:\d+d\d+(?: ?[-+*/] ?{_TERM})+|{_TERM}(?: [-+*/] {_TERM})+)(?!\S)"
_WORD = re.compile(rf"(?:([A-Za-z_-][A-Za-z0-9_-]*)=(?=\S))?({_QUOTED_LIST}|{_QUOTED}|{_SPACED_SUM}|\S+)")
_DICE = re.compile(r"[/!(]|\[\[|\d|d[\d%f]\b|d\d", re.IGNORECASE)
_LEADING_COUNT = re.compile(r"""([0-9]+) (?:[x×] )?(["“']?[^\W\d].*)""", re.IGNORECASE)
_FORCE = re.compile(r"force\s+", re.IGNORECASE)


def _strip_quotes(word: str) -> str:
    if re.fullmatch(_QUOTED, word):
        return word[1:-1]
    if re.fullmatch(_QUOTED_LIST, word):
        return ",".join(map(_strip_quotes, re.findall(_LIST_ITEM, word)))
    if word[0] in '"“':
        raise RuleError(f"The quote that opens {word} is never closed.", "Close it.", code="unclosed_quote")
    return word


def split_command_name(line: str, commands: Mapping[str, CommandDefinition]) -> tuple[CommandDefinition, str]:
    """Return the command that the first word names or abbreviates, and the rest of `line`. Dice imply `roll`."""
    if _DICE.match(line):
        return commands["roll"], line
    words = line.split(None, 2)
    if len(words) > 1 and (definition := commands.get(normalize_name(f"{words[0]} {words[1]}"))):
        return definition, "".join(words[2:])
    prefix = normalize_name(words[0])
    preferred = [each for name, each in commands.items() if name.startswith(prefix) and not each.yields_prefix]
    candidates = preferred if len(preferred) == 1 and prefix not in commands else list(commands.values())
    definition = match_name(words[0], candidates, lambda definition: (definition.name,), "command")
    return definition, line[len(words[0]) :].lstrip()


def parse_line(
    line: str,
    commands: Mapping[str, CommandDefinition],
    names: Collection[str] = (),
    power_names: Collection[str] = (),
    is_existing_name: Callable[[Command, str], bool] = lambda *_: False,
) -> Command:
    """`names` (of characters) and `power_names` are normalized. They let a name of several words go unquoted.

    `is_existing_name` lets the value of a `counted_field` begin with an unquoted number.
    """
    if len(line) > MAX_LINE_LENGTH:
        raise ParseError(
            f"A line has at most {MAX_LINE_LENGTH:,} characters. Shorten it.", MAX_LINE_LENGTH, code="line_too_long"
        )
    line = sanitize_text(line).removeprefix(":").lstrip()
    force_match = _FORCE.match(line)
    line = line[force_match.end() :] if force_match else line
    if not line:
        raise RuleError("The line is empty.", "Type a command, such as: roll 2d6", code="empty_line")
    definition, rest = split_command_name(line, commands)
    takes_text = bool(definition.positional_fields) and definition.positional_fields[0].endswith("...")
    arguments, counted_span = (
        (_parse_text_argument(definition, rest), None)
        if takes_text
        else _parse_arguments(definition, rest, names, power_names)
    )
    command = Command(definition.name, arguments, skip_first_form=True, is_forced=bool(force_match))
    error = counted_span and _find_leading_count_error(command, rest, counted_span, definition.counted_field)
    if error and not is_existing_name(command, arguments[definition.counted_field]):
        raise error
    return command


def _find_leading_count_error(command: Command, rest: str, span: slice, field: str) -> RuleError | None:
    """Return an error if the positional words of `rest` in `span`, the value of `field`, begin with a bare number."""
    tokens = _WORD.findall(rest)
    words = [word for key, word in tokens if not key]
    count_match = _LEADING_COUNT.fullmatch(" ".join(words[span]))
    if not count_match:
        return None
    prefix = [*(["force"] if command.is_forced else []), command.name, *words[: span.start]]
    suffix = [*words[span.stop :], *(f"{key}={word}" for key, word in tokens if key)]
    count, name = count_match[1], command.arguments[field]
    counted_line = " ".join([*prefix, count_match[2], f"x{count}", *suffix])
    quoted_line = " ".join([*prefix, f'"{name}"', *suffix])
    return RuleError(
        f"“{name}” begins with a number, which may be a count.",
        ("" if "count" in command.arguments else f"Type it as: {counted_line}. ")
        + f"If {count} is part of the name: {quoted_line}",
        code="leading_count",
    )


def _parse_text_argument(definition: CommandDefinition, rest: str) -> dict[str, str]:
    arguments = {}
    for key, pattern in definition.field_patterns:
        if pattern_match := re.match(rf"{pattern}\s*", rest, re.IGNORECASE):
            arguments[key], rest = _strip_quotes(pattern_match[1]), rest[pattern_match.end() :]
    return arguments | {definition.positional_fields[0].removesuffix("..."): rest} if rest else arguments


def _parse_arguments(
    definition: CommandDefinition, rest: str, names: Collection[str], power_names: Collection[str]
) -> tuple[dict[str, str], slice | None]:
    """Return the arguments, and the span of the positional words that fill `definition.counted_field`."""
    arguments: dict[str, str] = {}
    words: list[str] = []
    for key, word in _WORD.findall(rest):
        if key.lower() in arguments:
            raise RuleError(f"The field “{key.lower()}” is given twice.", "Give it once.", code="duplicate_field")
        if key:
            arguments[key.lower()] = _strip_quotes(word)
        else:
            words.append(word)
    while _take_pattern_argument(definition, words, arguments):
        pass
    fields = [field for field in definition.positional_fields if field.rstrip("+") not in arguments]
    word_index, counted_span = 0, None
    for index, field in enumerate(fields):
        if not words:
            break
        remaining_field_count = len(fields) - index - 1
        word_count = max(1, len(words) - remaining_field_count) if field.endswith("+") else 1
        if field == "target":
            word_count = _count_name_words(words[: len(words) - min(remaining_field_count, 1)], names)
        elif field == "power":
            word_count = _count_name_words(words, power_names)
        arguments[field.rstrip("+")] = " ".join(_strip_quotes(word) for word in words[:word_count])
        if field.rstrip("+") == definition.counted_field:
            counted_span = slice(word_index, word_index + word_count)
        word_index += word_count
        del words[:word_count]
    if words:
        raise RuleError(
            f"“{' '.join(words)}” is left over. Type it as: {f'{definition.name} {definition.usage}'.strip()}"
            + (", with quotes around a name that has spaces." if fields else ""),
            code="extra_argument",
        )
    return arguments, counted_span


def _take_pattern_argument(definition: CommandDefinition, words: list[str], arguments: dict[str, str]) -> bool:
    """Move one suffix that matches a field pattern from `words` to `arguments`. The first word always stays."""
    for key, pattern in definition.field_patterns:
        for word_count in range(_MAX_SUFFIX_WORDS, 0, -1):
            pattern_match = re.fullmatch(pattern, " ".join(words[-word_count:]), re.IGNORECASE)
            if pattern_match and key not in arguments and len(words) > word_count:
                arguments[key] = _strip_quotes(pattern_match[1])
                del words[-word_count:]
                return True
    return False


def _count_name_words(words: list[str], names: Collection[str]) -> int:
    word_counts = range(min(len(words), 8), 1, -1)
    return next((word_count for word_count in word_counts if normalize_name(" ".join(words[:word_count])) in names), 1)
