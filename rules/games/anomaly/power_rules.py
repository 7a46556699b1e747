"""Anomaly's part of the shared power model."""

from collections.abc import Collection

from tableside.rules.content.rulebook import ConditionRow, StepRow
from tableside.rules.engine.entities import Character
from tableside.rules.games.anomaly import damage, recovery, roll_modifiers, trait_checks
from tableside.rules.games.anomaly.action_economy import spend_actions
from tableside.rules.games.anomaly.attack.sequence import run_free_attack
from tableside.rules.games.anomaly.combatant import GameContext, GameState, get_combatant
from tableside.rules.games.anomaly.operations import (
    NEXT_TURN_SUFFIX,
    InflictCondition,
    iter_passive_clauses,
    list_short_form_steps,
)
from tableside.rules.games.anomaly.profile import Profile, get_level
from tableside.rules.games.anomaly.roll_modifiers import ModifiedRoll, RollExtras
from tableside.rules.games.anomaly.schema import COMBAT_ROLLS, POOLS, Ability, Feat, Rules
from tableside.rules.games.anomaly.state import State
from tableside.rules.modifiers import Modifier
from tableside.rules.powers.model import Operation, PowerDefinition, Save
from tableside.rules.powers.power_rules import PowerRules, SaveRoll, log_extra_actions
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.powers.step_parser import StepVocabulary
from tableside.rules.serialization import replace
from tableside.rules.text import normalize_name

LEVEL, DEFAULT_SAVE_TRAIT = "Level", "Willpower"
_HARMFUL_FLAGS = frozenset(["held", "helpless", "panicked", "no_backgrounds"])


def _expand_abbreviation(rulebook: Rules, name: str) -> str:
    return next((row.name for row in rulebook.attributes.values() if row.short == name), name)


def _build_save_roll(campaign: GameState, target: Character, trait: str) -> ModifiedRoll:
    stats = get_combatant(campaign, target).stats
    extras = RollExtras((Modifier(LEVEL, get_level(stats.profile.sheet)),) if trait == LEVEL else ())
    return roll_modifiers.build_check_roll(
        stats, _expand_abbreviation(campaign.rulebook, trait or DEFAULT_SAVE_TRAIT), extras
    )


class AnomalyPowerRules(PowerRules[Rules, State, Profile]):
    """The `details` of a run are its feat or spell."""

    has_default_save = True

    def list_trait_names(self, rulebook: Rules) -> Collection[str]:
        """In a formula, "damage" is the damage that fired a trigger, so the Damage roll is omitted."""
        options = trait_checks.list_trait_options(rulebook)
        names = [name for option in options for name in (option.id, option.short_name) if name not in ("", "Damage")]
        return [LEVEL, *names]

    def is_beneficial_condition(self, condition: ConditionRow) -> bool:
        """A condition that sets a flag such as `helpless` is harmful, although its modifier is positive."""
        return super().is_beneficial_condition(condition) and _HARMFUL_FLAGS.isdisjoint(condition.modifiers)

    def parse_operation(self, text: str, vocabulary: StepVocabulary) -> Operation | None:
        if ":" in text or not text.lower().endswith(NEXT_TURN_SUFFIX):
            return None
        name = text[: -len(NEXT_TURN_SUFFIX)]
        if (condition := vocabulary.conditions.get(normalize_name(name))) is None:
            return None
        return InflictCondition(label=condition[0], is_beneficial=condition[1])

    def expand_short_form(self, rulebook: Rules, row: StepRow) -> PowerDefinition:
        definition = super().expand_short_form(rulebook, row)
        if not isinstance(row, Ability):
            return definition
        # The note of a shipped row restates its fields, so it is logged only if nothing else describes the row.
        passive_clauses, steps = tuple(iter_passive_clauses(row)), list_short_form_steps(row)
        notes = definition.notes if row.origin == "table" or not (passive_clauses or steps) else ()
        return replace(definition, steps=steps, notes=notes, passive_clauses=passive_clauses)

    def get_trait(self, campaign: GameState, character: Character, name: str) -> int:
        """Return a rank, the level, or the bonus of a combat roll. A specialization has the rank of its skill."""
        profile, rulebook = campaign.get_profile(character), campaign.rulebook
        if name == LEVEL:
            return get_level(profile.sheet)
        if name in COMBAT_ROLLS:
            return roll_modifiers.build_check_roll(get_combatant(campaign, character).stats, name).bonus.total
        if skill_match := roll_modifiers.find_skill(rulebook, name):
            return profile.sheet["skill"] if profile.is_quick_npc else profile.ranks[skill_match.skill.name]
        return profile.ranks.get(_expand_abbreviation(rulebook, name), 0)

    def get_armor(self, campaign: GameState, character: Character, damage_kind: str) -> int:
        """Return the Toughness bonus. Nothing reduces the loss of a single pool."""
        return 0 if damage_kind in POOLS else max(0, self.get_trait(campaign, character, "Toughness"))

    def get_available(self, campaign: GameState, character: Character, key: str) -> int:
        return max(0, get_combatant(campaign, character).pool_values.get(key, 0))

    def spend_action(self, context: GameContext, character: Character) -> None:
        spend_actions(context, character)

    def pay_costs(self, context: GameContext, character: Character, costs: dict[str, int], purpose: str) -> None:
        if any(costs.values()):
            damage.burn_pools(context, character, costs, purpose)
        else:
            context.log.add_message(character, f" uses {purpose}.")

    def pay_for_use(self, run: PowerRun, costs: dict[str, int]) -> None:
        """A free spell is logged by its casting, and a free gamble by its roll."""
        if any(costs.values()) or not isinstance(row := run.details, Ability):
            super().pay_for_use(run, costs)
        elif isinstance(row, Feat) and not row.gamble:
            run.context.log.add_message(run.user, f" uses {row.name}.", origin=row.origin)

    def change_resource(self, context: GameContext, character: Character, key: str, change: int) -> None:
        if change < 0:
            damage.apply_damage(context, character, -change, key)
        else:
            recovery.apply_healing(context, character, change, key)

    def grant_actions(self, context: GameContext, character: Character, count: int) -> None:
        state = context.campaign.get_state(character)
        context.campaign.set_state(character, replace(state, extra_actions=state.extra_actions + count))
        log_extra_actions(context, character, count)

    def run_weapon_attack(self, context: GameContext, attacker: Character, target: Character) -> bool:
        return run_free_attack(context, attacker, target)

    def build_save(self, run: PowerRun, target: Character, trait: str, difficulty: int | None) -> SaveRoll:
        threshold = run.campaign.rulebook.settings.save_difficulty if difficulty is None else difficulty
        request = _build_save_roll(run.campaign, target, trait).build_request(target, threshold)
        source = run.source  # the difficulty may derive from its traits
        concealed_source = source if source and source.is_concealed and not run.campaign.is_secret(source) else None
        return SaveRoll(replace(request, opponent=concealed_source), lambda total: total > threshold)

    def roll_save(self, run: PowerRun, target: Character, save: Save, affects_odds: bool) -> bool:
        roll = _build_save_roll(run.campaign, target, save.trait)
        trait_checks.explain_extra_dice(run.context, target, roll)
        has_passed = super().roll_save(run, target, save, affects_odds)
        trait_checks.end_aim_or_focus(run.context, target, roll)
        return has_passed
