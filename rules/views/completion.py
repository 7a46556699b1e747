"""Completion for a partial line. The candidates come from the form that the line would fill."""

import re
from collections.abc import Mapping, Sequence

import msgspec

from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine import executor
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command import Action, CommandDefinition
from tableside.rules.engine.entities import Seat
from tableside.rules.engine.prompts import FormField, FormPrompt, InputRequired, Option
from tableside.rules.errors import RuleError
from tableside.rules.search import normalize_for_search
from tableside.rules.serialization import replace
from tableside.rules.text import MAX_LINE_LENGTH

_LAST_WORD = re.compile(r'(?:([a-z_-][a-z0-9_-]*)=)?("[^"]*|[^\s"=]*)$', re.IGNORECASE)


class Completion(msgspec.Struct, frozen=True):
    start: int
    """The offset of the word being typed."""
    candidates: Sequence[Option] = ()
    """Each option's id is the text to insert."""
    definition: CommandDefinition | None = None


def complete_line(
    campaign: AnyCampaignState, line: str, seat: Seat, commands: Mapping[str, CommandDefinition]
) -> Completion:
    if len(line) > MAX_LINE_LENGTH:
        return Completion(len(line))
    input_text = line.lstrip().casefold()
    if matching := [definition for name, definition in commands.items() if name.startswith(input_text)]:
        return Completion(0, [Option(f"{each.name} ", f"{each.name} {each.usage}", each.help) for each in matching])
    word_match = _LAST_WORD.search(line)
    assert word_match
    try:
        command = executor.parse_command(campaign, line[: word_match.start()] or line, seat)
    except RuleError:
        return Completion(len(line))
    definition = commands.get(command.name)
    if definition is None or definition.handler is None or not word_match.start():
        return Completion(len(line), definition=definition)
    fields = list_form_fields(campaign, Action(replace(command, skip_first_form=False), seat.id), seat)
    unfilled = [key for word in definition.positional_fields if (key := word.rstrip("+.")) not in command.arguments]
    key, word = ((word_match[1] or next(iter(unfilled), "")).lower(), normalize_for_search(word_match[2].lstrip('"')))
    candidates = [
        Option(f'"{each.label}" ' if " " in each.label else f"{each.label} ", each.label, each.hint or each.short_name)
        for each in (fields[key].options if key in fields else ())
        if normalize_for_search(each.label).startswith(word) or normalize_for_search(each.short_name) == word
    ]
    if not word_match[1] and not unfilled:
        unused_keys = [name for name in fields if name not in command.arguments and name.startswith(word)]
        candidates += [Option(f"{name}=", f"{name}=", fields[name].label) for name in unused_keys]
    return Completion(word_match.start(2), candidates, definition)


def list_form_fields(campaign: AnyCampaignState, action: Action, seat: Seat) -> dict[str, FormField]:
    try:
        executor.create_context(campaign, action, RandomSource(0), seat, is_interactive=True).run_handler()
    except InputRequired as waiting:
        if isinstance(waiting.prompt, FormPrompt):
            return {field.name: field for field in waiting.prompt.fields}
    except RuleError:
        pass
    return {}
