"""RandomAnime's part of the shared power model."""

from collections.abc import Callable, Collection

from tableside.rules.combat.reach import Reach
from tableside.rules.content.rulebook import StepRow
from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.games.randomanime import action_economy, gimmick_definition, operations, recovery
from tableside.rules.games.randomanime.action_totals import get_gimmick_skill
from tableside.rules.games.randomanime.attack.sequence import resolve_free_attack
from tableside.rules.games.randomanime.combatant import Combatant, GameContext, GameState, get_combatant
from tableside.rules.games.randomanime.dice_terms import Check
from tableside.rules.games.randomanime.profile import Profile
from tableside.rules.games.randomanime.schema import Gimmick, Rules
from tableside.rules.games.randomanime.state import State
from tableside.rules.modifiers import Modifier
from tableside.rules.powers.model import Operation, PowerDefinition
from tableside.rules.powers.power_rules import PowerRules, SaveRoll, log_extra_actions
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.powers.step_parser import StepVocabulary
from tableside.rules.serialization import replace
from tableside.rules.tactical_map.areas import Area

_DERIVED_TRAITS: dict[str, Callable[[Combatant], int]] = {
    "Level": lambda combatant: int(combatant.profile.sheet.choices.get("level") or 0),
    "MR": lambda combatant: combatant.profile.sheet["mr"],
    "RF": lambda combatant: combatant.stats.compute_resistance().total,
    "Armor Grade": lambda combatant: combatant.stats.compute_armor_grade().total,
    "Max HP": lambda combatant: combatant.max_hp,
    "Max MP": lambda combatant: combatant.max_mp,
    operations.RESULT: lambda _: 0,
}
_DEFAULT_RADIUS = 3


class RandomAnimePowerRules(PowerRules[Rules, State, Profile]):
    def list_trait_names(self, rulebook: Rules) -> Collection[str]:
        return (*rulebook.attributes, *rulebook.skills, *_DERIVED_TRAITS)

    def parse_operation(self, text: str, vocabulary: StepVocabulary) -> Operation | None:
        return operations.parse_operation(text, vocabulary)

    def get_default_range(self, campaign: GameState, user: Character, definition: PowerDefinition) -> float:
        gimmick = campaign.rulebook.gimmicks.get(definition.name)
        if gimmick and gimmick.attack in ("weapon", "touch"):
            return self.game.map_rules.get_reach(campaign, user) if gimmick.attack == "weapon" else 1
        return campaign.rulebook.settings.spell_range

    def get_reach(self, campaign: GameState, user: Character, definition: PowerDefinition) -> Reach:
        """A gimmick with `targets = 0` attacks an area, or aids the allies around its user."""
        reach, gimmick = super().get_reach(campaign, user, definition), campaign.rulebook.gimmicks.get(definition.name)
        if gimmick is None or gimmick.targets or reach.area:
            return reach
        if gimmick.attack == "spell":
            return reach._replace(area=Area("radius", gimmick.radius or _DEFAULT_RADIUS), affects_user=True)
        if gimmick.attack:
            return reach._replace(area=Area("around", gimmick.radius or reach.distance))
        return reach._replace(distance=gimmick.radius or reach.distance, selects_all=True)

    def get_run_reach(self, run: PowerRun) -> Reach | None:
        """Hiding needs no sight of the watchers. An Instant or a response goes as far as its attack."""
        gimmick = run.campaign.rulebook.gimmicks.get(run.definition.name)
        return None if gimmick and (gimmick.hides or gimmick.action in "IR") else super().get_run_reach(run)

    def expand_short_form(self, rulebook: Rules, row: StepRow) -> PowerDefinition:
        if isinstance(row, Gimmick):
            return gimmick_definition.expand_gimmick(rulebook, row)
        return super().expand_short_form(rulebook, row)

    def finalize_definition(self, row: StepRow, definition: PowerDefinition) -> PowerDefinition:
        # A check is the user's, and is rolled once for all targets.
        steps = [
            replace(step, recipient="self") if isinstance(step.operation, operations.SkillCheck) else step
            for step in definition.steps
        ]
        definition = replace(definition, steps=tuple(steps))
        return gimmick_definition.adapt_steps(row, definition) if isinstance(row, Gimmick) else definition

    def get_trait(self, campaign: GameState, character: Character, name: str) -> int:
        combatant = get_combatant(campaign, character)
        if name in _DERIVED_TRAITS and name not in combatant.profile.traits:
            return _DERIVED_TRAITS[name](combatant)
        return combatant.stats.get_trait_modifier(name).amount

    def get_armor(self, campaign: GameState, character: Character, damage_kind: str) -> int:
        """Resistance Factor reduces all damage to HP, and Armor Grade all but energy damage."""
        if damage_kind not in ("hp", "physical", "energy"):
            return 0
        soak = get_combatant(campaign, character).stats.list_soak_modifiers(includes_armor=damage_kind != "energy")
        return -sum(modifier.amount for modifier in soak)

    def get_remaining_health(self, campaign: GameState, character: Character) -> int:
        combatant = get_combatant(campaign, character)
        return combatant.health.hp + combatant.temporary_health

    def get_available(self, campaign: GameState, character: Character, key: str) -> int:
        return get_combatant(campaign, character).mp if key == "mp" else super().get_available(campaign, character, key)

    def pay_costs(self, context: GameContext, character: Character, costs: dict[str, int], purpose: str) -> None:
        """Every character has every meter, so the costly search for a missing one is skipped."""
        if any(costs.values()):
            context.pay_cost(character, costs, purpose)
        else:
            super().pay_costs(context, character, costs, purpose)

    def spend_action(self, context: GameContext, character: Character) -> None:
        action_economy.spend_action(context, character, "S")

    def change_resource(self, context: GameContext, character: Character, key: str, change: int) -> None:
        if key == "mp":
            recovery.change_mp(context, character, change)
        elif change < 0:
            self.game.apply_damage(context, character, -change, key)
        else:
            self.game.apply_healing(context, character, change, key)

    def grant_actions(self, context: GameContext, character: Character, count: int) -> None:
        action_economy.add_extra_actions(context, character, count)
        log_extra_actions(context, character, count, "house")

    def run_weapon_attack(self, context: GameContext, attacker: Character, target: Character) -> bool:
        return resolve_free_attack(context, attacker, target)

    def build_save(self, run: PowerRun, target: Character, trait: str, difficulty: int | None) -> SaveRoll:
        """A check of `trait`. The default `difficulty` is a base Defense Total plus the source's class skill."""
        rulebook, stats = run.context.rulebook, get_combatant(run.campaign, target).stats
        if difficulty is None:
            gimmick = rulebook.gimmicks.get(run.definition.name)
            skill = get_gimmick_skill(rulebook, gimmick) if gimmick else "Resolve"
            difficulty = rulebook.settings.defense_base + self.get_trait(run.campaign, run.source or run.user, skill)
        is_derived = trait in _DERIVED_TRAITS
        base = (
            Modifier(trait, self.get_trait(run.campaign, target, trait))
            if is_derived
            else stats.get_trait_modifier(trait)
        )
        total = stats.compute_action_total(base)
        check = Check(total.total, difficulty)
        request = RollRequest(target, f"{trait} save", check, total, str(difficulty), run.source, "with Result")
        return SaveRoll(request, lambda final_total: check.compute_result(final_total) is not None)
