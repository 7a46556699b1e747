"""The attacker's declaration, and the form that produces it."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from tableside.rules.combat.targeting import select_opponents
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.games.anomaly import feats
from tableside.rules.games.anomaly.attack.choices import AttackChoices
from tableside.rules.games.anomaly.combatant import CombatStats, GameContext, get_combatant
from tableside.rules.games.anomaly.map_rules import get_weapon_range
from tableside.rules.games.anomaly.schema import Feat, Weapon
from tableside.rules.games.anomaly.trait_checks import ask_penalties
lazy from tableside.rules.combat.reach import Reach, apply_reach

type Exposure = Literal["aware", "unaware", "open", "half"]

_EXPOSURE_OPTIONS: dict[Exposure, Option] = {
    "aware": Option("aware", "as they stand", short_name="aware"),
    "unaware": Option("unaware", "unaware"),
    "open": Option("open", "in the open"),
    "half": Option("half", "in half cover"),
}


class AttackDeclaration(msgspec.Struct, frozen=True):
    choices: AttackChoices
    targets: Sequence[Character]
    exposure: Exposure = "aware"
    attacks_per_target: int = 1
    distance: int = 0
    """In metres."""
    required_feat: Feat | None = None
    """The feat named in the `use` command that started the attack."""


def requires_draw(stats: CombatStats, weapon: Weapon) -> bool:
    return weapon not in (stats.weapon, stats.fists)


def list_attack_feats(stats: CombatStats, weapon: Weapon) -> list[Feat]:
    return [
        *feats.list_impact_feats(stats.profile, weapon, "hit", bool(weapon.range)),
        *(feat for feat in feats.list_activated_feats(stats.profile, weapon) if feat.charges and not weapon.range),
        *feats.list_roll_feats(stats, ("roll", "attack", "Shoot" if weapon.range else "Fight", "damage"), weapon),
    ]


def declare_attack(
    context: GameContext, form: Form, attacker: Character, required_feat: Feat | None = None
) -> AttackDeclaration:
    """Complete and submit `form`, with `required_feat` selected by default."""
    combatant, targets = get_combatant(context.campaign, attacker), select_opponents(form, attacker)
    stats = combatant.stats
    weapons = {each.name: each for each in (stats.weapon, *stats.profile.weapons.values(), stats.fists)}
    weapon = form.select_named(
        "with", "With", weapons.values(), lambda each: "draw first" if requires_draw(stats, each) else ""
    )
    max_attacks, attack_count = combatant.count_remaining_attacks(requires_draw(stats, weapon)), 1
    if len(targets) == 1 and max_attacks > 1:
        free_count = 0 if combatant.state.attacks_made else 1
        attack_count = form.select_count(
            "attacks", "Attacks", max_attacks, 1, lambda count: f"burns {count - free_count} Stamina"
        )
    gamble, stake = feats.ask_gamble(form, stats.profile, weapon, "gamble", "Damage", (required_feat, 1))
    available_feats = list_attack_feats(stats, weapon)
    default_feats = feats.list_default_feats(attacker, available_feats)
    default_feats += [feat for feat in available_feats if feat is required_feat]
    selected_feats = feats.ask_feats(form, combatant, available_feats, default_feats)
    distance = None
    if context.campaign.battle_map:
        is_charging = any(feat.charges for feat in selected_feats)
        free_distance = context.game.map_rules.get_speed(context.campaign, attacker).paid if is_charging else 0
        targets = apply_reach(form, attacker, targets, Reach(weapon.name, get_weapon_range(weapon)), free_distance)
    elif weapon.range:
        distance = form.read_optional_number("range", "Range (m)", 0)
    exposures: Sequence[Exposure] = [*_EXPOSURE_OPTIONS] if weapon.range else ["aware", "unaware"]
    exposure = form.select_item("caught", "Target is", exposures, _EXPOSURE_OPTIONS.__getitem__)
    penalties = ask_penalties(form, context.rulebook)
    choices = AttackChoices(attacker, weapon, gamble, stake, selected_feats, form.read_modifier(), penalties)
    form.select_dice_source(attacker)
    form.submit()
    return AttackDeclaration(choices, targets, exposure, attack_count, distance or 0, required_feat)
