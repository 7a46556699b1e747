"""The attacker's choices, and the form that asks for them."""

from collections.abc import Sequence

import msgspec

from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.attack.attack_options import AttackOption
from tableside.rules.games.anima.combatant import SURPRISED, get_combatant
from tableside.rules.games.anima.schema import Aim
from tableside.rules.modifiers import Modifier

HIGH_GROUND, CHARGING = "High ground", "Charging"
AREA = "Area covers half"
"""Doubles the damage to a creature with Damage Resistance."""
TARGET_SITUATIONS = {"Flanked": "flank", "Enemy behind": "behind", SURPRISED: "surprise"}
"""The conditions that modify the target's defence, with their short names."""

_SITUATIONS = TARGET_SITUATIONS | {HIGH_GROUND: "high", CHARGING: "charge"}


class AttackDeclaration(msgspec.Struct, frozen=True):
    attacker: Character
    targets: Sequence[Character]
    option: AttackOption
    declared_attack_count: int = 1
    fatigue: int = 0
    aim: Aim | None = None
    situations: tuple[str, ...] = ()
    modifiers: tuple[Modifier, ...] = ()
    is_counterattack: bool = False
    has_other_targets: bool = False
    """Whether this is one attack of a command that named several targets."""
    damage_modifiers: tuple[Modifier, ...] = ()
    range_difficulty: int = 0
    """The total that a projection must beat to reach its target."""
    is_prepaid: bool = False
    """Whether the attack spends nothing, because a power pays for it."""


def read_attack_fields(
    form: Form, attacker: Character, targets: Sequence[Character], option: AttackOption
) -> AttackDeclaration:
    """Read the fields that follow `targets` and `option` in the attack and power forms."""
    combatant = get_combatant(form.campaign, attacker)
    aims, conditions = combatant.rulebook.aims, combatant.rulebook.conditions
    default_count = 1 if option.power else len(targets) - bool(combatant.held_equipment.second)
    count = action_economy.ask_attack_count(form, combatant, default_count=default_count) if option.owned_weapon else 1
    fatigue = action_economy.ask_fatigue(form, combatant) if option.ability == "Attack" else 0
    aim_options = [Option(name, name, str(row.penalty)) for name, row in aims.items()]
    aim = aims.get(form.select_option("aim", "Aim", ["anywhere", *aim_options]))
    situation_options = [
        Option(name, name, short_name=alias) for name, alias in _SITUATIONS.items() if name in conditions
    ]
    if any(form.campaign.get_profile(target).has_damage_resistance for target in targets):
        situation_options.append(Option(AREA, AREA, "double damage", "area"))
    situations = tuple(form.select_options("situation", "Situation", situation_options))
    modifier = form.read_modifier()
    form.select_dice_source(attacker)
    return AttackDeclaration(attacker, targets, option, count, fatigue, aim, situations, (modifier,))
