"""Forms: the generic fields, and where their values come from.

A rule reads each field as it needs it, and gets the current value at once. Only on leaving the
`with` block does the command stop to wait for a person. Each edit runs the rule again, so a field
may depend on the fields above it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, Self
from unicodedata import normalize

from tableside.rules.engine.entities import CHARACTERS, Character
from tableside.rules.engine.number_input import AmountsRolled, DiceAmount, get_highest_total, has_dice, parse_amount
from tableside.rules.engine.prompts import FormField, FormPrompt, InputRequired, Option
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import (
    MAX_LINE_LENGTH,
    MAX_NUMBER,
    match_name,
    normalize_name,
    parse_integer,
    sanitize_text,
    suggest_name,
)

if TYPE_CHECKING:
    from tableside.rules.engine.prompter import Prompter


class Named(Protocol):
    @property
    def name(self) -> str: ...


_YES_NO = (Option("no", "no", short_name="off"), Option("yes", "yes", short_name="on"))


def _match_option(text: str, options: Sequence[Option], label: str, is_character: bool = False) -> str:
    try:
        return match_name(text, options, lambda option: (option.label, option.short_name, option.id), label.lower()).id
    except RuleError as error:
        if is_character or error.code != "unknown_name":
            raise
        remedy = suggest_name(text, [option.label for option in options])
        raise RuleError(f"Invalid value “{text}” for {label}.", remedy, code=error.code) from None


def _match_options(text: str, options: Sequence[Option], label: str, is_character: bool) -> list[str]:
    """Return the ids for "b1,b3", or for "bandit*", which is every label with that prefix."""
    ids: list[str] = []
    for part in text.split(","):
        if not part.endswith("*"):
            ids.append(_match_option(part, options, label, is_character))
            continue
        prefix = normalize_name(part[:-1])
        matches = [option.id for option in options if normalize_name(option.label).startswith(prefix)]
        if not matches:
            raise RuleError(f"No name starts with “{part[:-1]}”.", "Check the spelling.", code="unknown_name")
        ids += matches
    return list(dict.fromkeys(ids))


def _format_missing(label: str) -> str:
    return f"Give the {label.lower()}."


class BaseForm:
    def __init__(
        self, prompter: Prompter, name: str, title: str, character: Character | None, is_routine: bool
    ) -> None:
        self.prompter, self.campaign = prompter, prompter.campaign
        self.name, self.title, self.character, self.is_routine = name, title, character, is_routine
        self.key = prompter.make_unique_key(name)
        self.fields: list[FormField] = []
        self.warnings: list[str] = []
        self.default_texts: dict[str, str] = {}
        """By key, the text of a number or text field that has no answer, argument or standing order."""
        self.option_rules: dict[str, str] = {}
        """By key, a sentence on what the field's options require. It explains an argument that is not offered."""
        self.aim_tile: tuple[int, int] | None = None
        """On a map, the tile at which an area is aimed."""
        self.is_never_skipped = False
        self.has_obvious_default = False
        """Set on a routine form whose default is clearly best. It is then asked only by standing order."""
        self._is_automatic = prompter.get_tactics(character) is not None
        self._standing_orders: Mapping[str, str] = character.standing_orders if character and is_routine else {}
        self._has_stale_answer = self._is_submitted = False
        self._option_groups: dict[str, list[str]] = {}
        self._character_keys: set[str] = set()
        self._dice_amounts: dict[str, DiceAmount] = {}
        self._has_dice_amount = False
        self._deferred_actions: list[Callable[[], object]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None and not self._is_submitted:
            self.submit()

    def submit(self) -> None:
        """Raise `InputRequired` if a person must answer. Leaving the `with` block calls this."""
        prompter, self._is_submitted = self.prompter, True
        is_first, prompter.has_submitted_form = not prompter.has_submitted_form, True
        error_message = next((field.error_message for field in self.fields if field.error_message), None)
        if self._is_automatic or not prompter.is_interactive:
            if error_message:
                is_typed_line = prompter.command.skip_first_form and not self._is_automatic
                raise RuleError(
                    error_message, prompter.format_usage() if is_typed_line else "", code="invalid_argument"
                )
            return
        if self.key in prompter.action.confirmed_forms and (self._has_stale_answer or error_message):
            prompter.reopen_form(self.key, "" if error_message else self.title)
        if error_message or (self.key not in prompter.action.confirmed_forms and self._should_ask(is_first)):
            tokens = self.campaign.collect_moved_tokens()
            prompt = FormPrompt(
                self.key, self.title, self.character, self.fields, self.warnings, self.is_routine, tokens
            )
            raise InputRequired(prompt, prompter.log.parts)
        self._roll_dice_amounts()
        if self.character and self.is_routine and self.key in prompter.action.standing_order_forms:
            self._save_standing_orders(self.campaign.get_character(self.character.id))

    def _roll_dice_amounts(self) -> None:
        """Roll the dice in the number fields. The handler has already read those fields, so it must run again."""
        prompter, owner = self.prompter, self._find_dice_owner()
        totals = {key: prompter.roll_amount(amount, owner) for key, amount in self._dice_amounts.items()}
        if totals.keys() - prompter.rolled_amounts.keys():
            prompter.rolled_amounts |= totals
            raise AmountsRolled

    def _find_dice_owner(self) -> Character | None:
        """Return whose dice a number field uses. A player never rolls what the GM typed, which may be secret."""
        permissions = self.prompter.permissions
        actor = self.campaign.get_entity(CHARACTERS, permissions.actor_id)
        return self.character or (None if actor and actor.owner_id and permissions.seat.is_gm else actor)

    def _save_standing_orders(self, character: Character) -> None:
        values = {field.key.replace(self.key, self.name, 1): field.value for field in self.fields}
        standing_orders = character.standing_orders | values | {self.name: "auto"}
        self.campaign.put_character(replace(character, standing_orders=standing_orders))
        self.prompter.log.add_message(character, f" will make the same choice of {self.name} from now on.")

    def _should_ask(self, is_first: bool) -> bool:
        prompter, orders = self.prompter, self._standing_orders
        if self.is_never_skipped or self.key in prompter.open_form_keys:
            return True
        if any(field.key in prompter.action.answers for field in self.fields):
            return True  # someone is filling it in
        if self.is_routine:
            asks_by_default = (self.character is None or self.character.is_hero) and not self.has_obvious_default
            if orders.get(self.name, orders.get("*", "ask" if asks_by_default else "auto")) == "auto":
                return False
        elif is_first and prompter.command.skip_first_form and not self.warnings:
            return False
        return bool(self.warnings) or any(field.kind != "pick" or len(field.options) > 1 for field in self.fields)

    def add_warning(self, warning: str) -> None:
        """Add text to read before submitting. A form with a warning is never skipped."""
        self.warnings.append(warning)

    def add_option_group(self, name: str, ids: list[str]) -> None:
        """Let a typed line select `ids` as `name`."""
        self._option_groups[name] = ids

    def get_field(self, key: str) -> FormField:
        return next(field for field in self.fields if field.key == f"{self.key}.{key}")

    def update_field(self, key: str, **changes: Any) -> None:
        field = self.get_field(key)
        self.fields[self.fields.index(field)] = replace(field, **changes)

    def reject_field(self, key: str, error: RuleError) -> None:
        """Show `error` in the form, or raise it if the value was typed on the line."""
        if self.prompter.command.skip_first_form and f"{self.key}.{key}" not in self.prompter.action.answers:
            raise error
        self.update_field(key, error_message=str(error))

    def defer_action(self, action: Callable[[], object]) -> None:
        """Run `action` once the form is submitted. Its refusal then shows in the preview, with the form still open."""
        self._deferred_actions.append(action)

    def _get_input(self, key: str) -> tuple[str | None, str | None]:
        """Return the answer given in the form and the argument typed on the line, for field `key`."""
        prompter, character = self.prompter, self.character
        if self._is_automatic:
            return None, None
        answer = prompter.action.answers.get(f"{self.key}.{key}")
        if character and not prompter.permissions.seat.can_control(character):
            return answer, None  # a player's line cannot make another character's choices
        if character and self.is_routine:
            # "defence-charms=" reaches this form even if an earlier one has a field "charms".
            qualified_key = f"{self.name}-{key}"
            return answer, prompter.take_shared_argument(
                character, qualified_key if prompter.has_argument(qualified_key) else key
            )
        return answer, prompter.take_argument(key)

    def _get_selection(
        self, key: str, label: str, options: Sequence[Option], allow_several: bool = False
    ) -> list[str] | None:
        """Return the ids from the answer, else the argument, else the standing order, if still offered."""
        answer, argument = self._get_input(key)
        if answer is None and argument is not None:
            return self._match_argument(key, argument, options, label, allow_several)
        for value in (answer, self._standing_orders.get(f"{self.name}.{key}")):
            if value is not None:
                ids = list(filter(None, value.split(","))) if allow_several else [value]
                if {option.id for option in options}.issuperset(ids):
                    return ids
                self._has_stale_answer |= value is answer
        return None

    def _match_argument(
        self, key: str, text: str, options: Sequence[Option], label: str, allow_several: bool
    ) -> list[str]:
        name, is_character = normalize_name(text), key in self._character_keys
        if not allow_several or any(normalize_name(option.label) == name for option in options):
            return [_match_option(text, options, label, is_character)]
        return self._option_groups.get(name) or _match_options(text, options, label, is_character)

    def _check_required(self, label: str) -> str:
        """Return an error if a typed line omitted the field. A default that a person has seen is accepted."""
        is_unseen = self.prompter.command.skip_first_form and self.key not in self.prompter.action.confirmed_forms
        return _format_missing(label) if is_unseen else ""

    def select_option(
        self, key: str, label: str, options: Iterable[Option | str], default: str | None = None, required: bool = False
    ) -> str:
        """Return the id of one option. If `required`, a typed line must name it."""
        offered = [Option(option, option) if isinstance(option, str) else option for option in options]
        if not offered:
            raise RuleError(f"There is nothing to choose for {label.lower()}.", code="no_options")
        selection = self._get_selection(key, label, offered)
        error_message = self._check_required(label) if not selection and required and len(offered) > 1 else ""
        value = (
            selection[0] if selection else next((option for option in offered if option.id == default), offered[0]).id
        )
        self.fields.append(FormField(f"{self.key}.{key}", label, "pick", value, offered, error_message=error_message))
        return value

    def select_item[T](
        self,
        key: str,
        label: str,
        items: Iterable[T],
        build_option: Callable[[T], Option],
        default: str | None = None,
        required: bool = False,
    ) -> T:
        items = list(items)
        options = list(map(build_option, items))
        option_id = self.select_option(key, label, options, default, required)
        return next(item for option, item in zip(options, items, strict=True) if option.id == option_id)

    def select_named[T: Named](
        self,
        key: str,
        label: str,
        items: Iterable[T],
        hint: Callable[[T], str] = lambda _: "",
        default: str | None = None,
        required: bool = False,
    ) -> T:
        """`select_item` for items whose `name` is both id and label."""
        return self.select_item(
            key, label, items, lambda item: Option(item.name, item.name, hint(item)), default, required
        )

    def select_options(
        self,
        key: str,
        label: str,
        options: Iterable[Option],
        default: Sequence[str] = (),
        required: bool = False,
        min_count: int = 0,
        max_count: int | None = None,
    ) -> list[str]:
        options = list(options)
        selection = self._get_selection(key, label, options, allow_several=True)
        ids = list(default) if selection is None else selection
        error_message = self._check_required(label) if selection is None and required else ""
        if len(ids) < min_count:
            error_message = _format_missing(label)
        elif max_count is not None and len(ids) > max_count:
            error_message = f"Choose at most {max_count} for {label.lower()}."
        field = FormField(
            f"{self.key}.{key}", label, "many", ",".join(ids), options, min_count, error_message=error_message
        )
        self.fields.append(field)
        return ids

    def select_count(self, key: str, label: str, max_count: int, default: int, hint: Callable[[int], str]) -> int:
        """Offer 1 to `max_count` as options, so that the odds of each are shown side by side."""
        options = [
            Option(str(count), str(count), hint(count) if count > 1 else "") for count in range(1, max_count + 1)
        ]
        return int(self.select_option(key, label, options, str(min(default, max_count))))

    def read_flag(self, key: str, label: str, default: bool = False) -> bool:
        return self.select_option(key, label, _YES_NO, "yes" if default else "no") == "yes"

    def _get_text(self, key: str) -> tuple[str | None, bool]:
        """Return the field's text, and whether it is an argument typed on the line."""
        answer, argument = self._get_input(key)
        if answer is None and argument is not None:
            return argument, True
        default = self._standing_orders.get(f"{self.name}.{key}", self.default_texts.get(key))
        return default if answer is None else answer, False

    def read_optional_number(
        self,
        key: str,
        label: str,
        minimum: int = -MAX_NUMBER,
        maximum: int = MAX_NUMBER,
        default: int | None = None,
        required: bool = False,
        named_values: Mapping[str, int] | None = None,
        allows_dice: bool = True,
    ) -> int | None:
        """Read an integer, or with `allows_dice` also arithmetic or dice notation.

        An invalid argument raises `RuleError`. An invalid answer is shown in the form instead.
        """
        text, is_argument = self._get_text(key)
        value, error_message = default, ""
        options = [Option(str(number), name, str(number)) for name, number in (named_values or {}).items()]
        if text and text.strip():
            try:
                is_name = options and text[0].isalpha() and not has_dice(text)
                parse = parse_amount if allows_dice else parse_integer
                amount = parse(_match_option(text, options, label) if is_name else text, label, minimum, maximum)
            except RuleError as error:
                if is_argument:
                    raise
                error_message = str(error)
            else:
                value = amount if isinstance(amount, int) else self.resolve_dice(amount)
        elif required:
            error_message = _format_missing(label)
        if text is None:
            text = "" if default is None else str(default)
        self.fields.append(
            FormField(f"{self.key}.{key}", label, "number", text, options, minimum, maximum, error_message)
        )
        return value

    def resolve_dice(self, amount: DiceAmount) -> int:
        """Return the total of `amount`. While a person can still edit the form, its highest total stands in."""
        self._has_dice_amount = True
        if self._is_automatic or not self.prompter.is_interactive:
            return self.prompter.roll_amount(amount, self._find_dice_owner())
        amount_key = f"{self.key}.{len(self._dice_amounts)}"
        self._dice_amounts[amount_key] = amount
        return self.prompter.rolled_amounts.get(amount_key, get_highest_total(amount))

    def read_number(
        self,
        key: str,
        label: str,
        minimum: int,
        maximum: int = MAX_NUMBER,
        default: int | None = None,
        allows_dice: bool = True,
    ) -> int:
        """The field is required if `default` is None."""
        value = self.read_optional_number(
            key, label, minimum, maximum, default, default is None, allows_dice=allows_dice
        )
        return minimum if value is None else value

    def read_absolute_number(self, key: str, label: str, minimum: int, maximum: int = MAX_NUMBER) -> int:
        """Read a required number that replaces a value. "+5" is refused, as it may mean "5 more"."""
        value = self.read_number(key, label, minimum, maximum)
        if (text := normalize("NFKC", self.fields[-1].value).strip()).startswith("+"):
            total = text[1:]
            message = (
                f"{label} is the new total, so “{text}” is ambiguous. Type the sum, or {total} to set it to {total}."
            )
            self.fields[-1] = replace(self.fields[-1], error_message=message)
        return value

    def read_text(
        self, key: str, label: str, default: str = "", required: bool = False, hints: Sequence[str] = ()
    ) -> str:
        """Read free text. `hints` are offered as completions."""
        text, _ = self._get_text(key)
        text = default if text is None else text
        error_message = _format_missing(label) if required and not sanitize_text(text) else ""
        if len(text) > MAX_LINE_LENGTH and text != default:
            error_message = f"{label} has {len(text):,} characters, and takes at most {MAX_LINE_LENGTH:,}. Shorten it."
        options = [Option(hint, hint) for hint in hints]
        self.fields.append(FormField(f"{self.key}.{key}", label, "text", text, options, error_message=error_message))
        return sanitize_text(text)
