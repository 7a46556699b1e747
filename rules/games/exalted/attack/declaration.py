"""Maneuvers, the declaration of an attack, and its form."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import ceil

import msgspec

from tableside.rules.combat.targeting import select_opponents
from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import NO_MODIFIER, Form
from tableside.rules.engine.prompts import Option
from tableside.rules.games.exalted import action_economy, charm_gear, enhancement_form, roll_enhancements
from tableside.rules.games.exalted.charms import AppliedCharms, CharmUse, KnownCharm
from tableside.rules.games.exalted.combatant import (
    BLINDED,
    CLINCHED,
    DISARMED,
    UNARMED_ABILITIES,
    UNAWARE,
    Combatant,
    CombatStats,
    GameContext,
    GameState,
    get_combatant,
)
from tableside.rules.games.exalted.map_rules import TILE_COVER, get_weapon_range
from tableside.rules.games.exalted.profile import FIST
from tableside.rules.games.exalted.roll_enhancements import RollEnhancement, RollPurpose
from tableside.rules.games.exalted.schema import Arrow, Rules, Weapon
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace
lazy from tableside.rules.combat.reach import Reach, apply_reach, is_within_reach
lazy from tableside.rules.engine.battlefield import has_cover, measure_distance

UNSEEN, PULLED, BLIND = "unseen", "pulled", "blind"

_DENIED_TYPE_BY_EFFECT = {"deny dodge": "dodge", "deny parry": "parry", "deny mundane defence": "mundane"}


class Maneuver(msgspec.Struct, frozen=True):
    name: str
    success_penalty: int = 0
    """The successes subtracted from the attack; doubled at range."""
    is_unarmed: bool = False
    strength_bonus: int | None = None
    """The damage added to Strength instead of the weapon's."""
    footing_attribute: str = ""
    """The Attribute that the target adds to Athletics to avoid falling."""
    difficulty: int = 0
    can_knock_down: bool = True
    inflicted_condition: str = ""
    """The condition applied instead of damage."""


PLAIN = Maneuver("plain")
CHARGE = Maneuver("charge")
SWEEP = Maneuver("sweep", 1, footing_attribute="Dexterity", difficulty=2)
TACKLE = Maneuver("tackle", 1, True, 2, "Stamina", 3)
THROW = Maneuver("throw", 1, True, -1, "Wits", 2, can_knock_down=False)
DISARM = Maneuver("disarm", 2, can_knock_down=False, inflicted_condition=DISARMED)
CLINCH = Maneuver("clinch", is_unarmed=True, can_knock_down=False, inflicted_condition=CLINCHED)
CRUSH = Maneuver("hurt", is_unarmed=True, strength_bonus=2, can_knock_down=False)


class IncomingAttack(msgspec.Struct, frozen=True):
    """What the defender knows of an attack."""

    name: str
    is_armed: bool
    is_ranged: bool
    is_unseen: bool
    denied_types: tuple[str, ...] = ()
    """The barred defences: "dodge", "parry", or "mundane" for all that no Charm grants. Never a perfect one."""


class AttackOption(msgspec.Struct, frozen=True):
    weapon: Weapon
    requires_draw: bool = False
    is_off_hand: bool = False

    @property
    def name(self) -> str:
        return f"{self.weapon.name}, off hand" if self.is_off_hand else self.weapon.name

    def format_hint(self) -> str:
        return "ready it first" if self.requires_draw else "-1 die" if self.is_off_hand else ""


class AttackDeclaration(msgspec.Struct, frozen=True, cache_hash=True):
    attacker: Character
    targets: tuple[Character, ...]
    option: AttackOption
    purpose: RollPurpose
    enhancement: RollEnhancement
    action_count: int
    arrow: Arrow | None
    maneuver: Maneuver = PLAIN
    yards: int = 0
    situation: tuple[str, ...] = ()
    modifier: Modifier = NO_MODIFIER
    reserved_actions: int = 0
    """The actions kept for defence or for other targets, which the odds exclude."""
    is_free: bool = False
    """Whether a step grants the attack, which then takes no action and cannot be countered."""
    base_pool: Modifier | None = None
    """The dice that a Charm gives a counterattack, in place of Dexterity, the Ability and Accuracy."""
    shared_roll: str = ""
    """ "attack" or "defence" if the later attacks of a flurry reuse that roll of this one."""
    attack_successes: int | None = None
    defense_successes: int | None = None

    @property
    def name(self) -> str:
        return self.maneuver.name if self.maneuver.is_unarmed else self.option.weapon.name

    @property
    def reach(self) -> int:
        return _get_charm_reach(self.enhancement)

    def add_position(self, campaign: GameState) -> AttackDeclaration:
        """Return the attack with the distance and the cover of the map."""
        attacker, target, weapon, situation = self.attacker, self.targets[0], self.option.weapon, self.situation
        is_close = not weapon.range and is_within_reach(campaign, attacker, target, get_weapon_range(weapon))
        yards = 0 if is_close else ceil(measure_distance(campaign, attacker, target) or 0)
        if not any(name.endswith("cover") for name in situation) and has_cover(campaign, attacker, target):
            situation += (TILE_COVER,)
        return replace(self, yards=yards, situation=situation)

    def collect_charms(self, stats: CombatStats) -> AppliedCharms:
        return roll_enhancements.collect_charms(stats, self.purpose, self.enhancement.charm_uses)

    def add_conditions(
        self, stats: CombatStats, target_stats: CombatStats, is_aware: bool = False
    ) -> AttackDeclaration:
        """`is_aware` cancels an ambush."""
        if not stats.has_conditional_charms:
            return self
        is_unaware, uses = UNSEEN in self.situation and not is_aware, self.enhancement.charm_uses
        purpose = roll_enhancements.add_conditions(self.purpose, stats, uses, target_stats, is_unaware)
        return self if purpose is self.purpose else replace(self, purpose=purpose)

    def build_incoming(self, stats: CombatStats, target_stats: CombatStats) -> IncomingAttack:
        return _build_incoming(stats, self.add_conditions(stats, target_stats))


@lru_cache(RULE_CACHE_SIZE)
def _build_incoming(stats: CombatStats, attack: AttackDeclaration) -> IncomingAttack:
    weapon, charms = attack.option.weapon, attack.collect_charms(stats)
    denied_types = tuple([kind for effect, kind in _DENIED_TYPE_BY_EFFECT.items() if effect in charms.uses])
    if stats.attack_flags.denies_defense or "deny defence" in charms.uses or attack.defense_successes is not None:
        denied_types = ("dodge", "parry")
    return IncomingAttack(attack.name, not weapon.natural, bool(weapon.range), UNSEEN in attack.situation, denied_types)


def _get_charm_reach(enhancement: RollEnhancement) -> int:
    """Return the yards that a Charm lets a hand-to-hand attack cross."""
    return max([use.amounts.get("reach", 0) for use in enhancement.charm_uses], default=0)


def build_reach(weapon: Weapon, enhancement: RollEnhancement) -> Reach:
    return Reach(weapon.name, max(get_weapon_range(weapon), _get_charm_reach(enhancement)))


def build_attack_purpose(stats: CombatStats, weapon: Weapon) -> RollPurpose:
    ability = stats.get_weapon_ability(weapon)
    return RollPurpose(
        "attack", "Dexterity", ability, weapon.name, True, weapon.natural and ability in UNARMED_ABILITIES
    )


def adapt_to_charms(
    stats: CombatStats, option: AttackOption, purpose: RollPurpose, uses: tuple[CharmUse, ...]
) -> tuple[AttackOption, RollPurpose]:
    """Return the weapon and the Ability with which an attack is made, given its Charms."""
    if not (uses or stats.active_uses):
        return option, purpose
    if conjuring_use := charm_gear.find_conjuring_use(uses):
        option = AttackOption(charm_gear.build_conjured_weapon(conjuring_use))
        purpose = build_attack_purpose(stats, option.weapon)
    # A style's weapon rolls Martial Arts while a Charm of that style is in force.
    style_uses = [use for use in stats.active_uses if use.charm.is_style_weapon(option.weapon.name)]
    for use in (*style_uses, *uses):
        if use.charm.ability in UNARMED_ABILITIES and purpose.matches_trait(use.charm):
            purpose = replace(purpose, ability=use.charm.ability)
    weapon = charm_gear.alter_weapon(option.weapon, roll_enhancements.collect_charms(stats, purpose, uses))
    return option if weapon is option.weapon else replace(option, weapon=weapon), purpose


def build_clinch_purpose(stats: CombatStats) -> RollPurpose:
    attribute = stats.get_highest_trait("Dexterity", "Strength")
    return RollPurpose("attack", attribute, stats.get_highest_trait(*UNARMED_ABILITIES), "clinches", is_unarmed=True)


def _list_attack_options(stats: CombatStats) -> Sequence[AttackOption]:
    other_weapons = [weapon for weapon in stats.weapons.values() if weapon is not stats.weapon]
    weapons = () if DISARMED in stats.effect_labels else (stats.weapon, *other_weapons)
    return [
        AttackOption(stats.weapon),
        *[AttackOption(weapon, requires_draw=not weapon.natural) for weapon in other_weapons],
        *[
            AttackOption(weapon, is_off_hand=True)
            for weapon in weapons
            if not (weapon.natural or weapon.long or weapon.bow)
        ],
    ]


def _list_maneuvers(combatant: Combatant, weapon: Weapon) -> Sequence[Maneuver]:
    charge = [CHARGE] if weapon.charge and combatant.state.mount else []
    return [PLAIN, *charge, *([] if weapon.range else [SWEEP]), DISARM, TACKLE, THROW, CLINCH]


def _list_situation_options(rulebook: Rules, weapon: Weapon, arrow: Arrow | None) -> Iterator[Option]:
    yield Option(UNSEEN, UNSEEN, "ambush, or from behind")
    if (arrow or weapon).harm == "lethal":
        yield Option(PULLED, PULLED, "bashing; difficulty +1")
    for name, row in rulebook.cover.items():
        yield Option(name, name, f"difficulty +{row.ranged if weapon.range else row.melee}")


def list_default_situations(combatant: Combatant, opponents: Sequence[Combatant]) -> tuple[str, ...]:
    """Return the situations that follow from the conditions of the attacker and of all `opponents`."""
    situations = (BLIND,) if BLINDED in combatant.effect_labels and BLIND in combatant.rulebook.cover else ()
    for opponent in opponents:
        if UNAWARE not in opponent.effect_labels:
            return situations
    return (UNSEEN, *situations) if opponents else situations


def declare_attack(context: GameContext, character: Character) -> AttackDeclaration:
    with context.prompter.open_form("attack", f"{character.name} attacks") as form:
        return read_attack_fields(context, form, character)


def read_attack_fields(
    context: GameContext, form: Form, character: Character, default_charm: KnownCharm | None = None
) -> AttackDeclaration:
    combatant, rulebook = get_combatant(context.campaign, character), context.rulebook
    stats, turn = combatant.stats, combatant.turn
    targets = tuple(select_opponents(form, character))
    charm = default_charm or combatant.flurry_charm
    default_weapon = (charm and stats.find_charm_weapon(charm)) or stats.weapon
    option = form.select_named(
        "with", "With", _list_attack_options(stats), AttackOption.format_hint, default_weapon.name
    )
    maneuver = form.select_named("move", "Move", _list_maneuvers(combatant, option.weapon))
    if maneuver.is_unarmed:
        option = AttackOption(combatant.profile.weapons[FIST.name])
    purpose = build_clinch_purpose(stats) if maneuver is CLINCH else build_attack_purpose(stats, option.weapon)
    default_uses = [default_charm.get_use()] if default_charm else []
    enhancement = enhancement_form.ask_charms(form, combatant, purpose, default_uses=default_uses)
    option, purpose = adapt_to_charms(stats, option, purpose, enhancement.charm_uses)
    if context.campaign.battle_map:
        targets = tuple(apply_reach(form, character, targets, build_reach(option.weapon, enhancement)))
    weapon, required_count = option.weapon, len(targets) + option.requires_draw
    effects = {effect for use in enhancement.charm_uses for effect in use.amounts}
    granted_count = sum([use.amounts.get("actions", 0) for use in enhancement.charm_uses])
    action_count = (
        1 if "actions" in effects else action_economy.ask_action_count(context, form, character, required_count)
    )
    available_count = turn.remaining_actions if turn.declared_actions else action_count + granted_count
    spare_count = available_count - required_count - action_economy.needs_ride_roll(combatant)
    can_reserve = spare_count > 0 and not (turn.flurry or "attacks" in effects)
    reserved_actions = form.read_number("keep", "Kept to defend", 0, spare_count, 0) if can_reserve else 0
    enhancement = enhancement_form.ask_enhancement(form, combatant, purpose, enhancement)
    if arrow := stats.find_default_arrow(weapon):
        arrow = rulebook.arrows[form.select_option("arrow", "Arrow", list(rulebook.arrows), arrow.name)]
    asks_range = (weapon.range or "reach" in effects) and not context.campaign.battle_map
    yards = form.read_number("range", "Yards", 0, default=0) if asks_range else 0
    situation = form.select_options(
        "situation",
        "Situation",
        _list_situation_options(rulebook, weapon, arrow),
        list_default_situations(combatant, [get_combatant(context.campaign, target) for target in targets]),
    )
    modifier = form.read_modifier()
    form.select_dice_source(character)
    return AttackDeclaration(
        character,
        targets,
        option,
        purpose,
        enhancement,
        action_count,
        arrow,
        maneuver,
        yards,
        tuple(situation),
        modifier,
        reserved_actions,
    )
