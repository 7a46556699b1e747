"""Skills and artifacts: their availability, descriptions and costs, and the four cooldown slots."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import Option
from tableside.rules.games.late_legends import action_economy, stat_keys
from tableside.rules.games.late_legends.combatant import Combatant, CombatStats, get_combatant
from tableside.rules.games.late_legends.profile import Grip
from tableside.rules.games.late_legends.schema import RARITIES, RESOURCES, Artifact, Power, Rules, Skill
from tableside.rules.games.late_legends.state import GameContext
from tableside.rules.modifiers import Modifier, ModifierTotal
from tableside.rules.powers import operations
from tableside.rules.sheet.model import DerivedStat
from tableside.rules.text import format_count
lazy from tableside.rules.games.late_legends import step_grammar
lazy from tableside.rules.games.late_legends.compiled_power import CompiledPower, compile_power
lazy from tableside.rules.powers.amounts import DAMAGE, UNITS
lazy from tableside.rules.powers.model import Operation, PowerDefinition, Step

SLOT_COOLDOWNS = (1, 2, 3, 1)
"""Each slot's cooldown after use. The Ultimate's never decreases during a battle."""
ULTIMATE_SLOT_INDEX = RARITIES.index("Ultimate")
SLOTS_BY_RARITY = {rarity: range(index, max(index + 1, ULTIMATE_SLOT_INDEX)) for index, rarity in enumerate(RARITIES)}
"""The indexes of the slots that can pay for a skill of each rarity."""


def list_eligible_grips(combatant: Combatant, power: Power) -> Sequence[Grip]:
    profile = combatant.profile
    return profile.list_class_grips(combatant.rulebook, power.klass) if isinstance(power, Skill) else profile.grips


def find_ready_slot(combatant: Combatant, skill: Skill) -> int | None:
    for index in SLOTS_BY_RARITY[skill.rarity]:
        if not combatant.state.cooldowns[index]:
            return index
    return None


def describe_slot(combatant: Combatant, slot_index: int, prefix: str = "in") -> str:
    if not (cooldown := combatant.state.cooldowns[slot_index]):
        return "ready"
    return "spent" if slot_index == ULTIMATE_SLOT_INDEX else f"{prefix} {format_count(cooldown, 'turn')}"


def count_remaining_uses(combatant: Combatant, artifact: Artifact) -> int:
    return max(0, artifact.uses - combatant.state.artifact_uses.get(artifact.name, 0))


def list_cooldown_stats(combatant: Combatant) -> Iterator[DerivedStat]:
    """Show a pip for each ready slot, else its remaining turns."""
    if combatant.profile.skills:
        *cooldowns, ultimate_cooldown = combatant.state.cooldowns
        slot_labels = [f"{name} {cooldown or '●'}" for name, cooldown in zip(RARITIES, cooldowns, strict=False)]
        yield DerivedStat("Slots", f"{' '.join(slot_labels)} Ult {'○' if ultimate_cooldown else '●'}")


def list_artifact_use_stats(combatant: Combatant) -> Iterator[DerivedStat]:
    uses = {
        row.name: f"{count_remaining_uses(combatant, row)}/{row.uses}"
        for row in combatant.profile.artifacts
        if row.steps
    }
    # Several names fit on one card line only if they are shortened to their first words.
    short_uses = {name.split(" ")[0]: text for name, text in uses.items()}
    if len(short_uses) == len(uses) > 1:
        uses = short_uses
    if uses:
        yield DerivedStat("Uses", " ".join(f"{name} {text}" for name, text in uses.items()))


def get_unavailable_reason(combatant: Combatant, power: CompiledPower) -> str:
    """Return a short reason why `power` cannot be used now, or "" if it can."""
    row = power.row
    if power.error:
        return "has an invalid step"
    if isinstance(row, Skill) and not list_eligible_grips(combatant, row):
        return f"needs a {combatant.rulebook.classes[row.klass].weapon} weapon"
    if isinstance(row, Artifact) and not count_remaining_uses(combatant, row):
        return "no uses left"
    if not combatant.is_in_fight:
        return ""
    if isinstance(row, Skill) and find_ready_slot(combatant, row) is None:
        return "no slot ready"
    for key, available in combatant.state.resources.items():
        if power.fixed_cost.get(key, 0) > available:
            return f"no {RESOURCES[key]} left"
    return ""


def _join_alternatives(*alternatives: Sequence[str]) -> str:
    return " or ".join("; ".join(steps) for steps in alternatives if steps)


def describe_power(rulebook: Rules, row: Power) -> str:
    """Return the full description that the builder shows."""
    parts = [stat_keys.format_modifiers(row.modifiers)]
    if row.steps:
        power = compile_power(rulebook, row)
        side, max_count = power.targeting.side, power.targeting.max_count
        count = "all" if power.targeting.selects_all else max_count or "any number of"
        target_text = "self" if side == "self" else f"{count} {side[:-1]}{'y' if max_count == 1 else 'ies'}"
        if side != "self" and (row.range or not power.has_attack):
            target_text += f" within {row.range or rulebook.settings.skill_range} m"
        uses = f", {format_count(row.uses, 'use')}" if isinstance(row, Artifact) else ""
        cost = action_economy.format_cost(power.fixed_cost)
        clauses = [step.format_description() for step in power.definition.steps]
        parts.append(f"{cost}{uses}, on {target_text}: {_join_alternatives(clauses, row.or_steps)}")
    return ". ".join(filter(None, [*parts, *list_map_clauses(row), row.note]))


def list_map_clauses(row: Power) -> Iterator[str]:
    if row.charges:
        yield "First moves up to half of Movement"
    if row.from_summons:
        yield "Its range can start at a summon"
    if row.aura:
        moment = "an enemy moves within 1 m" if row.aura_trigger == "move" else "the caster's turn ends, within 1 m"
        yield f"Aura, when {moment}: {'; '.join(row.aura)}"


def get_charge_distance(combatant: Combatant, row: Power) -> int:
    """Return the metres that a use of `row` lets `combatant` move first."""
    return combatant.stats.compute_stat("movement").total // 2 if row.charges else 0


def get_trait(combatant: Combatant, name: str) -> int:
    """Return the value of `name` in a formula."""
    if name in step_grammar.LEVEL_TRAITS:
        return combatant.profile.level
    if stat := step_grammar.BATTLE_STAT_BY_TRAIT.get(name):
        return combatant.stats.compute_stat(stat).total
    return combatant.profile.get_score(step_grammar.CORE_STAT_BY_TRAIT.get(name) or f"ability:{name}")


def get_amount_label(operation: Operation) -> str:
    """Return the keyword of a step whose amount is itemized in the log and evaluated in hints, else ""."""
    if isinstance(operation, operations.DealDamage):
        return "true damage" if operation.kind == "true" else ""
    if isinstance(operation, operations.RestoreHealth):
        return "" if operation.kind else "heal"
    return "shield" if isinstance(operation, operations.GrantTemporaryHealth) else ""


@lru_cache(RULE_CACHE_SIZE)
def itemize_amount(stats: CombatStats, definition: PowerDefinition, operation: Operation, value: int) -> ModifierTotal:
    """Split `value`, the evaluated amount of `operation`, into the level's part, the power's and the bonus stat's."""
    amount, bonus_stat, level_part = operation.amount, step_grammar.get_bonus_stat(operation), 0
    if amount and not amount.has_dice:
        level_part = amount.compute_value(lambda name: stats.profile.level if name in step_grammar.LEVEL_TRAITS else 0)
        level_part -= amount.compute_value(lambda _: 0)
    bonus = stats.compute_stat(bonus_stat, merge_sheet_parts=True) if bonus_stat else ModifierTotal()
    return ModifierTotal().add_modifiers(
        Modifier("level", level_part, definition.origin),
        Modifier(definition.name, value - level_part - bonus.total, definition.origin),
        *bonus.parts,
    )


def _describe_step(combatant: Combatant, step: Step) -> str:
    """Return "heals 15" for "heal L + 10". Only a plain, fixed amount is evaluated."""
    text, amount = step.format_description(), step.operation.amount
    if amount and get_amount_label(step.operation) and not (amount.has_dice or {UNITS, DAMAGE} & {*amount.names}):
        return text.replace(amount.text, str(amount.compute_value(lambda name: get_trait(combatant, name))), 1)
    return text


def format_hint(combatant: Combatant, power: CompiledPower) -> str:
    row, cost = power.row, power.fixed_cost
    cost_text = "" if cost == {"actions": 1} else f"{action_economy.format_cost(cost)}: "
    steps_text = _join_alternatives([_describe_step(combatant, step) for step in power.definition.steps], row.or_steps)
    return get_unavailable_reason(combatant, power) or " · ".join(filter(None, [cost_text + steps_text, row.note]))


def build_option(combatant: Combatant, power: CompiledPower) -> Option:
    return Option(power.name, power.name, format_hint(combatant, power))


def pay_power_cost(
    context: GameContext, character: Character, power: CompiledPower, cost: Mapping[str, int], slot_index: int | None
) -> None:
    campaign, name, row = context.campaign, power.name, power.row
    combatant = get_combatant(campaign, character)
    action_economy.pay_cost(context, character, cost, name)
    state = campaign.get_state(character)
    if isinstance(row, Artifact):
        rule = f"{name} has no uses left until the battle is over."
        context.require_rule(count_remaining_uses(combatant, row), rule, code="no_uses_left")
        campaign.set_state(character, state.with_artifact_uses(name, state.artifact_uses.get(name, 0) + 1))
    elif not list_eligible_grips(combatant, row):
        context.require_rule(False, f"{name} {get_unavailable_reason(combatant, power)} in hand.", code="wrong_weapon")
    if slot_index is not None:
        rule = f"{character.name}'s {RARITIES[slot_index]} slot is {describe_slot(combatant, slot_index, 'ready in')}."
        context.require_rule(not state.cooldowns[slot_index], rule, code="slot_on_cooldown")
        campaign.set_state(character, state.with_cooldown(slot_index, SLOT_COOLDOWNS[slot_index]))
