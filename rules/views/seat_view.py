"""A campaign filtered for one seat. Screens and exports read nothing else."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import takewhile

import msgspec

from tableside.rules.content.rulebook import StepRow
from tableside.rules.engine import durations, effect_details, effects, executor, wallet
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command import Action, Command, CommandDefinition
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.effect_secrecy import has_secret_source, redact_modifiers
from tableside.rules.engine.entities import (
    BATTLE_MAP,
    CHARACTERS,
    FIGHT,
    SINGLETON_ID,
    STATES,
    TOKENS,
    Belongings,
    Character,
    DiceSource,
    Effect,
    EntityChange,
    Seat,
    Side,
)
from tableside.rules.engine.game_interface import CharacterStatus, Meter, PowerStatus
from tableside.rules.engine.handles import get_handles
from tableside.rules.engine.permissions import is_command_allowed
from tableside.rules.engine.prompt_routing import redact_names
from tableside.rules.engine.prompts import FormField
from tableside.rules.serialization import replace
from tableside.rules.sheet import purchases
from tableside.rules.sheet.model import DerivedStat, Problem, Sheet, Trait, TraitKey
from tableside.rules.sheet.validation import ValidationResult, validate_sheet
from tableside.rules.text import normalize_name
from tableside.rules.views import completion
from tableside.rules.views.provenance import compute_with_provenance
from tableside.rules.views.secret_rows import get_seat_builder
from tableside.rules.views.table_view import TableView
lazy from tableside.rules.views.action_preview import ActionPreview, preview_action
lazy from tableside.rules.views.map_view import MapView

_HEALTH_WORDS = ((1.0, "unhurt"), (0.5, "hurt"), (0.25, "badly hurt"))


class EffectView(msgspec.Struct, frozen=True):
    label: str
    summary: str
    """The label with its temporary health, its gathered amount, and its remaining stacks, rounds or time."""
    duration_text: str
    modifiers: Mapping[str, int]
    behavior: Sequence[str]
    """A clause for each thing that the effect does, other than `modifiers`."""
    stack_count: int | None
    temporary_health: int

    def format_description(self) -> str:
        """Return what the effect does, in parentheses, and when it ends."""
        changes = ", ".join(f"{stat_key.replace('_', ' ')} {amount:+}" for stat_key, amount in self.modifiers.items())
        clauses = "; ".join(filter(None, [changes, *self.behavior]))
        return " ".join(filter(None, [f"({clauses})" if clauses else "", self.duration_text]))


class CharacterView(msgspec.Struct, frozen=True):
    """The data that lists and cards show for a character."""

    id: str
    name: str
    handle: str
    is_hero: bool
    side: Side
    status: CharacterStatus
    health_text: str
    """A description without numbers, such as "badly hurt"."""
    meters: Sequence[Meter]
    tags: Sequence[str]
    effects: Sequence[EffectView]
    pips: str
    economy: str
    dice_source: DiceSource
    is_hidden: bool
    alias: str
    """The name that the players see; set for the GM only."""


def _count_common_prefix(first: str, other: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first, other, strict=False))))


class SeatView:
    def __init__(self, campaign: AnyCampaignState, seat: Seat = GM, previous: SeatView | None = None) -> None:
        self._campaign, self.seat = campaign, seat
        self._character_views: dict[str, CharacterView] = (
            previous._reuse_character_views(campaign, seat) if previous else {}
        )
        if previous and previous._has_same_characters(campaign, seat):
            for name in vars(previous).keys() & {"_visible", "character_ids", "handles"}:
                setattr(self, name, getattr(previous, name))
        self.game = campaign.game
        self._builder = get_seat_builder(campaign, seat)
        self.rulebook = self._builder.rulebook
        self.name = campaign.config.name
        self.clock, self.version = campaign.clock, campaign.version
        self.round = campaign.fight.round

    def _has_same_characters(self, campaign: AnyCampaignState, seat: Seat) -> bool:
        return (
            seat == self.seat
            and campaign.get_entities(CHARACTERS) is self._campaign.get_entities(CHARACTERS)
            and bool(campaign.fight.round) == bool(self.round)  # added foes appear at the start
        )

    def _reuse_character_views(self, campaign: AnyCampaignState, seat: Seat) -> dict[str, CharacterView]:
        """Return the cached views that are still valid in `campaign`. After an attack, that is all but two."""
        previous, states = self._campaign, campaign.get_entities(STATES)
        others = (name for name in campaign.stores if name not in (STATES.name, TOKENS.name, BATTLE_MAP.name))
        if seat != self.seat or any(campaign.stores[name] is not previous.stores[name] for name in others):
            return {}
        return {
            character_id: each
            for character_id, each in self._character_views.items()
            if states.get(character_id) is previous.get_entity(STATES, character_id)
        }

    @cached_property
    def commands(self) -> Mapping[str, CommandDefinition]:
        return {
            name: definition
            for name, definition in self.game.command_registry.items()
            if is_command_allowed(self.seat, definition)
        }

    @cached_property
    def _visible(self) -> dict[str, Character]:
        campaign = self._campaign
        return {
            character.id: character
            for character in campaign.list_characters()
            if campaign.is_visible(character, self.seat)
        }

    @cached_property
    def character_ids(self) -> list[str]:
        return list(self._visible)

    @cached_property
    def initiatives(self) -> dict[str, int | None]:
        """The initiative of each visible participant, in turn order."""
        order = self._campaign.fight.order
        return {slot.character_id: slot.initiative for slot in order if slot.character_id in self._visible}

    @cached_property
    def order(self) -> list[str]:
        return list(self.initiatives)

    @cached_property
    def active_id(self) -> str | None:
        """The id of the character marked as active. During a secret character's turn, it stays on a visible one."""
        fight = self._campaign.fight
        if fight.active_id is None or fight.active_id in self._visible:
            return fight.active_id
        visible_ids = [character_id for character_id in fight.started_ids if character_id in self._visible]
        return visible_ids[-1] if visible_ids else next(iter(self.order), None)

    @cached_property
    def _apparent_campaign(self) -> AnyCampaignState:
        """The campaign with the turn at `active_id`, so that the action pips do not disclose a secret character's
        turn.
        """
        campaign, fight = self._campaign, self._campaign.fight
        if fight.active_id == self.active_id:
            return campaign
        moved = EntityChange(FIGHT.name, SINGLETON_ID, fight, replace(fight, active_id=self.active_id))
        return campaign.with_changes([moved], campaign.version)

    def get_turn_state(self, character_id: str) -> str:
        fight = self._campaign.fight
        if character_id == self.active_id:
            return "now"
        return "delayed" if character_id in fight.delayed_ids else "done" if character_id in fight.finished_ids else ""

    def has_character(self, character_id: str | None) -> bool:
        return character_id in self._visible

    def is_hero(self, character_id: str) -> bool:
        return self._visible[character_id].is_hero

    def is_foe(self, character_id: str) -> bool:
        return self._visible[character_id].side == "foes"

    def get_name(self, character_id: str) -> str:
        return self.seat.get_display_name(self._visible[character_id])

    @cached_property
    def handles(self) -> dict[str, str]:
        """The shortest text that selects each character: "b2", or a prefix of the name."""
        names = sorted(
            (normalize_name(self.seat.get_display_name(character)), character_id)
            for character_id, character in self._visible.items()
        )
        handles = get_handles(self._campaign, self.seat)
        for index, (name, character_id) in enumerate(names):
            neighbors = [other for other, _ in names[max(0, index - 1) : index + 2] if other != name]
            shared = max((_count_common_prefix(name, other) for other in neighbors), default=0)
            prefix = name[: max(2, shared + 1)]
            handles[character_id] = handles[character_id] or (prefix if prefix.isalnum() and len(prefix) <= 4 else "")
        return handles

    def get_character(self, character_id: str) -> CharacterView:
        character_view = self._character_views.get(character_id)
        if character_view is None:
            character_view = self._character_views[character_id] = self._build_character_view(
                self._visible[character_id]
            )
        return character_view

    def _build_character_view(self, character: Character) -> CharacterView:
        campaign, game = self._campaign, self.game
        knows_numbers = self.seat.knows_numbers(character)
        meters, status = (game.list_meters(campaign, character), game.get_status(campaign, character))
        fraction = meters[0].current_value / max(1, meters[0].maximum)
        health = next(
            (description for threshold, description in _HEALTH_WORDS if fraction >= threshold), "near the end"
        )
        pips, economy = game.describe_economy(self._apparent_campaign, character) if knows_numbers else ("", "")
        # A state that the GM has also applied as an effect is listed once, as the effect.
        labels = {normalize_name(effect.label) for effect in campaign.list_effects(character)}
        tags = (
            [tag for tag in game.list_tags(campaign, character) if normalize_name(tag) not in labels]
            if knows_numbers
            else ()
        )
        return CharacterView(
            character.id,
            self.seat.get_display_name(character),
            self.handles[character.id],
            character.is_hero,
            character.side,
            status,
            health if status == "up" else status,
            meters if knows_numbers else (),
            tags,
            [
                self._build_effect_view(each, knows_numbers)
                for each in campaign.list_effects(character)
                if self.seat.is_gm or not has_secret_source(campaign, each)
            ],
            pips,
            economy,
            character.dice_source,
            character.is_hidden,
            character.alias if self.seat.is_gm else "",
        )

    def _build_effect_view(self, effect: Effect, knows_numbers: bool) -> EffectView:
        campaign, anchor, expiration = self._campaign, effects.get_anchor_id(effect), effect.expiration
        duration_text = effects.format_expiration(
            campaign, expiration, self.get_name(anchor) if anchor in self._visible else ""
        )
        remaining = effects.format_remaining_rounds(campaign, effect).split(" ")[0]
        if expiration.moment == "time":
            remaining = durations.abbreviate_duration(expiration.seconds - campaign.clock.seconds)
        if not all(map(self.seat.knows_numbers, effects.list_duration_owners(campaign, effect))):
            remaining = duration_text = ""
        label = redact_names(campaign, self.seat, effect.label)
        temporary_health = effect.temporary_health if knows_numbers else 0
        summary = [
            label,
            f"+{temporary_health}" if temporary_health else "",
            f"({effect.accumulated})" if effect.accumulated and knows_numbers else "",
            f"×{effect.stack_count}" if (effect.stack_count or 0) > 1 else remaining,
        ]
        source = campaign.get_entity(CHARACTERS, effect.source_id or "")
        knows_source = source is None or self.seat.knows_numbers(source)
        behavior = effect_details.describe_behavior(campaign, effect, knows_source) if knows_numbers else ()
        return EffectView(
            label,
            " ".join(filter(None, summary)),
            "" if anchor is not None and anchor not in self._visible else duration_text,
            effect_details.get_stat_modifiers(effect) if knows_numbers else {},
            [redact_names(campaign, self.seat, clause) for clause in behavior],
            effect.stack_count,
            temporary_health,
        )

    def describe_power(self, sheet: Sheet, trait_key: str) -> str:
        """Return the description of the power that the trait `trait_key` of `sheet` stands for, or ""."""
        category, name = TraitKey.parse(trait_key)
        row = getattr(self.rulebook, f"{category}s", {}).get(name or sheet.choices.get(trait_key))
        return self.game.power_rules.describe_row(self.rulebook, row) if isinstance(row, StepRow) else ""

    def _find_known_character(self, character_id: str) -> Character | None:
        character = self._visible.get(character_id)
        return character if character and self.seat.knows_numbers(character) else None

    def list_card_stats(self, character_id: str) -> Sequence[DerivedStat]:
        character = self._find_known_character(character_id)
        if character is None:
            return ()
        stats = compute_with_provenance(self._campaign, lambda campaign: self.game.list_card_stats(campaign, character))
        if self.seat.is_gm:
            return stats
        return [replace(stat, breakdown=redact_modifiers(self._campaign, stat.breakdown)) for stat in stats]

    def list_power_statuses(self, character_id: str) -> Sequence[PowerStatus]:
        character = self._find_known_character(character_id)
        statuses = self.game.list_power_statuses(self._campaign, character) if character else ()
        return [replace(each, text=redact_names(self._campaign, self.seat, each.text)) for each in statuses]

    def get_belongings(self, character_id: str) -> Belongings:
        character = self._find_known_character(character_id)
        found = wallet.get_holdings(self._campaign, character).belongings if character else Belongings()
        return found if self.seat.is_gm else replace(found, memo="")

    def can_control(self, character_id: str) -> bool:
        return self.seat.can_control(self._visible[character_id])

    @cached_property
    def map(self) -> MapView | None:
        return MapView(self._campaign, self.seat) if self._campaign.battle_map else None

    @cached_property
    def table(self) -> TableView:
        return TableView(self._campaign, self.seat)

    def get_seat_name(self, seat_id: str) -> str:
        return self._campaign.get_seat_name(seat_id)

    def describe_character(self, character_id: str) -> str:
        character = self._find_known_character(character_id)
        return self.game.describe_sheet(self.rulebook, self._campaign.get_sheet(character)) if character else ""

    def validate_sheet(self, character_id: str) -> ValidationResult | None:
        character = self._find_known_character(character_id)
        if character is None:
            return None
        return validate_sheet(self._builder, wallet.get_holdings(self._campaign, character).sheet)

    def parse_command(self, line: str) -> Command:
        return executor.parse_command(self._campaign, line, self.seat)

    def complete_line(self, line: str) -> completion.Completion:
        return completion.complete_line(self._campaign, line, self.seat, self.commands)

    def list_form_fields(self, action: Action) -> dict[str, FormField]:
        return completion.list_form_fields(self._campaign, action, self.seat)

    def preview_action(self, action: Action) -> ActionPreview:
        return preview_action(self._campaign, action, self.seat)

    def list_derived_stats(self, validation: ValidationResult) -> Sequence[DerivedStat]:
        return compute_with_provenance(
            self._campaign, lambda campaign: campaign.builder.list_derived_stats(validation.sheet)
        )

    def list_power_problems(self, sheet: Sheet, key: str) -> Iterable[Problem]:
        return self._builder.list_power_problems(sheet, key)

    def quote_purchase(
        self, validation: ValidationResult, trait: Trait, new_value: int | str
    ) -> purchases.PurchaseQuote:
        return purchases.quote_purchase(self._builder, validation, trait, new_value)
