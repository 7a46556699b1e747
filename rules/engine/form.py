"""The form fields that depend on the campaign: characters, dice, difficulty and modifier."""

from collections.abc import Iterable, Mapping, Sequence

from tableside.rules.engine.base_form import BaseForm
from tableside.rules.engine.entities import CHARACTERS, CONFIG, SINGLETON_ID, Character, DiceSource
from tableside.rules.engine.equipment_hints import EQUIPMENT_FIELDS, explain_unusable_item
from tableside.rules.engine.handles import get_handles
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace
from tableside.rules.text import format_list, normalize_name

NO_MODIFIER = Modifier("GM", 0)
_DICE_SOURCES = (
    Option("app", "rolled for me", "the app rolls", "app"),
    Option("table", "my own", "roll real dice, and type in the faces", "table"),
)


class Form(BaseForm):
    def _match_argument(
        self, key: str, text: str, options: Sequence[Option], label: str, allow_several: bool
    ) -> list[str]:
        """Name the cause if `text` matches no option because of a rule, or of the actor's sheet."""
        try:
            return super()._match_argument(key, text, options, label, allow_several)
        except RuleError as error:
            if error.code == "unknown_name" and (rule := self.option_rules.get(key)):
                remedy = f"Choose {format_list([option.label for option in options])}."
                raise RuleError(f"{label} cannot be “{text}” now. {rule}", remedy, code=error.code) from None
            actor = self.campaign.get_entity(CHARACTERS, self.prompter.permissions.actor_id)
            if actor and key in EQUIPMENT_FIELDS and (explanation := explain_unusable_item(self.campaign, actor, text)):
                raise RuleError(explanation, code="item_not_equipped") from None
            raise

    def submit(self) -> None:
        """A form with dice in a number field also offers physical dice."""
        if self._has_dice_amount and all(field.key != f"{self.key}.dice" for field in self.fields):
            self.select_dice_source(self._find_dice_owner())
        super().submit()
        for action in self._deferred_actions:
            action()

    def read_difficulty(self, named_values: Mapping[str, int], default: int | None = None) -> int | None:
        return self.read_optional_number("difficulty", "Difficulty", -999, 9999, default, named_values=named_values)

    def read_modifier(self, key: str = "modifier", label: str = "Modifier", default: int = 0) -> Modifier:
        """Read the GM's one-off bonus or penalty."""
        return Modifier("GM", self.read_number(key, label, -999, 999, default))

    def _build_character_options(self, characters: Iterable[Character]) -> list[Option]:
        seat = self.prompter.permissions.seat
        handles = get_handles(self.campaign, seat)
        return [
            Option(each.id, seat.get_display_name(each), handles[each.id], handles[each.id])
            for each in characters
            if each.id in handles
        ]

    def _list_character_options(
        self, key: str, label: str, candidates: Sequence[Character] | None, exclusion_reason: str = ""
    ) -> list[Option]:
        permissions, everyone = self.prompter.permissions, self.campaign.list_characters_in_order()
        self._character_keys.add(key)
        if not permissions.has_subject:
            # The first character that a command names is its subject, which a player must control.
            candidates, permissions.has_subject = permissions.list_controlled(candidates), True
        options = self._build_character_options(everyone if candidates is None else candidates)
        name = normalize_name(self.prompter.command.arguments.get(key, ""))
        if name and all(normalize_name(option.label) != name for option in options):
            for excluded in self._build_character_options(everyone):
                if normalize_name(excluded.label) == name:
                    reason = exclusion_reason or f"cannot be the {label.lower()} here. Name another."
                    raise RuleError(f"{excluded.label} {reason}", code="ineligible_character")
        if not options:
            raise RuleError("Nobody here can be chosen for that.", "Add someone first.", code="no_options")
        return options

    def select_character(
        self,
        key: str = "target",
        label: str = "Target",
        candidates: Sequence[Character] | None = None,
        default: Character | None = None,
        required: bool = True,
    ) -> Character:
        """Without `default`, the default is the character under the cursor."""
        default_id = default.id if default else next(iter(self.prompter.command.focus_ids), None)
        options = self._list_character_options(key, label, candidates)
        return self.campaign.get_character(self.select_option(key, label, options, default_id, required))

    def find_source_character(self, label: str) -> Character | None:
        """Read the optional field `from`: one of the seat's own characters. If set, that is the command's subject."""
        permissions = self.prompter.permissions
        options = self._list_character_options("from", label, None, "is not yours to play. Ask the GM.")
        character_id = self.select_option("from", label, [Option("", "nobody"), *options])
        permissions.has_subject = bool(character_id)
        return self.campaign.get_character(character_id) if character_id else None

    def move_field_to_end(self, key: str) -> None:
        """Show last a field that had to be read before those that depend on it."""
        self.fields.sort(key=lambda field: field.key == f"{self.key}.{key}")

    def select_characters(
        self,
        key: str = "target",
        label: str = "Target",
        candidates: Sequence[Character] | None = None,
        default: Sequence[Character] = (),
        required: bool = True,
        max_count: int | None = None,
        exclusion_reason: str = "",
    ) -> list[Character]:
        """Without `default`, the default is the marked characters, or the one under the cursor.

        `exclusion_reason` completes the error for a named character who is not in `candidates`.
        """
        command = self.prompter.command
        options = self._list_character_options(key, label, candidates, exclusion_reason)
        offered_ids = {option.id for option in options}
        preferred_ids = [character.id for character in default] or command.focus_ids
        default_ids = [each for each in preferred_ids if each in offered_ids][:max_count] or [options[0].id]
        self._option_groups = self._group_by_side(options) if key in command.arguments else {}
        ids = self.select_options(key, label, options, default_ids, required and len(options) > 1, 1, max_count)
        return list(map(self.campaign.get_character, ids or default_ids))

    def _group_by_side(self, options: Sequence[Option]) -> dict[str, list[str]]:
        """Return the ids that "party" and "foes" stand for. In a fight, foes are those in it."""
        characters = [self.campaign.get_character(option.id) for option in options]
        foes = [character for character in characters if character.side == "foes"]
        return {
            "party": [character.id for character in characters if character.side == "party"],
            "foes": [foe.id for foe in list(filter(self.campaign.get_slot, foes)) or foes],
        }

    def select_dice_source(self, character: Character | None) -> None:
        """Offer the app's dice or physical dice, and store the choice."""
        campaign, permissions = self.campaign, self.prompter.permissions
        if not permissions.can_choose_dice_source(character):
            return
        current = permissions.get_dice_source(character)
        chosen: DiceSource = "table" if self.select_option("dice", "Dice", _DICE_SOURCES, current) == "table" else "app"
        if chosen != current and character:
            campaign.put_character(replace(campaign.get_character(character.id), dice_source=chosen))
        elif chosen != current:
            campaign.put_entity(CONFIG, SINGLETON_ID, replace(campaign.config, dice_source=chosen))
