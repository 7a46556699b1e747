"""Validate the steps and prerequisites of changed rows. A mistake that a row already had is not reported again."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from tableside.rules.content.prerequisites import index_prerequisites, list_power_tables
from tableside.rules.content.reference import format_rule_title
from tableside.rules.content.rulebook import list_power_names
from tableside.rules.content.schema import find_row, split_rule_key
from tableside.rules.content.type_coercion import SchemaError
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.house_rules.references import find_references, list_steps
from tableside.rules.house_rules.step_references import find_compile_error, list_step_labels
from tableside.rules.powers.step_parser import KEYWORDS
from tableside.rules.text import format_list, normalize_name, suggest_name

_KEYWORD_PHRASES = ("extra action", "deny defence", "ignore armor")
_MAX_LOGGED_LABELS = 20


def require_valid_steps(before: AnyCampaignState, after: AnyCampaignState, keys: Iterable[str]) -> None:
    for key in keys:
        if error := find_compile_error(after, key):
            has_same_steps = list_steps(before.rulebook, key) == list_steps(after.rulebook, key)
            if not (has_same_steps and find_compile_error(before, key)):
                raise SchemaError(split_rule_key(key), str(error), code="invalid_step")


def _find_near_miss(label: str, conditions: Iterable[str]) -> str:
    """Return the condition or keyword that `label` seems to misspell, or ""."""
    text = normalize_name(label)
    first_word = text.split()[0]
    names = {normalize_name(name): name for name in (*conditions, *_KEYWORD_PHRASES)}
    if close_names := get_close_matches(text, names, n=1, cutoff=0.8):
        return names[close_names[0]]
    # A word derived from a keyword, such as "Shielded", is a label.
    keywords = [keyword for keyword in KEYWORDS if not first_word.startswith(keyword.removesuffix("s").rstrip("e"))]
    return "".join(get_close_matches(first_word, keywords, n=1, cutoff=0.8))


def report_unknown_labels(context: AnyContext, before: AnyCampaignState, keys: Iterable[str]) -> None:
    """Reject each new label in the steps of `keys` that is a near miss, and log the other unknown ones."""
    campaign, rulebook, messages = context.campaign, context.rulebook, []
    known_names = {*map(normalize_name, rulebook.conditions), *list_power_names(rulebook)}
    for key in keys:
        old_steps = list_steps(before.rulebook, key)
        for number, step in enumerate(list_steps(rulebook, key), 1):
            for label in () if step in old_steps else list_step_labels(campaign, (step,)):
                if normalize_name(label) in known_names or label in list_step_labels(before, old_steps):
                    continue
                is_quoted = any(f"{quote}{label}" in step for quote in '"“')
                if not is_quoted and (suggestion := _find_near_miss(label, rulebook.conditions)):
                    context.require_rule(
                        False,
                        f"Step {number} of {split_rule_key(key)[1]}, “{step}”: “{label}” is not a condition or "
                        f"a keyword. Did you mean {suggestion}?",
                        "To keep it as a label, put it in quotes.",
                        code="unknown_reference",
                    )
                # A game that declares its steps' labels as references has them logged with the other references.
                elif all(name != label for _, name in find_references(rulebook, key)):
                    messages.append(f"{format_rule_title(key)}: “{label}” is not a condition. It is only a label.")
    for message in list(dict.fromkeys(messages))[:_MAX_LOGGED_LABELS]:
        context.log.add_message(message)


def require_valid_prerequisites(context: AnyContext, before: AnyCampaignState, keys: Collection[str]) -> None:
    """Reject a new unknown kind or cycle. The names of powers are validated as references."""
    rulebook = context.rulebook
    power_keys = [key for key in keys if split_rule_key(key)[0] in list_power_tables(type(rulebook))]
    if not power_keys:
        return
    index = index_prerequisites(rulebook)
    kinds = index.list_kinds()
    for key in power_keys:
        old_entries = getattr(find_row(before.rulebook, key), "requires", ())
        for entry in getattr(find_row(rulebook, key), "requires", ()):
            for kind, count in () if entry in old_entries else index.parse_entry(entry):
                if count and normalize_name(kind) not in kinds:
                    reason = f"There is no kind of power called “{kind}”. {suggest_name(kind, list(kinds.values()))}"
                    raise SchemaError((*split_rule_key(key), "requires"), reason, code="unknown_name")
    blocked = index.find_blocked()
    if new_names := blocked and sorted(blocked.keys() - index_prerequisites(before.rulebook).find_blocked().keys()):
        name, path = new_names[0], dict[str, None]()
        while name not in path:
            path[name], name = None, blocked[name]
        cycle = list(path)[list(path).index(name) :]
        context.require_rule(
            False,
            f"The prerequisites of {format_list(cycle, 'and')} form a cycle: {name} would need itself.",
            "Remove one of them.",
            code="prerequisite_cycle",
        )
