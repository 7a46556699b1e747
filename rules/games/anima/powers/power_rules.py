"""What the shared power model needs from Anima."""

from collections.abc import Collection, Iterable
from typing import Any

from tableside.rules.content.rulebook import StepRow
from tableside.rules.engine.entities import Character, Effect, Expiration
from tableside.rules.engine.form import NO_MODIFIER
from tableside.rules.engine.prompts import Option, RollRequest
from tableside.rules.games.anima import action_economy, criticals, damage, power_rows
from tableside.rules.games.anima.attack.attack_options import build_weapon_option
from tableside.rules.games.anima.attack.declaration import AttackDeclaration
from tableside.rules.games.anima.attack.sequence import resolve_prepaid_attack
from tableside.rules.games.anima.casting import tiers
from tableside.rules.games.anima.casting.maintenance import CAST_SECONDS
from tableside.rules.games.anima.combatant import (
    GameContext,
    GameState,
    build_resistance_roll,
    get_combatant,
    get_stats,
)
from tableside.rules.games.anima.dice_terms.characteristic_rolls import CharacteristicCheck
from tableside.rules.games.anima.dice_terms.open_rolls import UnrolledAbility
from tableside.rules.games.anima.ki import accumulation
from tableside.rules.games.anima.powers import activation, definitions, ki_abilities, operations
from tableside.rules.games.anima.powers.operations import PowerAttack
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import (
    CHARACTERISTIC_BY_NAME,
    CHARACTERISTICS,
    DAMAGE_TYPES,
    GENERIC_KI,
    RESISTANCES,
    SHEET_VALUE_NAMES,
    Power,
    Rules,
)
from tableside.rules.games.anima.state import State
from tableside.rules.modifiers import Modifier
from tableside.rules.powers.model import Operation, PowerDefinition, Save
from tableside.rules.powers.power_rules import PowerRules, SaveRoll
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.powers.step_parser import StepVocabulary
from tableside.rules.powers.usage import PowerDeclaration
from tableside.rules.serialization import replace
from tableside.rules.text import format_list

DEFAULT_SAVE_DIFFICULTY = 80
LIFE_POINTS_PER_ARMOR_TYPE = 10
"""A house default for damage without an attack roll, which has no margin for the damage table."""


class AnimaPowerRules(PowerRules[Rules, State, Profile]):
    reports_resisted_effects = True

    def list_trait_names(self, rulebook: Rules) -> Collection[str]:
        return (*SHEET_VALUE_NAMES, *CHARACTERISTIC_BY_NAME, "Level", "Movement", *rulebook.secondaries)

    def list_stat_options(self, rulebook: Rules) -> Iterable[Option]:
        """The sheet's values are omitted, because only a passive power's `modifiers` change them."""
        return self.game.stats

    def parse_operation(self, text: str, vocabulary: StepVocabulary) -> Operation | None:
        return operations.parse_operation(text, vocabulary) or ki_abilities.parse_operation(text, vocabulary)

    def build_definition(self, rulebook: Rules, row: StepRow) -> PowerDefinition:
        """A power with grades or results compiles at its weakest."""
        if not isinstance(row, Power):
            return super().build_definition(rulebook, row)
        definition = super().build_definition(rulebook, tiers.build_base_row(row))
        if row.results and definition.targeting and definition.targeting.max_count:
            max_count = max(definition.targeting.max_count, *(result.targets for result in row.results))
            definition = replace(definition, targeting=replace(definition.targeting, max_count=max_count))
        return replace(definition, passive_clauses=(*definition.passive_clauses, *power_rows.list_tier_clauses(row)))

    def expand_short_form(self, rulebook: Rules, row: StepRow) -> PowerDefinition:
        base, stat_labels = super().expand_short_form(rulebook, row), {stat.id: stat.label for stat in self.game.stats}
        return definitions.expand_fields(row, base, stat_labels) if isinstance(row, Power) else base

    def finalize_definition(self, row: StepRow, definition: PowerDefinition) -> PowerDefinition:
        return definitions.apply_defaults(row, definition) if isinstance(row, Power) else definition

    def describe_row(self, rulebook: Rules, row: StepRow) -> str:
        """The modifiers of a martial art or a race are read by the sheet, and compile to no step."""
        description = super().describe_row(rulebook, row)
        if not (isinstance(row, Power) and row.is_passive and row.modifiers):
            return description
        labels = {stat.id: stat.label for stat in self.game.stats}
        terms = [f"{amount:+} to {labels.get(key, key.replace('_', ' '))}" for key, amount in row.modifiers.items()]
        return f"Always gives {format_list(terms, 'and')}. {description}".rstrip()

    def get_default_range(self, campaign: GameState, user: Character, definition: PowerDefinition) -> float:
        """A projection goes as far as its roll carries it."""
        if (attack := definition.find_operation(PowerAttack)) and attack.damage_type is None:
            return self.game.map_rules.get_reach(campaign, user)
        return super().get_default_range(campaign, user, definition)

    def get_trait(self, campaign: GameState, character: Character, name: str) -> int:
        return campaign.get_profile(character).get_trait(name)

    def get_armor(self, campaign: GameState, character: Character, damage_kind: str) -> int:
        """Damage of the untyped kind "lp" counts as Impact."""
        for damage_type in DAMAGE_TYPES:
            if damage_type == ("Impact" if damage_kind == "lp" else damage_kind):
                return LIFE_POINTS_PER_ARMOR_TYPE * get_stats(campaign, character).compute_armor_type(damage_type).total
        return 0

    def get_remaining_health(self, campaign: GameState, character: Character) -> int:
        """A character falls below 0 Life Points, not at 0."""
        combatant = get_combatant(campaign, character)
        return combatant.life_points + 1 + combatant.temporary_health

    def compute_drop_chance(self, campaign: GameState, character: Character, earlier_damage: int, damage: int) -> float:
        """Each wound can cause its own critical."""
        combatant = get_combatant(campaign, character)
        earlier_loss, total_loss = (
            max(0, each - combatant.temporary_health) for each in (earlier_damage, earlier_damage + damage)
        )
        return criticals.compute_drop_probability(
            combatant, None, total_loss - earlier_loss, combatant.life_points - earlier_loss
        )

    def get_available(self, campaign: GameState, character: Character, key: str) -> int:
        return get_combatant(campaign, character).get_available_points(key)

    def pay_costs(self, context: GameContext, character: Character, costs: dict[str, int], purpose: str) -> None:
        costs = accumulation.merge_unified_ki(context.campaign.get_profile(character), costs)
        if GENERIC_KI in costs:
            costs = accumulation.require_generic_ki(context, character, costs, purpose)
        if not action_economy.try_pay_from_pools(context, character, costs, purpose):
            super().pay_costs(context, character, costs, purpose)

    def is_upkeep_due(self, campaign: GameState, effect: Effect) -> bool:
        """An innate power costs nothing, and upkeep begins in the turn after the casting."""
        return any(effect.upkeep.values()) and effect.variables.get(CAST_SECONDS) != campaign.clock.seconds

    def raise_shield(self, context: GameContext, character: Character, row: Power) -> None:
        declaration = PowerDeclaration(character, self.compile_row(context.rulebook, row), (character,))
        activation.resolve_power(context, declaration)

    def spend_action(self, context: GameContext, character: Character) -> None:
        action_economy.spend_action(context, character)

    def apply_damage(self, run: PowerRun, target: Character, amount: int, kind: str) -> None:
        if run.context.roller.reports_outcomes and kind in damage.WOUND_KINDS:
            # A preview needs the probability that a critical drops the target, not one path through its rolls.
            before = get_combatant(run.campaign, target)
            loss = damage.apply_plain_damage(run.context, target, amount)
            run.add_drop_chance(target, criticals.compute_drop_probability(before, None, loss, before.life_points))
        elif not damage.lacks_pool(run.campaign.get_profile(target), kind):
            super().apply_damage(run, target, amount, kind)

    def apply_healing(self, run: PowerRun, target: Character, amount: int, kind: str) -> None:
        profile = run.campaign.get_profile(target)
        if not damage.lacks_pool(profile, kind):
            amount = profile.scale_amount("healing", amount) if kind == "lp" else amount
            super().apply_healing(run, target, amount, kind)

    def change_resource(self, context: GameContext, character: Character, key: str, change: int) -> None:
        if key == GENERIC_KI:
            ki_abilities.change_generic_ki(context, character, change)
        elif key != "lp":
            super().change_resource(context, character, key, change)
        elif change < 0:
            damage.lose_life_points(context, character, -change)
        else:
            damage.heal_character(context, character, change)

    def get_default_expiration(self, run: PowerRun, target: Character, condition: str) -> Expiration:
        """A designed technique that is not maintained lasts for the turn."""
        row = run.context.rulebook.powers.get(run.definition.name)
        if (
            row
            and row.kind == "technique"
            and row.level
            and run.campaign.fight.round
            and not run.definition.is_maintained
        ):
            return action_economy.get_turn_expiration(run.campaign)
        return super().get_default_expiration(run, target, condition)

    def grant_actions(self, context: GameContext, character: Character, count: int) -> None:
        action_economy.grant_extras(context, character, action_count=count)

    def run_weapon_attack(self, context: GameContext, attacker: Character, target: Character) -> bool:
        option = build_weapon_option(get_combatant(context.campaign, attacker).held_equipment.main)
        return resolve_prepaid_attack(context, AttackDeclaration(attacker, (target,), option)) is not None

    def build_save(self, run: PowerRun, target: Character, trait: str, difficulty: int | None) -> SaveRoll:
        """For a characteristic, `difficulty` is subtracted from the score."""
        stats = get_stats(run.campaign, target)
        modifier = run.details if isinstance(run.details, Modifier) else NO_MODIFIER
        opponent = run.source if run.source and run.source.id != target.id else None
        if name := CHARACTERISTIC_BY_NAME.get(trait):
            total = stats.compute_characteristic(name, modifier, Modifier("difficulty", -(difficulty or 0)))
            check = CharacteristicCheck(total.total)
            request: RollRequest[Any] = RollRequest(target, CHARACTERISTICS[name], check, total, opponent=opponent)
            return SaveRoll(request, lambda value: check.compute_margin(value) >= 0)
        difficulty = DEFAULT_SAVE_DIFFICULTY if difficulty is None else difficulty
        if trait in RESISTANCES:
            row = run.context.rulebook.powers.get(run.definition.name)
            names = (row.path if trait == "MR" else "", row.type) if row else ()
            affinities = map(stats.profile.get_affinity, names)
            request, resistance = build_resistance_roll(run.campaign, target, trait, difficulty, modifier, *affinities)
            return SaveRoll(replace(request, opponent=opponent), resistance.is_success)
        if not stats.can_roll(trait):
            return SaveRoll(RollRequest(target, f"{trait}, untrained", UnrolledAbility()), lambda _: False)
        total = stats.compute_ability(trait).add_modifiers(modifier)
        term = stats.build_check(trait, total, difficulty)
        return SaveRoll(RollRequest(target, trait, term, total, str(difficulty), opponent), term.is_success)

    def roll_save(self, run: PowerRun, target: Character, save: Save, affects_odds: bool) -> bool:
        is_passed = super().roll_save(run, target, save, affects_odds)
        if is_passed and not (run.effect_id or save.halves):
            run.context.log.add_message(target, f" resists {run.definition.name}.")
        return is_passed
