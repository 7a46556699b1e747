"""The defender's options, the form that selects one, and its cost."""

from functools import lru_cache

import msgspec

from tableside.rules.combat.attack_sequence import DEFENSE_FORM
from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.games.anomaly import feats
from tableside.rules.games.anomaly.attack.choices import DefenseChoices
from tableside.rules.games.anomaly.combatant import CombatStats, Cover, GameContext, get_combatant
from tableside.rules.games.anomaly.damage import burn_pools
from tableside.rules.games.anomaly.schema import Weapon
from tableside.rules.serialization import replace


class DefenseRequest(msgspec.Struct, frozen=True):
    attack_weapon: Weapon
    cover: Cover
    remaining_attacks: int
    """Includes this attack."""
    previous_defense: DefenseChoices | None
    """The defence against the previous attack of the same declaration. It supplies the defaults."""


@lru_cache(RULE_CACHE_SIZE)
def list_defenses(
    stats: CombatStats, defender: Character, attack_weapon: Weapon, cover: Cover
) -> tuple[DefenseChoices, ...]:
    """Return the legal defences, highest bonus first. Fists parry only fists."""
    dodge = DefenseChoices(defender, stats.weapon, name="Dodge", cover=cover)
    if attack_weapon.range or (stats.parry_weapon is stats.fists and attack_weapon is not stats.fists):
        return (dodge,)
    parry = DefenseChoices(defender, stats.parry_weapon, name="Parry")
    return tuple(sorted((parry, dodge), key=lambda defense: -defense.build_roll(stats, False).bonus.total))


def ask_defense(
    context: GameContext, defender: Character, request: DefenseRequest, tactics_choice: DefenseChoices | None
) -> DefenseChoices:
    attack_weapon, cover, remaining_attacks, previous = msgspec.structs.astuple(request)
    combatant, is_ranged = get_combatant(context.campaign, defender), bool(attack_weapon.range)
    stats = combatant.stats
    defenses = list_defenses(stats, defender, attack_weapon, cover)
    cost_hint = "; 1 Swiftness or a bad die" if combatant.has_used_free_defenses else ""
    can_burn = (
        combatant.state.defenses_made + remaining_attacks > stats.settings.free_defences
        and combatant.pool_values["swiftness"] > 0
    )
    preset = previous.copy_for_next_attack() if previous else tactics_choice
    title = f"{defender.name} defends against {attack_weapon.name}"
    with context.prompter.open_form(DEFENSE_FORM, title, defender, is_routine=True) as form:
        form.option_rules["defence"] = "A shot cannot be parried, and fists parry only fists."
        defense = form.select_named(
            "defence",
            "Defence",
            defenses,
            lambda each: each.build_roll(stats, is_ranged).summary + cost_hint,
            preset.name if preset else None,
        )
        default = preset or replace(defense, burns_swiftness=not defender.is_hero)
        burns_swiftness = can_burn and form.read_flag("burn", "Burn Swiftness", default.burns_swiftness)
        gamble, stake = feats.ask_gamble(
            form, stats.profile, defense.weapon, "their_gamble", "Toughness", (default.gamble, default.stake)
        )
        available_feats = [
            *feats.list_impact_feats(stats.profile, defense.weapon, "defence", is_ranged),
            *feats.list_roll_feats(stats, ("roll", "defence", defense.name, "toughness"), defense.weapon),
        ]
        default_feats = preset.feats if preset else feats.list_default_feats(defender, available_feats)
        selected_feats = feats.ask_feats(form, combatant, available_feats, default_feats, "their_feats")
        # The burn field needs no new answer after the first of several attacks.
        form.has_obvious_default = len(defenses) == 1 and len(form.fields) == (2 if previous and can_burn else 1)
        modifier = form.read_modifier("their_modifier", default=default.modifier.amount)
    return replace(
        defense, gamble=gamble, stake=stake, feats=selected_feats, modifier=modifier, burns_swiftness=burns_swiftness
    )


def pay_for_defense(context: GameContext, defense: DefenseChoices) -> DefenseChoices:
    """Return `defense`, with the penalty for an extra defence if no Swiftness was burned. Feats are paid separately."""
    defender, combatant = defense.character, get_combatant(context.campaign, defense.character)
    defense, cost = defense.compute_next_defense(combatant)
    context.campaign.set_state(defender, combatant.state.record_defense())
    burn_pools(context, defender, cost, "another defence")
    return defense
