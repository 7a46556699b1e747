"""Activated feats: which ones apply, their form fields, and their costs."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Literal

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.games.anomaly.combatant import Combatant, CombatStats, GameContext, GameState, get_combatant
from tableside.rules.games.anomaly.profile import Profile
from tableside.rules.games.anomaly.roll_modifiers import is_feat_applicable
from tableside.rules.games.anomaly.schema import Ability, Feat, Weapon
lazy from tableside.rules.powers import usage
lazy from tableside.rules.powers.model import PowerDefinition
lazy from tableside.rules.powers.power_rules import get_power_rules
lazy from tableside.rules.powers.power_run import PowerRun


def list_activated_feats(profile: Profile, weapon: Weapon | None = None) -> list[Feat]:
    """Return the feats that are not passive, except those that exclude `weapon`."""
    return [feat for feat, _ in profile.feats if not (feat.is_passive or (weapon and feat.not_with in weapon.tags))]


@lru_cache(RULE_CACHE_SIZE)
def list_impact_feats(
    profile: Profile, weapon: Weapon, trigger: Literal["hit", "defence"], is_ranged: bool
) -> tuple[Feat, ...]:
    triggers = (f"any {trigger}",) if is_ranged else (f"any {trigger}", f"melee {trigger}")
    return tuple(feat for feat in list_activated_feats(profile, weapon) if feat.impact in triggers)


def list_roll_feats(stats: CombatStats, roll_kinds: tuple[str, ...], weapon: Weapon | None = None) -> list[Feat]:
    """Return the activated feats that modify one roll of `roll_kinds`."""
    roll_kinds = (*roll_kinds, "in fight") if stats.is_in_fight else roll_kinds
    return [
        feat
        for feat in list_activated_feats(stats.profile, weapon)
        if feat.is_roll_feat and is_feat_applicable(feat, roll_kinds)
    ]


def list_default_feats(character: Character, available_feats: Sequence[Feat]) -> list[Feat]:
    """An NPC uses every Impact feat by default; a hero's resources are spent only on request."""
    return [feat for feat in available_feats if feat.impact and not character.is_hero]


def compile_power(campaign: GameState, row: Ability) -> PowerDefinition:
    return get_power_rules(campaign.game).compile_row(campaign.rulebook, row)


def compute_feat_cost(campaign: GameState, character: Character, feat: Feat) -> Mapping[str, int]:
    return usage.compute_costs(campaign, character, compile_power(campaign, feat), 1) if feat.steps else feat.cost


def format_hint(campaign: GameState, row: Ability) -> str:
    """Return the description of a row with steps, else its cost and the GM's note."""
    if row.steps:
        return campaign.game.power_rules.describe_row(campaign.rulebook, row)
    return "; ".join(filter(None, [row.cost_text, row.note if row.origin == "table" else ""]))


def build_feat_option(campaign: GameState, combatant: Combatant, feat: Feat) -> Option:
    remaining_uses_text = f"{combatant.count_remaining_uses(feat)} left" if feat.is_expendable else ""
    hint = format_hint(campaign, feat).removesuffix(".")
    return Option(feat.name, feat.name, ", ".join(filter(None, [hint, remaining_uses_text])))


def ask_feats(
    form: Form, combatant: Combatant, feats: Sequence[Feat], default_feats: Sequence[Feat] = (), key: str = "feats"
) -> tuple[Feat, ...]:
    if not feats:
        return ()
    options = (build_feat_option(form.campaign, combatant, feat) for feat in feats)
    selected_names = form.select_options(key, "Feats", options, [feat.name for feat in default_feats])
    return tuple(feat for feat in feats if feat.name in selected_names)


def ask_gamble(
    form: Form, profile: Profile, weapon: Weapon, key: str, payoff_label: str, default: tuple[Feat | None, int]
) -> tuple[Feat | None, int]:
    """Return a gamble feat and its stake. `payoff_label` names the value that is traded against the roll."""
    gambles: dict[Option, tuple[Feat | None, int]] = {Option("", "none", short_name="no"): (None, 0)}
    for feat in list_activated_feats(profile, weapon):
        for stake in range(1, profile.ranks.get(feat.limit, 0) + 1) if feat.gamble else ():
            name, payoff_bonus = f"{feat.name} {stake}", stake if feat.gamble == "payoff" else -stake
            hint = f"roll {-payoff_bonus:+}, {payoff_label} {payoff_bonus:+}"
            hint += f"; {format_hint(form.campaign, feat)}" if feat.steps else ""
            gambles[Option(name, name, hint, f"{name[0].lower()}{stake}")] = feat, stake
    if len(gambles) == 1:
        return None, 0
    default_id = f"{default[0].name} {default[1]}" if default[0] else None
    return gambles[form.select_item(key, "Gamble", gambles, lambda option: option, default_id)]


def expend_feat(context: GameContext, character: Character, feat: Feat) -> None:
    if feat.is_expendable:
        combatant = get_combatant(context.campaign, character)
        use_count = combatant.count_remaining_uses(feat)
        context.require_rule(use_count, f"{feat.name} is expended.", "A breather restores it.", code="feat_expended")
        context.campaign.set_state(character, combatant.state.expend_feat(feat.name))


def pay_for_feat(context: GameContext, character: Character, feat: Feat) -> PowerRun:
    """Pay for one unit of `feat`, and return the run for its steps."""
    expend_feat(context, character, feat)
    declaration = usage.PowerDeclaration(character, compile_power(context.campaign, feat), ())
    return usage.pay_for_power(context, declaration, feat)


def activate_feat(context: GameContext, character: Character, feat: Feat, target: Character) -> None:
    run = pay_for_feat(context, character, feat)
    run.run_steps(run.definition.steps, [target])
