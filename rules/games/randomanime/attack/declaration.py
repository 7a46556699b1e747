"""The choices that make up an attack, and the form that asks for them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.games.randomanime import action_economy, powers
from tableside.rules.games.randomanime.combatant import CombatStats, GameContext, GameState, get_combatant
from tableside.rules.games.randomanime.instants import list_primed_instants
from tableside.rules.games.randomanime.map_rules import get_weapon_range
from tableside.rules.games.randomanime.profile import UNARMED
from tableside.rules.games.randomanime.schema import Gimmick, Weapon
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace
lazy from tableside.rules.combat.reach import Reach, apply_reach
lazy from tableside.rules.powers.power_rules import AnyPowerRules, get_power_rules

TRIP_MANEUVERS = ("shove", "knockdown")


class AttackOption(msgspec.Struct, frozen=True, cache_hash=True):
    """What an attack is made with: a weapon, a gimmick, or both."""

    name: str
    weapon: Weapon | None
    gimmick: Gimmick | None = None
    is_thrown: bool = False
    requires_draw: bool = False
    max_targets: int | None = 1
    """The number of targets of one roll; None for everyone in an area."""

    @property
    def is_melee(self) -> bool:
        return self.weapon is not None and self.weapon.kind != "ranged" and not self.is_thrown

    @property
    def action_type(self) -> str:
        if self.gimmick:
            return self.gimmick.action
        return "F" if self.weapon and self.weapon.kind == "heavy" else "S"

    @property
    def is_repeatable(self) -> bool:
        """Whether consecutive actions of one turn can make this attack."""
        return self.action_type == "S" and not self.is_thrown and not (self.weapon and self.weapon.reload)

    def compute_max_mp(self, available_mp: int) -> int:
        """Return the highest cost that `available_mp` covers, but at least the minimum cost."""
        return max(self.gimmick.mp, min(self.gimmick.most_mp, available_mp)) if self.gimmick else 0

    def group_targets(self, targets: Sequence[Character]) -> list[Sequence[Character]]:
        """Return the targets of each attack roll. An area gimmick makes one roll against all of `targets`."""
        return [targets] if self.max_targets != 1 else [[target] for target in targets]

    def build_reach(self, campaign: GameState, attacker: Character) -> Reach:
        if self.gimmick:
            rules = get_power_rules(campaign.game)
            return rules.get_reach(campaign, attacker, rules.compile_row(campaign.rulebook, self.gimmick))
        return Reach(self.name, get_weapon_range(campaign.rulebook.settings, self.weapon, self.is_thrown))

    def format_hint(self, campaign: GameState) -> str:
        return (
            powers.format_hint(campaign, self.gimmick) if self.gimmick else "draw first" if self.requires_draw else ""
        )


class AttackSpec(msgspec.Struct, frozen=True, cache_hash=True):
    """The choices that determine an attack's totals. It names no character, so it is a cheap cache key."""

    option: AttackOption
    mp: int = 0
    maneuver: str = "plain"
    is_target_unaware: bool = False
    is_target_flanked: bool = False
    attack_modifiers: tuple[Modifier, ...] = ()
    damage_modifiers: tuple[Modifier, ...] = ()
    instants: tuple[Gimmick, ...] = ()
    """The primed Instants that this attack has consumed."""

    @property
    def gimmicks(self) -> tuple[Gimmick, ...]:
        return (self.option.gimmick, *self.instants) if self.option.gimmick else self.instants

    def build_follow_up(self) -> AttackSpec:
        """Return the turn's next attack, which has neither the Instants nor the charge."""
        return replace(self, instants=(), maneuver="plain" if self.maneuver == "charge" else self.maneuver)


class AttackDeclaration(NamedTuple):
    attacker: Character
    targets: Sequence[Character]
    spec: AttackSpec
    action_count: int
    instants: Sequence[Gimmick]
    """The Instants to pay for before the first attack."""
    units: int = 1


@lru_cache(RULE_CACHE_SIZE)
def list_attack_options(rules: AnyPowerRules, stats: CombatStats, mp: int) -> Sequence[AttackOption]:
    """The first is the default: the wielded weapon, else a spell that costs at most `mp`, else Unarmed."""
    wielded = stats.weapon
    options = [AttackOption(wielded.name, wielded)] if wielded else []
    if wielded and wielded.range and wielded.kind != "ranged":
        options.append(AttackOption(f"{wielded.name}, thrown", wielded, is_thrown=True))
    other_options = [AttackOption("Unarmed", UNARMED)]
    for gimmick in stats.profile.list_gimmicks("S", "F"):
        if gimmick.attack:
            weapon = (wielded or UNARMED) if gimmick.attack == "weapon" else None
            is_castable = weapon is None and stats.is_gimmick_enabled(gimmick) and gimmick.mp <= mp
            max_targets = rules.compile_row(stats.rulebook, gimmick).effective_targeting.max_count
            option = AttackOption(gimmick.name, weapon, gimmick, max_targets=max_targets)
            (options if is_castable and not gimmick.steps else other_options).append(option)
    stowed = [weapon for weapon in stats.profile.weapons.values() if weapon is not wielded and weapon.kind != "heavy"]
    return (*options, *other_options, *(AttackOption(weapon.name, weapon, requires_draw=True) for weapon in stowed))


def declare_attack(
    context: GameContext, form: Form, attacker: Character, option: AttackOption, targets: Sequence[Character]
) -> AttackDeclaration:
    """Add the fields that follow the choice of `option` and `targets` to `form`."""
    combatant, gimmick = get_combatant(context.campaign, attacker), option.gimmick
    stats, mp, action_count = combatant.stats, gimmick.mp if gimmick else 0, 1
    if context.campaign.battle_map:
        targets = apply_reach(form, attacker, targets, option.build_reach(context.campaign, attacker))
    if gimmick and gimmick.most_mp:
        default_mp = mp if attacker.is_hero else option.compute_max_mp(combatant.mp)
        mp = form.read_number("mp", "MP", mp, gimmick.most_mp, default_mp)
    if option.action_type == "S":
        default_count = len(option.group_targets(targets)) + option.requires_draw
        action_count = action_economy.ask_action_count(context, form, attacker, default_count)
    maneuvers = ["plain", "charge", *(() if gimmick or option.action_type == "F" else TRIP_MANEUVERS)]
    maneuver = form.select_option("manner", "Manner", maneuvers) if option.is_melee else "plain"
    instants = powers.ask_instants(
        form, stats, lambda instant: stats.meets_weapon_requirement(instant, option.weapon, option.is_thrown)
    )
    units = powers.ask_units(form, attacker, [gimmick, *instants] if gimmick else instants)
    can_flank = any("exposed" in instant.modifiers for instant in (*instants, *list_primed_instants(combatant)))
    can_flank = can_flank or bool(stats.list_effect_modifiers("exposed"))
    exposure = form.select_option("caught", "Caught", ["no", "unaware", *(["flanked"] if can_flank else [])])
    spec = AttackSpec(option, mp, maneuver, exposure == "unaware", exposure == "flanked", (form.read_modifier(),))
    form.select_dice_source(attacker)
    return AttackDeclaration(attacker, targets, spec, action_count, instants, units)
