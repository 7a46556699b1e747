"""Exalted's part of the shared power model."""

from collections.abc import Collection, Iterable, Sequence

from tableside.rules.combat.reach import Reach
from tableside.rules.content.rulebook import StepRow
from tableside.rules.engine import effects
from tableside.rules.engine.durations import DAY, HOUR, MINUTE, WEEK
from tableside.rules.engine.entities import Character, Expiration
from tableside.rules.games.exalted import (
    action_economy,
    charm_definition,
    charm_steps,
    damage,
    essence,
    operations,
    spell_definition,
)
from tableside.rules.games.exalted.attack.sequence import resolve_free_attack
from tableside.rules.games.exalted.charms import CharmUse
from tableside.rules.games.exalted.combatant import GameContext, GameState, get_combatant
from tableside.rules.games.exalted.profile import VIRTUES, Profile
from tableside.rules.games.exalted.schema import ATTRIBUTES, DAMAGE_TYPES, Charm, Rules, Spell
from tableside.rules.games.exalted.state import Shaping, State
from tableside.rules.powers.model import Operation, PowerDefinition, Step
from tableside.rules.powers.power_rules import PowerRules, SaveRoll, log_extra_actions
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.powers.step_parser import StepVocabulary
from tableside.rules.serialization import replace

_VARIABLE_NAMES = (operations.SUCCESSES, operations.NET, operations.RAW, *charm_steps.TARGET_TRAITS)
_SECONDS_BY_DURATION = {"minute": MINUTE, "hour": HOUR, "day": DAY, "week": WEEK}


class ExaltedPowerRules(PowerRules[Rules, State, Profile]):
    """A run's `details` are the `CharmUse` if `essence.pay_charms` has paid for it, or a paid spell's `Shaping`."""

    def list_trait_names(self, rulebook: Rules) -> Collection[str]:
        return ("Essence", "Willpower", *ATTRIBUTES, *rulebook.abilities, *VIRTUES, *_VARIABLE_NAMES)

    def list_resource_keys(self, rulebook: Rules) -> Iterable[str]:
        return ("motes", "willpower", "health")

    def parse_operation(self, text: str, vocabulary: StepVocabulary) -> Operation | None:
        return operations.parse_operation(text, vocabulary) or spell_definition.parse_operation(text, vocabulary)

    def expand_short_form(self, rulebook: Rules, row: StepRow) -> PowerDefinition:
        if isinstance(row, Charm):
            return charm_definition.expand_charm(row, self.get_vocabulary(rulebook))
        if isinstance(row, Spell):
            return spell_definition.expand_spell(rulebook, row)
        return super().expand_short_form(rulebook, row)

    def finalize_definition(self, row: StepRow, definition: PowerDefinition) -> PowerDefinition:
        if isinstance(row, Charm):
            definition = charm_definition.finalize_charm(row, definition)
        charm_definition.require_valid_steps(definition, isinstance(row, Charm))
        return definition

    def get_trait(self, campaign: GameState, character: Character, name: str) -> int:
        return campaign.get_profile(character).traits.get(name, 0)

    def get_armor(self, campaign: GameState, character: Character, damage_kind: str) -> int:
        stats = get_combatant(campaign, character).stats
        return stats.compute_soak(DAMAGE_TYPES[damage_kind]).total if damage_kind in DAMAGE_TYPES else 0

    def get_available(self, campaign: GameState, character: Character, key: str) -> int:
        if key == "motes":
            return get_combatant(campaign, character).remaining_motes
        return super().get_available(campaign, character, key)

    def spend_action(self, context: GameContext, character: Character) -> None:
        action_economy.spend_action(context, character, 1)

    def pay_costs(self, context: GameContext, character: Character, costs: dict[str, int], purpose: str) -> None:
        for key, amount in costs.items():
            available = self.get_available(context.campaign, character, key)
            rule = f"{purpose} costs {amount} {key} and {character.name} has {available}."
            context.require_rule(amount <= available, rule, code="insufficient_resource")
        essence.spend_motes(context, character, purpose, costs.get("motes", 0), "personal")
        essence.spend_willpower(context, character, costs.get("willpower", 0), "on it")
        if levels := costs.get("health"):
            damage.mark_levels(context, character, levels, "lethal", "pays")

    def pay_for_use(self, run: PowerRun, costs: dict[str, int]) -> None:
        if not isinstance(run.details, CharmUse | Shaping):
            super().pay_for_use(run, costs)

    def group_recipients(
        self, run: PowerRun, step: Step, recipients: Sequence[Character]
    ) -> Iterable[Sequence[Character]]:
        is_one_roll = isinstance(step.operation, spell_definition.Strike)
        return [recipients] if is_one_roll else super().group_recipients(run, step, recipients)

    def change_resource(self, context: GameContext, character: Character, key: str, change: int) -> None:
        if change > 0:
            self.game.apply_healing(context, character, change, "levels" if key == "health" else key)
        elif change and key == "motes":
            essence.drain_motes(context, character, -change)
        elif change and key == "health":
            damage.mark_levels(context, character, -change, "lethal", "loses")
        elif change:
            super().change_resource(context, character, key, change)

    def limit_resource(self, context: GameContext, character: Character, key: str, committed: int) -> None:
        """`essence.regain_motes` already keeps the motes of sustained Charms in the pools that paid them."""
        combatant = get_combatant(context.campaign, character)
        if key != "motes":
            super().limit_resource(context, character, key, committed)
        elif committed > sum([each.personal + each.peripheral for each in combatant.sustained_charms]):
            essence.drain_motes(context, character, committed - combatant.state.personal - combatant.state.peripheral)

    def grant_actions(self, context: GameContext, character: Character, count: int) -> None:
        turn = action_economy.get_turn(context, character)
        action_economy.set_turn(context, character, replace(turn, extra_actions=turn.extra_actions + count))
        log_extra_actions(context, character, count, "house")

    def get_run_reach(self, run: PowerRun) -> Reach | None:
        """A spell was aimed when its shaping began."""
        return None if run.definition.name in run.campaign.rulebook.spells else super().get_run_reach(run)

    def run_weapon_attack(self, context: GameContext, attacker: Character, target: Character) -> bool:
        return resolve_free_attack(context, attacker, target)

    def build_save(self, run: PowerRun, target: Character, trait: str, difficulty: int | None) -> SaveRoll:
        """A pool of `trait`, with its default Attribute if it is an Ability. The default `difficulty` is 1."""
        stats, ability = get_combatant(run.campaign, target).stats, run.context.rulebook.abilities.get(trait)
        total = stats.compute_pool(ability.attribute, trait) if ability else stats.compute_pool(trait)
        if trait == "Dodge":
            total = total.add_modifiers(*stats.list_mobility_modifiers())
        required_successes = max(1, difficulty or 1)
        request = stats.build_check(target, f"{trait} save", total, required_successes)
        return SaveRoll(request, lambda result: result.successes >= required_successes)

    def get_default_expiration(self, run: PowerRun, target: Character, condition: str) -> Expiration:
        campaign, use = run.campaign, run.details
        duration, count = (use.charm.duration, use.amounts.get("duration", 1)) if isinstance(use, CharmUse) else ("", 0)
        if duration == "turn":
            return Expiration("round", campaign.fight.round + max(0, count - 1))
        if duration == "next action":
            return effects.expire_on_next_turn(campaign, run.user, "start")
        if duration in _SECONDS_BY_DURATION:
            return effects.expire_after_seconds(campaign, count * _SECONDS_BY_DURATION[duration])
        if duration in ("task", "special", "indefinite"):
            return effects.UNTIL_REMOVED
        return super().get_default_expiration(run, target, condition)
