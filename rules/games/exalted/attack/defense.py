"""The defence against an attack: at most one dodge and one parry, paid for only if they are rolled."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Literal

import msgspec

from tableside.rules.combat.attack_sequence import DEFENSE_FORM
from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import NO_MODIFIER
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.games.exalted import action_economy, enhancement_form, essence, formatting, roll_enhancements
from tableside.rules.games.exalted.attack.declaration import IncomingAttack
from tableside.rules.games.exalted.charms import DEFENSE_EFFECTS, CharmUse, KnownCharm
from tableside.rules.games.exalted.combatant import (
    BARE_HANDS,
    CLINCHED,
    Combatant,
    CombatStats,
    GameContext,
    get_combatant,
)
from tableside.rules.games.exalted.dice_terms import PoolResult
from tableside.rules.games.exalted.profile import FIST, Profile
from tableside.rules.games.exalted.roll_enhancements import NO_ENHANCEMENT, RollEnhancement, RollPurpose
from tableside.rules.games.exalted.schema import Weapon
from tableside.rules.games.exalted.state import DefenseType, TurnState
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace

_COST_LABELS = {"action": "an action", "abort": "the turn"}
_ROLLED_DEFENSE_TYPES: tuple[DefenseType, ...] = ("dodge", "parry")


def is_forewarned(stats: CombatStats, uses: Sequence[CharmUse]) -> bool:
    """Return whether a Charm cancels an ambush. One that grants a defence does so only for that defence."""
    return any(not use.charm.effects & DEFENSE_EFFECTS for use in stats.list_charm_uses("ignore ambush", uses))


class DefenseOption(msgspec.Struct, frozen=True, cache_hash=True):
    name: str
    defense_type: DefenseType | Literal["perfect", "none"]
    cost: Literal["free", "action", "full", "abort", "charm"] = "free"
    penalty: Modifier = NO_MODIFIER
    weapon: Weapon = FIST
    impairment: str = ""
    charm: KnownCharm | None = None
    needs_stunt: bool = False
    is_surprised: bool = False
    source: CharmUse | None = None
    """The instant or sustained Charm that grants the roll."""

    @property
    def is_rolled(self) -> bool:
        return self.defense_type in _ROLLED_DEFENSE_TYPES

    def compute_pool(self, stats: CombatStats, uses: Sequence[CharmUse] = ()) -> ModifierTotal:
        """`uses` are the Charms chosen with the defence."""
        if self.defense_type == "perfect" or self.defense_type == "none":
            return ModifierTotal()
        is_surprised = self.is_surprised and not is_forewarned(stats, uses)
        source = self.source and next((use for use in uses if use.charm is self.source.charm), self.source)
        if source and source.amounts[self.defense_type] and not is_surprised:
            modifiers = stats.list_roll_modifiers(self.defense_type, "physical")
            return sum_modifiers(source.get_bonus(self.defense_type), *modifiers)
        impairment = "taken unawares" if is_surprised else self.impairment
        return stats.compute_defense_pool(self.defense_type, self.weapon, impairment).add_modifiers(self.penalty)

    def build_roll_purpose(self, stats: CombatStats) -> RollPurpose:
        if not self.is_rolled:
            return RollPurpose("defence", is_action=False)
        is_dodge, is_action = self.defense_type == "dodge", self.cost in ("action", "full", "abort")
        ability = "Dodge" if is_dodge else stats.get_weapon_ability(self.weapon)
        weapon_name, is_unarmed = "" if is_dodge else self.weapon.name, self.weapon.natural and not is_dodge
        return RollPurpose("defence", "Dexterity", ability, weapon_name, is_action, is_unarmed)

    def format_hint(self, stats: CombatStats) -> str:
        dice_text = f"{max(0, self.compute_pool(stats).total)} dice" if self.is_rolled else ""
        cost_text = formatting.format_charm_cost(self.charm) if self.charm else _COST_LABELS.get(self.cost)
        return ", ".join(filter(None, [dice_text, cost_text]))

    def apply_turn_cost(self, turn: TurnState, allows_full_parry: bool) -> TurnState:
        if self.cost == "action":
            return replace(turn, used_actions=turn.used_actions + 1)
        if self.cost == "full":
            return replace(turn, defense_count=turn.defense_count + 1)
        if self.cost == "abort":
            full_defense: DefenseType | None = (
                "dodge" if self.defense_type == "dodge" else "parry" if allows_full_parry else None
            )
            return replace(turn.with_turn_spent(full_defense, "aborted"), defense_count=1)
        return turn


NO_DEFENSE = DefenseOption("none", "none")


class DefenseDeclaration(msgspec.Struct, frozen=True, cache_hash=True):
    options: tuple[DefenseOption, ...] = ()
    enhancement: RollEnhancement = NO_ENHANCEMENT
    """It applies to the first option's roll, and includes the Charms of both options."""
    modifier: Modifier = NO_MODIFIER
    uses_hardening: bool = False
    """Whether the Twilight anima power is used if the attack deals damage."""

    def compute_turn_state(self, combatant: Combatant, used_count: int) -> TurnState:
        turn = combatant.turn
        for option in self.options[:used_count]:
            turn = option.apply_turn_cost(turn, combatant.settings.power_combat)
        return turn

    def list_charm_uses(self, used_count: int) -> tuple[CharmUse, ...]:
        unused_charms = [option.charm for option in self.options[used_count:]]
        uses = self.enhancement.charm_uses
        return tuple([use for use in uses if use.charm not in unused_charms and use.charm.effects != {"reaction"}])

    def simulate_payment(self, combatant: Combatant, used_count: int) -> Combatant:
        """Return `combatant` as `pay_defense` would leave it, for the odds."""
        combatant = combatant.with_state(replace(combatant.state, turn=self.compute_turn_state(combatant, used_count)))
        return essence.simulate_payment(combatant, self.list_charm_uses(used_count), self.enhancement.mote_source)


@lru_cache(RULE_CACHE_SIZE)
def build_defense_roll(
    stats: CombatStats, character: Character, declaration: DefenseDeclaration, index: int
) -> RollRequest[PoolResult]:
    option = declaration.options[index]
    total = option.compute_pool(stats, declaration.enhancement.charm_uses).add_modifiers(declaration.modifier)
    term, total = roll_enhancements.build_enhanced_pool(
        stats, total, option.build_roll_purpose(stats), NO_ENHANCEMENT if index else declaration.enhancement
    )
    return RollRequest(character, option.defense_type, term, total)


def _list_base_options(stats: CombatStats, turn: TurnState, incoming: IncomingAttack) -> Iterator[DefenseOption]:
    """Yield the dodge and the parry, without their costs."""
    yield DefenseOption("dodge", "dodge", is_surprised=incoming.is_unseen)
    weapon = stats.weapon
    if weapon.range or (weapon.charge and turn.has_charged):
        weapon = stats.profile.weapons[FIST.name]
    is_bare_handed = weapon.natural and incoming.is_armed and "parry weapons" not in stats.charms
    yield DefenseOption(
        "stunt parry" if incoming.is_ranged else "parry",
        "parry",
        weapon=weapon,
        impairment=BARE_HANDS if is_bare_handed else "",
        needs_stunt=incoming.is_ranged,
        is_surprised=incoming.is_unseen,
    )


def _grant_option(option: DefenseOption, use: CharmUse) -> DefenseOption:
    """Return the dodge or parry `option` as `use` grants it."""
    needs_stunt = option.needs_stunt and "parry missiles" not in use.amounts
    return replace(
        option,
        name=option.name if needs_stunt else option.defense_type,
        source=use,
        needs_stunt=needs_stunt,
        is_surprised=option.is_surprised and "ignore ambush" not in use.amounts,
    )


@lru_cache(RULE_CACHE_SIZE)
def _list_defense_charms(profile: Profile) -> Sequence[KnownCharm]:
    charms = profile.charms.values()
    return [charm for charm in charms if charm.effects & DEFENSE_EFFECTS and charm.duration == "instant"]


@lru_cache(RULE_CACHE_SIZE)
def list_defense_options(combatant: Combatant, incoming: IncomingAttack) -> tuple[DefenseOption, ...]:
    """Return the available defences. The first is the best that costs neither the turn nor motes."""
    if combatant.status != "up" or CLINCHED in combatant.effect_labels:
        return (NO_DEFENSE,)
    charms = [
        charm for charm in _list_defense_charms(combatant.profile) if essence.can_afford(combatant, charm.get_use())
    ]
    return _build_defense_options(combatant.stats, combatant.turn, tuple(charms), incoming)


@lru_cache(RULE_CACHE_SIZE)
def _build_defense_options(
    stats: CombatStats, turn: TurnState, charms: Sequence[KnownCharm], incoming: IncomingAttack
) -> tuple[DefenseOption, ...]:
    free_options, costly_options = [], []
    for option in _list_base_options(stats, turn, incoming):
        defense_type: DefenseType = "dodge" if option.defense_type == "dodge" else "parry"
        if defense_type in incoming.denied_types:
            continue
        uses = stats.list_charm_uses(defense_type, [charm.get_use() for charm in charms])
        if defense_type == "parry":
            purpose = option.build_roll_purpose(stats)
            uses = [use for use in uses if purpose.matches_trait(use.charm)]
        granted = [_grant_option(option, use) for use in uses]
        if sustained := [each for each in granted if each.source in stats.active_uses]:
            free_options.append(max(sustained, key=lambda each: (not each.needs_stunt, each.compute_pool(stats).total)))
        elif "mundane" in incoming.denied_types:
            pass
        elif not stats.is_in_fight:
            free_options.append(option)
        elif turn.full_defense == defense_type:
            free_options.append(
                replace(option, cost="full", penalty=Modifier(f"full {defense_type}", -turn.defense_count, "public"))
            )
        elif turn.declared_actions and turn.remaining_actions and not turn.flurry:
            free_options.append(replace(option, cost="action", penalty=turn.compute_split_penalty()))
        elif not turn.declared_actions:
            costly_options.append(replace(option, name=f"abort to {option.name}", cost="abort"))
        costly_options += [
            replace(each, name=use.charm.name + ", with a stunt" * each.needs_stunt, cost="charm", charm=use.charm)
            for use, each in zip(uses, granted, strict=True)
            if use not in stats.active_uses
        ]
    costly_options += [
        DefenseOption(charm.name, "perfect", "charm", charm=charm) for charm in charms if "perfect" in charm.effects
    ]
    perfect = [DefenseOption(use.charm.name, "perfect") for use in stats.list_charm_uses("perfect")]
    dice = {option.name: 0 if option.needs_stunt else option.compute_pool(stats).total for option in free_options}
    useful_options = sorted(
        [option for option in free_options if dice[option.name] > 0], key=lambda option: -dice[option.name]
    )
    other_options = [option for option in free_options if option not in useful_options]
    return (*perfect, *useful_options, NO_DEFENSE, *other_options, *costly_options)


def get_default_option(options: Sequence[DefenseOption], stats: CombatStats) -> DefenseOption:
    """Return the first option. An NPC with no free defence pays motes for a dodge or parry instead."""
    if options[0] is not NO_DEFENSE or stats.is_hero:
        return options[0]
    charm_options = [option for option in options if option.charm and not option.needs_stunt]
    return max([NO_DEFENSE, *charm_options], key=lambda option: option.compute_pool(stats).total)


def declare_defense(
    context: GameContext, character: Character, incoming: IncomingAttack, default: DefenseDeclaration | None
) -> DefenseDeclaration:
    combatant = get_combatant(context.campaign, character)
    stats, caste, can_act = combatant.stats, combatant.profile.caste, combatant.status == "up"
    options = list_defense_options(combatant, incoming)
    default_option = next(iter(default.options), NO_DEFENSE) if default else get_default_option(options, stats)
    can_harden = (
        can_act and caste and caste.power == "harden" and not essence.get_mote_error(combatant, "", caste.motes)
    )
    title, format_hint = (
        f"{character.name} defends against {incoming.name}",
        partial(DefenseOption.format_hint, stats=stats),
    )
    with context.prompter.open_form(DEFENSE_FORM, title, character, is_routine=True) as form:
        form.option_rules["defence"] = "A dodge or parry needs an action that is still unspent, and a Charm its motes."
        primary = form.select_named("defence", "Defence", options, format_hint, default_option.name)
        selected = [primary]
        if primary.is_rolled:
            state = replace(combatant.state, turn=primary.apply_turn_cost(combatant.turn, stats.settings.power_combat))
            secondary_options = [
                option
                for option in list_defense_options(combatant.with_state(state), incoming)
                if option.is_rolled and option.defense_type != primary.defense_type and not option.needs_stunt
            ]
            if secondary_options:
                selected.append(form.select_named("also", "And", [NO_DEFENSE, *secondary_options], format_hint))
        uses = enhancement_form.ask_units(form, [option.charm.get_use() for option in selected if option.charm])
        enhancement, purpose = NO_ENHANCEMENT, primary.build_roll_purpose(stats)
        if can_act:
            default_uses = default.enhancement.charm_uses if default and not uses else ()
            enhancement = enhancement_form.ask_charms(form, combatant, purpose, uses, default_uses)
            enhancement = enhancement_form.ask_enhancement(
                form, combatant, purpose, enhancement, int(primary.needs_stunt)
            )
        uses_hardening = bool(can_harden) and form.read_flag("anima", "Anima if hurt")
        modifier = form.read_modifier("guard") if primary.is_rolled else NO_MODIFIER
    used_options = tuple([option for option in selected if option is not NO_DEFENSE])
    return DefenseDeclaration(used_options, enhancement, modifier, uses_hardening)


def validate_defense(context: GameContext, character: Character, declaration: DefenseDeclaration) -> DefenseDeclaration:
    """Refuse `declaration` if it cannot be paid for. A standing order is reduced instead, so the attack proceeds."""
    combatant, enhancement = get_combatant(context.campaign, character), declaration.enhancement
    if character.standing_orders.get(DEFENSE_FORM) == "auto" and roll_enhancements.get_enhancement_error(
        combatant, character, enhancement
    ):
        with context.log.restrict_audience(() if character.is_concealed else None):
            context.log.add_message(character, " cannot pay for all of the standing orders.")
        uses = tuple([use for use in enhancement.charm_uses if use.charm.effects & DEFENSE_EFFECTS])
        enhancement = RollEnhancement(uses, stunt_dice=enhancement.stunt_dice, specialties=enhancement.specialties)
        declaration = replace(declaration, enhancement=enhancement, uses_hardening=False)
    roll_enhancements.require_affordable(context, character, enhancement)
    if declaration.uses_hardening and (caste := combatant.profile.caste):
        motes = caste.motes + sum([use.motes for use in enhancement.charm_uses])
        error_message = essence.get_mote_error(combatant, "With the anima, this", motes, enhancement.mote_source)
        context.require_rule(not error_message, error_message, code="cannot_pay")
    return declaration


def pay_defense(context: GameContext, character: Character, declaration: DefenseDeclaration, used_count: int) -> None:
    """Pay for the first `used_count` options of `declaration`, and for its enhancement."""
    for option in declaration.options[:used_count]:
        if option.cost == "abort":
            context.log.add_message(character, f" gives up the turn to {option.defense_type}.", origin="public")
    if used_count:
        turn = declaration.compute_turn_state(get_combatant(context.campaign, character), used_count)
        action_economy.set_turn(context, character, turn)
    if declaration.enhancement != NO_ENHANCEMENT:
        enhancement = replace(declaration.enhancement, charm_uses=declaration.list_charm_uses(used_count))
        roll_enhancements.pay_enhancement(context, character, enhancement)
