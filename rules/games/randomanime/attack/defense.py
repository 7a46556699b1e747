"""The defender's choice: a Defense Total, and at most one Responsive gimmick."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character, Effect
from tableside.rules.games.randomanime import powers
from tableside.rules.games.randomanime.combatant import (
    UNAWARE,
    Combatant,
    CombatStats,
    DefenseKind,
    GameContext,
    GameState,
    list_gimmick_modifiers,
)
from tableside.rules.games.randomanime.schema import Gimmick
from tableside.rules.modifiers import ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace
lazy from tableside.rules.powers.operations import ModifyStat
lazy from tableside.rules.powers.power_rules import AnyPowerRules


class DefenseOption(msgspec.Struct, frozen=True, cache_hash=True):
    kind: str
    total: ModifierTotal
    response: Gimmick | None = None
    units: int = 1

    @property
    def name(self) -> str:
        return self.response.name if self.response else self.kind

    @property
    def summary(self) -> str:
        return f"{self.kind} DT {self.total.total}"

    def format_hint(self, campaign: GameState) -> str:
        if not self.response:
            return f"Defense Total {self.total.total}"
        mp_text = "" if self.response.steps and not self.response.mp else f"{self.response.mp} MP"
        cost_text = ", ".join(filter(None, [self.summary, mp_text]))
        return " · ".join(filter(None, [cost_text, powers.format_summary(campaign, self.response)]))


class DefenseRequest(NamedTuple):
    attack_name: str
    options: Sequence[DefenseOption]


def list_unaware_effects(effects: Iterable[Effect], hidden_character: Character) -> list[Effect]:
    return [
        effect
        for effect in effects
        if effect.source_id == hidden_character.id and effect.label.startswith(f"{UNAWARE} of")
    ]


def is_unaware_of(combatant: Combatant, attacker: Character) -> bool:
    return UNAWARE in combatant.effect_labels or bool(list_unaware_effects(combatant.effects, attacker))


@lru_cache(RULE_CACHE_SIZE)
def list_defense_options(stats: CombatStats, is_melee: bool, is_flat: bool) -> Sequence[DefenseOption]:
    """Return the free defences, best first. `is_flat` is for an unaware or fallen defender."""
    if is_flat:
        return [DefenseOption("flat", sum_modifiers(stats.get_base_defense()))]
    kinds: list[DefenseKind] = ["Dodge", "Melee"] if is_melee and stats.can_parry else ["Dodge"]
    options = [DefenseOption(kind, stats.compute_defense_total(kind)) for kind in kinds]
    return sorted(options, key=lambda option: -option.total.total)


def add_response(option: DefenseOption, response: Gimmick) -> DefenseOption:
    bonuses = list_gimmick_modifiers(response, "dt", f"{option.kind.lower()}_dt")
    return DefenseOption(option.kind, option.total.add_modifiers(*bonuses), response)


@lru_cache(RULE_CACHE_SIZE)
def list_responses(rules: AnyPowerRules, stats: CombatStats, is_melee: bool) -> Sequence[DefenseOption]:
    """Return each usable Responsive gimmick, on the best Defense Total that it applies to."""
    free_options, responses = list_defense_options(stats, is_melee, False), []
    for gimmick in stats.profile.list_gimmicks("R"):
        if stats.is_gimmick_enabled(gimmick) and stats.meets_weapon_requirement(gimmick, stats.weapon):
            operations = [step.operation for step in rules.compile_row(stats.rulebook, gimmick).steps]
            stat_keys = [*gimmick.modifiers, *(each.stat_key for each in operations if isinstance(each, ModifyStat))]
            matching_options = [option for option in free_options if f"{option.kind.lower()}_dt" in stat_keys]
            is_kind_specific = any(stat_key.endswith("_dt") for stat_key in stat_keys)
            responses += [
                add_response(each, gimmick) for each in (matching_options if is_kind_specific else free_options)[:1]
            ]
    return responses


def ask_defense(
    context: GameContext, defender: Character, request: DefenseRequest, default: DefenseOption | None
) -> DefenseOption:
    title, default_name = f"{defender.name} defends against {request.attack_name}", default.name if default else None
    with context.prompter.open_form("defence", title, defender, is_routine=True) as form:
        form.option_rules["defence"] = "Melee needs a melee weapon against a melee attack, and a gimmick its MP."
        form.has_obvious_default = not request.options[-1].response
        option = form.select_named(
            "defence", "Defence", request.options, lambda each: each.format_hint(context.campaign), default_name
        )
        units = powers.ask_units(form, defender, [option.response] if option.response else [])
        return replace(option, units=units)
