"""Supplies a command's input: its typed arguments, people's answers, or the tactics' choices."""

from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tableside.rules.engine.command import Action, Command, CommandDefinition
from tableside.rules.engine.command_log import CommandLog
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.number_input import DiceAmount
from tableside.rules.engine.permissions import Permissions
from tableside.rules.engine.prompts import ChoiceRequest
from tableside.rules.engine.tactics import AnyTactics
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import format_list

if TYPE_CHECKING:
    from tableside.rules.engine.command_context import AnyContext


class Prompter:
    context: AnyContext
    """Set by the command's context."""
    roll_amount: Callable[[DiceAmount, Character | None], int]
    """Set by the command's roller."""

    def __init__(
        self,
        permissions: Permissions,
        log: CommandLog,
        definition: CommandDefinition,
        action: Action,
        is_interactive: bool,
    ) -> None:
        self.campaign, self.permissions, self.log = permissions.campaign, permissions, log
        self.definition, self.action, self.command = definition, action, action.command
        self.is_interactive = is_interactive
        """Whether a person can answer. If not, every field takes its default."""
        self.has_submitted_form = False
        self.open_form_keys: Container[str] = ()
        """The forms that someone is looking at. None of them is skipped."""
        self.rolled_amounts: dict[str, int] = {}
        """The totals of the dice that were typed in number fields, by form key and index."""
        self._key_counts: dict[str, int] = {}
        self._unused_arguments = dict(self.command.arguments)
        self._accepted_keys: dict[str, None] = {}
        self._shared_arguments: dict[str, tuple[str, set[str]]] = {}
        self._automation: tuple[AnyTactics, Callable[[Character], bool]] | None = None

    @contextmanager
    def automate_characters(self, tactics: AnyTactics, is_automatic: Callable[[Character], bool]) -> Iterator[None]:
        """Inside the block, `tactics` choose for each character for whom `is_automatic` is true."""
        command = self.command
        self.command, self._automation = Command(command.name), (tactics, is_automatic)
        try:
            yield
        finally:
            self.command, self._automation = command, None

    @contextmanager
    def reuse_arguments(self, overrides: Mapping[str, str], omitted_keys: Container[str]) -> Iterator[None]:
        """Inside the block, forms read the line's arguments afresh, as if it had been typed again with `overrides`."""
        command, unused_arguments = self.command, self._unused_arguments
        arguments = {key: value for key, value in command.arguments.items() if key not in omitted_keys} | {**overrides}
        self.command = replace(command, arguments=arguments, focus_ids=(), skip_first_form=True)
        self._unused_arguments, self._shared_arguments, self.has_submitted_form = dict(arguments), {}, False
        try:
            yield
        finally:
            unused_arguments = {key: value for key, value in unused_arguments.items() if key in self._unused_arguments}
            self.command, self._unused_arguments = command, unused_arguments

    def get_tactics(self, character: Character | None) -> AnyTactics | None:
        """Return the tactics that choose for `character`, or None if a person does."""
        if self._automation is None:
            return None
        tactics, is_automatic = self._automation
        return tactics if character is None or is_automatic(character) else None

    def open_form(self, key: str, title: str, character: Character | None = None, is_routine: bool = False) -> Form:
        """A routine form, such as a defence, can be answered by the standing orders of `character`."""
        return Form(self, key, title, character, is_routine)

    def ask_choice(self, request: ChoiceRequest) -> str:
        if self.get_tactics(request.character):
            return request.standing_answer
        with self.open_form(request.key, request.title, request.character, is_routine=True) as form:
            return form.select_option(request.key, request.key.capitalize(), request.options, request.default)

    def make_unique_key(self, key: str) -> str:
        """Return `key`, numbered from its second use: one command can repeat a form or a roll."""
        count = self._key_counts[key] = self._key_counts.get(key, 0) + 1
        return key if count == 1 else f"{key}#{count}"

    def has_argument(self, key: str) -> bool:
        return key in self._unused_arguments or key in self._shared_arguments

    def take_argument(self, key: str) -> str | None:
        self._accepted_keys[key] = None
        return self._unused_arguments.pop(key, None)

    def take_shared_argument(self, character: Character, key: str) -> str | None:
        """Return the argument for a routine form. It applies to the first such form of each target."""
        if (value := self.take_argument(key)) is not None:
            self._shared_arguments[key] = value, {self.permissions.actor_id, character.id}
        elif key in self._shared_arguments and character.id not in self._shared_arguments[key][1]:
            value, served_ids = self._shared_arguments[key]
            served_ids.add(character.id)
        return value

    def reopen_form(self, form_key: str, stale_title: str = "") -> None:
        """Withdraw a confirmation. With `stale_title`, the log reports that the answer was outdated."""
        action = self.action
        self.action = replace(
            action,
            confirmed_forms=tuple(key for key in action.confirmed_forms if key != form_key),
            stale_forms=action.stale_forms | {form_key: stale_title} if stale_title else action.stale_forms,
        )

    def format_usage(self) -> str:
        return f"Type it as: {self.definition.name} {self.definition.usage}".rstrip()

    def finish_command(self) -> None:
        """Refuse arguments that no form used, and log the answers that were asked for again."""
        if self._unused_arguments:
            raise RuleError(
                f"Here “{self.definition.name}” has no use for {format_list(self._unused_arguments, 'and')}.",
                f"It takes {format_list(self._accepted_keys)}." if self._accepted_keys else self.format_usage(),
                code="unused_argument",
            )
        for title in self.action.stale_forms.values():
            self.log.add_gm_message(f"An answer no longer fitted, and was asked again: {title}.")
