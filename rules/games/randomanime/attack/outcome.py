"""Applying an attack roll to one target."""

from tableside.rules.engine import effects
from tableside.rules.engine.entities import Character
from tableside.rules.games.randomanime import damage
from tableside.rules.games.randomanime.attack.declaration import AttackSpec
from tableside.rules.games.randomanime.attack.resolution import AttackParameters
from tableside.rules.games.randomanime.combatant import MOUNTED, GameContext, get_combatant
from tableside.rules.games.randomanime.health import Injury
from tableside.rules.modifiers import Modifier
lazy from tableside.rules.combat.forced_movement import push_character

_SHOVE_YARDS = 2


def apply_hit(
    context: GameContext,
    attacker: Character,
    target: Character,
    spec: AttackSpec,
    parameters: AttackParameters,
    result: int,
) -> None:
    injury = parameters.compute_injury(result, get_combatant(context.campaign, target).temporary_health)
    if parameters.damage:
        total, multiplier = (
            parameters.damage.add_modifiers(Modifier("Result", result, "text")),
            parameters.damage_multiplier,
        )
        multiplied = Modifier(f"multiplied by {multiplier}", total.total * (multiplier - 1), "house")
        total = total.add_modifiers(multiplied, *parameters.soak)
        origin = context.rulebook.get_setting_origin("minimum_net_damage", "house")
        shortfall = Modifier("to the minimum", max(0, parameters.min_damage - total.total), origin)
        context.explain_total("Damage", total.add_modifiers(shortfall), attacker, target)
    if injury != Injury():
        damage.apply_injury(context, target, injury, "takes the blow")
    if spec.maneuver == "shove":
        if not push_character(context, attacker, target, _SHOVE_YARDS):
            context.log.add_message(target, f" is shoved back {_SHOVE_YARDS} yards.", origin="house")
    elif spec.maneuver == "knockdown":
        knock_down(context, target)


def knock_down(context: GameContext, character: Character) -> None:
    effects.end_effect(context, context.campaign.find_effect(character, MOUNTED))
    effects.apply_effect(context, character, "Prone", effects.UNTIL_FIGHT_END)
