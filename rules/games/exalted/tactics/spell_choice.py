"""Choosing a spell, for the forecast and `auto`."""

from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import AnyTactics
from tableside.rules.games.exalted import sorcery
from tableside.rules.games.exalted.combatant import GameState, get_combatant
from tableside.rules.games.exalted.sorcery import Casting
from tableside.rules.games.exalted.spell_definition import Strike
from tableside.rules.games.exalted.tactics.estimates import DAMAGE_DIE_MEAN, POOL_DIE_MEAN
from tableside.rules.powers.amounts import Amount
from tableside.rules.powers.tactics import choose_power, choose_targets


def _estimate_strike(campaign: GameState, casting: Casting, strike: Strike) -> float:
    """Return the mean levels of `strike` on all targets, if none defends."""
    stats = get_combatant(campaign, casting.caster).stats

    def compute_mean(amount: Amount) -> float:
        chances = amount.build_expression(stats.__getitem__).compute_chances()
        return sum([value * chance for value, chance in chances.items()])

    raw_damage = POOL_DIE_MEAN * stats.compute_pool(strike.attribute, strike.ability).total
    raw_damage += compute_mean(strike.amount) + compute_mean(strike.free_successes)
    soaks = [get_combatant(campaign, each).stats.compute_soak(strike.damage_type).total for each in casting.targets]
    return DAMAGE_DIE_MEAN * sum([max(1, raw_damage - soak) for soak in soaks])


def choose_casting(campaign: GameState, tactics: AnyTactics, caster: Character, weapon_damage: float) -> Casting | None:
    """Return a spell that is worth its turns, or None to attack with a weapon whose mean is `weapon_damage`.

    Breaking an enemy's spell comes first, then the strike with the most damage, then any other spell.
    """
    rulebook, enemies = campaign.rulebook, tactics.list_enemies(campaign, caster)
    spells = campaign.get_profile(caster).spells.values()
    for spell in spells:
        if spell.break_motes and not sorcery.get_cost_error(campaign, Casting(caster, spell, (), breaks_spell=True)):
            sorcerers = [
                enemy
                for enemy in enemies
                if (shaped := sorcery.find_shaped_spell(campaign, enemy))
                and sorcery.can_counter(rulebook, spell, shaped)
            ]
            definition = sorcery.build_break_definition(campaign, caster, spell)
            if sorcerers and (targets := choose_targets(campaign, caster, definition, sorcerers)):
                return Casting(caster, spell, targets, breaks_spell=True)
    best, best_gain, fallback = None, 0.0, None
    for spell in spells:
        if not spell.steps or spell.break_motes or sorcery.get_cost_error(campaign, Casting(caster, spell, ())):
            continue
        definition = sorcery.compile_spell(campaign, spell)
        forgone_damage = weapon_damage * (sorcery.count_shaping_turns(rulebook, spell) + 1)
        if strike := definition.find_operation(Strike):
            casting = Casting(
                caster, spell, choose_targets(campaign, caster, definition, enemies), is_aimed_at_release=True
            )
            if (gain := _estimate_strike(campaign, casting, strike) - forgone_damage) > best_gain:
                best, best_gain = casting, gain
        elif not fallback and (choice := choose_power(campaign, tactics, caster, [definition], forgone_damage)):
            fallback = Casting(caster, spell, choice.targets, choice.units)
    return best or fallback
