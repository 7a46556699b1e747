"""Supernatural shields: defending with one, and the points that it loses."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from tableside.rules.engine import effects
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import EFFECTS, Character, Effect
from tableside.rules.games.anima.attack.defense import (
    DefenseOption,
    IncomingAttack,
    ShieldState,
    list_defense_options,
    list_situations,
)
from tableside.rules.games.anima.casting import potential, tiers, zeon
from tableside.rules.games.anima.combatant import BLINDNESS, SURPRISED, Combatant, GameContext, GameState, get_combatant
from tableside.rules.games.anima.schema import SHIELD_ABILITY_BY_POWER_KIND, DamageType, Power
from tableside.rules.games.anima.state import SHIELD_BARRIER, SHIELD_POINTS
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace

DAMAGE_RESISTANCE_PENALTY = -80


class ShieldCaster(Protocol):
    """The part of Anima's power rules that a defence calls. Powers are a higher layer, since they attack."""

    def raise_shield(self, context: GameContext, character: Character, row: Power) -> None: ...


def compute_shield_total(combatant: Combatant, ability: str, attack: IncomingAttack) -> ModifierTotal:
    """Return the defence of a shield, which has no penalty for missiles or for repeated defences."""
    stats = combatant.stats
    if ability in ("Block", "Dodge"):
        total = stats.compute_defense(ability)
        total = ModifierTotal(tuple(part for part in total.parts if part != stats.repeated_defense_penalty))
    else:
        senses = [each for each in stats.list_modifiers("block") if each.reason in (*BLINDNESS, SURPRISED)]
        modifiers = [*stats.list_modifiers("projection"), *senses, *stats.all_action_modifiers]
        total = sum_modifiers(stats.get_rating(ability), *modifiers)
    if combatant.profile.has_damage_resistance:
        total = total.add_modifiers(Modifier("Damage Resistance", DAMAGE_RESISTANCE_PENALTY, "public"))
    return total.add_modifiers(*list_situations(stats, "Dodge" if ability == "Dodge" else "Block", attack))


def _build_option(combatant: Combatant, effect: Effect, attack: IncomingAttack) -> DefenseOption:
    """A Ki shield names no Projection, and rolls the better of Block and Dodge."""
    abilities = [name for name in SHIELD_ABILITY_BY_POWER_KIND.values() if name in effect.variables]
    shield = ShieldState(effect.id, effect.variables[SHIELD_POINTS], effect.variables.get(SHIELD_BARRIER, 0))
    options = [
        DefenseOption(effect.label, ability, compute_shield_total(combatant, ability, attack), shield)
        for ability in abilities or ("Block", "Dodge")
    ]
    return max(options, key=lambda option: option.total.total)


def list_raised_options(combatant: Combatant, attack: IncomingAttack) -> list[DefenseOption]:
    return [_build_option(combatant, each, attack) for each in combatant.effects if SHIELD_POINTS in each.variables]


def can_raise_shield(combatant: Combatant, row: Power) -> bool:
    if row.kind == "psychic":
        return potential.get_remaining_potential(combatant) >= potential.MIN_SHARE
    tier = tiers.build_base_tier(row)
    return zeon.can_pay_now(combatant, tier.zeon, row.path) and tier.intelligence <= combatant.profile["Spell INT"]


def iter_castable_options(combatant: Combatant, attack: IncomingAttack) -> Iterator[DefenseOption]:
    for row in combatant.profile.shield_powers:
        if row.name not in combatant.effect_labels and can_raise_shield(combatant, row):
            ability = SHIELD_ABILITY_BY_POWER_KIND[row.kind]
            yield DefenseOption(
                f"Raise {row.name}", ability, compute_shield_total(combatant, ability, attack), power=row
            )


def iter_cover_options(campaign: GameState, defender: Character, attack: IncomingAttack) -> Iterator[DefenseOption]:
    """Yield the magic and psychic shields of the allies of `defender`, except those that it would disclose."""
    shields = [each for each in campaign.get_entities(EFFECTS).values() if SHIELD_POINTS in each.variables]
    for effect in sorted(shields, key=lambda each: int(each.id)):
        ally = campaign.get_character(effect.target_id)
        is_secret = ally.is_hidden or campaign.is_secret(ally) or ally.is_concealed > defender.is_concealed
        if ally.id == defender.id or ally.side != defender.side or is_secret or not campaign.get_slot(ally):
            continue
        combatant = get_combatant(campaign, ally)
        option = _build_option(combatant, effect, attack._replace(situations=(), is_surprise=False))
        if combatant.status == "up" and not option.allows_counter:
            origin = campaign.rulebook.get_setting_origin("shield_cover", "public")
            total = option.total.add_modifiers(Modifier("covering", campaign.rulebook.settings.shield_cover, origin))
            yield replace(option, name=f"{ally.name}'s {effect.label}", total=total, bearer=ally)


def list_all_options(context: GameContext, defender: Character, attack: IncomingAttack) -> Sequence[DefenseOption]:
    """Return the defences that cost nothing, highest total first, then the shields to raise and those of allies."""
    campaign = context.campaign
    combatant = get_combatant(campaign, defender)
    options = list_defense_options(combatant.stats, attack)
    if combatant.profile.has_damage_resistance:
        options = [DefenseOption("No defence", "Dodge", ModifierTotal())]
    if combatant.effects and (raised := list_raised_options(combatant, attack)):
        options = sorted([*raised, *options], key=lambda option: -option.total.total)
    if combatant.profile.shield_powers:
        options = [*options, *iter_castable_options(combatant, attack)]
    return [*options, *iter_cover_options(campaign, defender, attack)] if campaign.has_active_effects else options


def compute_shield_loss(shield: ShieldState, damage: int, damage_type: DamageType) -> int:
    """Return what a stopped attack takes from `shield`, including any excess over its points."""
    return 0 if damage < shield.barrier and damage_type != "Energy" else damage


def damage_shield(context: GameContext, shield: ShieldState, loss: int) -> None:
    effect = context.campaign.get_entity(EFFECTS, shield.effect_id)
    if effect is None or not loss:
        return
    bearer, points = context.campaign.get_character(effect.target_id), max(0, shield.points - loss)
    context.campaign.put_entity(
        EFFECTS, effect.id, replace(effect, variables=effect.variables | {SHIELD_POINTS: points})
    )
    text = redact_text(bearer, f" stops {loss} damage: {points} points left", " holds") if points else " breaks"
    with context.log.restrict_audience(effects.get_audience(context.campaign, effect)):
        context.log.add_message(bearer, f"'s {effect.label}", text, ".", origin="public")
    if not points:
        effects.end_effect(context, effect, is_expired=True)
