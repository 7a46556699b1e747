"""The declaration of a skill or an artifact, and its form."""

from collections.abc import Sequence

import msgspec

from tableside.rules.combat.reach import Reach, apply_reach
from tableside.rules.combat.targeting import list_side_targets, select_opponents
from tableside.rules.engine.battlefield import Battlefield
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.games.late_legends import powers, summons, trait_checks
from tableside.rules.games.late_legends.attack.resolution import AttackParameters
from tableside.rules.games.late_legends.combatant import Combatant, describe_grip, get_combatant
from tableside.rules.games.late_legends.compiled_power import CompiledPower, compile_power, list_usable_powers
from tableside.rules.games.late_legends.operations import LogNote, Summon
from tableside.rules.games.late_legends.profile import Grip
from tableside.rules.games.late_legends.schema import RARITIES, Skill
from tableside.rules.games.late_legends.state import GameContext, GameState
from tableside.rules.modifiers import Modifier
from tableside.rules.powers import usage
from tableside.rules.powers.power_rules import get_power_rules
from tableside.rules.serialization import replace
from tableside.rules.tactical_map.model import Tile


class SkillDeclaration(msgspec.Struct, frozen=True):
    character: Character
    power: CompiledPower
    targets: Sequence[Character]
    grip: Grip
    slot_index: int | None = None
    """None for an artifact, and outside a battle."""
    power_modifiers: tuple[Modifier, ...] = ()
    """Added to the power stat of each attack."""
    roll_modifiers: tuple[Modifier, ...] = ()
    """Added to the critical rolls or, if the power makes no attack, to the saves against it."""
    advantage: int = 0
    is_reaction: bool = False
    units: int = 1
    origin: Character | None = None
    """The summon that the range is measured from."""
    summon_tile: Tile | None = None

    def build_attack_parameters(self) -> AttackParameters:
        """Return the parameters before the attack step's own additions, and without `power_modifiers`."""
        character, power, grip = self.character, self.power, self.grip
        return AttackParameters(
            character,
            character,
            power.name,
            grip.damage_type,
            power.row.range or grip.range,
            grip.power_modifiers,
            critical_modifiers=self.roll_modifiers,
            advantage=self.advantage,
        )

    def build_reach(self, campaign: GameState) -> Reach:
        """A power without a limit on its targets selects all who are within its range."""
        power = self.power
        if self.origin:
            return replace(self, origin=None).build_reach(campaign)._replace(origin=self.origin)
        if cached := power.reaches.get(self.grip.range):
            return cached
        reach = get_power_rules(campaign.game).get_reach(campaign, self.character, power.definition)
        default_range = self.grip.range if power.has_attack else campaign.rulebook.settings.skill_range
        reach = power.reaches[self.grip.range] = reach._replace(
            distance=reach.distance if power.definition.range else power.row.range or default_range,
            selects_all=power.targeting.max_count is None,
            affects_user=reach.affects_user and not power.has_attack,
        )
        return reach


def build_default_declaration(
    campaign: GameState, character: Character, power: CompiledPower, targets: Sequence[Character]
) -> SkillDeclaration:
    """Declare `power` with the strongest eligible grip and the lowest ready slot."""
    combatant, row = get_combatant(campaign, character), power.row
    grips = powers.list_eligible_grips(combatant, row) or combatant.profile.grips
    slot_index = powers.find_ready_slot(combatant, row) if isinstance(row, Skill) and campaign.fight.round else None
    return SkillDeclaration(character, power, targets, grips[0], slot_index)


def ask_grip(form: Form, combatant: Combatant, grips: Sequence[Grip]) -> Grip:
    if len(grips) == 1:
        return grips[0]
    return form.select_named("weapon", "Weapon", grips, lambda grip: describe_grip(combatant.stats, grip))


def ask_extra_power(form: Form) -> Modifier:
    return form.read_modifier("extra", "Extra power")


def ask_roll_adjustments(form: Form, roll_label: str) -> tuple[int, Modifier]:
    """Return the advantage and the modifier. `roll_label` distinguishes a critical roll from a target's save."""
    advantage = trait_checks.ask_advantage(form, f"{roll_label} advantage")
    return advantage, form.read_modifier(label=f"{roll_label} modifier")


def _require_valid_steps(power: CompiledPower) -> None:
    if power.error:
        raise RuleError(str(power.error), "Correct it with “rule set”.", code="invalid_step")


def declare_skill(context: GameContext, character: Character) -> SkillDeclaration:
    combatant = get_combatant(context.campaign, character)
    usable_powers = list_usable_powers(combatant.rulebook, combatant.profile)
    if not usable_powers:
        raise RuleError(
            f"{character.name} has no skill or artifact to use.", "For another's, add by=NAME.", code="no_powers"
        )
    default = next((each.name for each in usable_powers if not powers.get_unavailable_reason(combatant, each)), None)
    with context.prompter.open_form("use", f"{character.name} uses a skill") as form:
        power = form.select_named(
            "power", "Skill", usable_powers, lambda each: powers.format_hint(combatant, each), default, required=True
        )
        return ask_power_details(context, form, character, power, _ask_targets(context, form, character, power))


def _get_visible_lost_health(context: GameContext, character: Character) -> int:
    return context.campaign.get_state(character).lost_health if context.seat.knows_numbers(character) else 0


def _ask_targets(context: GameContext, form: Form, character: Character, power: CompiledPower) -> list[Character]:
    _require_valid_steps(power)
    targeting = power.targeting
    if targeting.side == "self":
        return [form.select_character(candidates=[character])]
    if targeting.side == "enemy" and not targeting.selects_all:
        return select_opponents(form, character, 1 if targeting.max_count == 1 else None)
    candidates, defaults = list_side_targets(form, character, targeting.side == "ally")
    if targeting.side == "ally":
        defaults = [other for other in defaults if not context.campaign.get_state(other).summoner_id]
    if not targeting.selects_all:
        # Prefer the marked characters, then those who have lost the most health.
        focused = [other for other in defaults if other.id in context.command.focus_ids and other.id != character.id]
        defaults.sort(key=lambda other: (-_get_visible_lost_health(context, other), other.id != character.id))
        defaults = (focused or defaults)[: targeting.max_count]
    if targeting.max_count == 1:
        return [form.select_character(candidates=candidates, default=next(iter(defaults), character), required=False)]
    return form.select_characters(candidates=candidates, default=defaults, required=False)


def _ask_slot(form: Form, combatant: Combatant, skill: Skill, default_index: int | None) -> int:
    def build_option(index: int) -> Option:
        return Option(RARITIES[index], RARITIES[index], powers.describe_slot(combatant, index))

    default = None if default_index is None else RARITIES[default_index]
    return form.select_item("slot", "Cooldown slot", powers.SLOTS_BY_RARITY[skill.rarity], build_option, default)


def _aim_on_map(form: Form, declaration: SkillDeclaration) -> SkillDeclaration:
    campaign, character, row = form.campaign, declaration.character, declaration.power.row
    if row.from_summons and (origins := summons.list_summons(campaign, character)):
        battlefield = Battlefield(campaign, form.prompter.permissions.seat)
        origins = battlefield.sort_by_distance(declaration.targets[0], [*origins, character], 1)
        origin = form.select_item("from", "From", origins, lambda each: Option(each.id, each.name))
        declaration = replace(declaration, origin=None if origin is character else origin)
    charge_distance = 0 if declaration.origin else powers.get_charge_distance(get_combatant(campaign, character), row)
    targets = apply_reach(form, character, declaration.targets, declaration.build_reach(campaign), charge_distance)
    return replace(declaration, targets=targets)


def ask_power_details(
    context: GameContext, form: Form, character: Character, power: CompiledPower, targets: Sequence[Character]
) -> SkillDeclaration:
    """Add the fields that follow the choice of `power` and `targets`."""
    combatant = get_combatant(context.campaign, character)
    if power.row.or_steps:
        steps_by_label = {"; ".join(steps): steps for steps in (power.row.steps, power.row.or_steps)}
        options = [Option(label, label, short_name=label.split()[-1]) for label in steps_by_label]
        steps = steps_by_label[form.select_option("way", "Way", options)]
        power = compile_power(context.rulebook, replace(power.row, steps=steps, or_steps=()))
        _require_valid_steps(power)
    declaration = build_default_declaration(context.campaign, character, power, targets)
    declaration = replace(declaration, units=usage.ask_units(form, character, power.definition))
    if power.has_attack and (grips := powers.list_eligible_grips(combatant, power.row)):
        declaration = replace(declaration, grip=ask_grip(form, combatant, grips))
    if isinstance(power.row, Skill) and context.campaign.fight.round:
        declaration = replace(declaration, slot_index=_ask_slot(form, combatant, power.row, declaration.slot_index))
    if power.targeting.side != "self":
        default_range = declaration.grip.range if power.has_attack else combatant.settings.skill_range
        form.title += f" · {power.row.range or default_range} m"
        if context.campaign.battle_map:
            declaration = _aim_on_map(form, declaration)
    if Summon in power.operation_types and not power.targeting.area:
        declaration = replace(declaration, summon_tile=summons.ask_summon_tile(form, character))
    targets = declaration.targets
    if power.has_attack:
        if any(target.id == character.id for target in targets):
            raise RuleError(
                f"{character.name} cannot be the target of their own attack.", "Choose another.", code="self_target"
            )
        declaration = replace(declaration, power_modifiers=(ask_extra_power(form),))
    if power.has_attack or power.has_save:
        advantage, modifier = ask_roll_adjustments(form, "Crit" if power.has_attack else "Save")
        declaration = replace(declaration, advantage=advantage, roll_modifiers=(modifier,))
        if power.has_attack or context.seat.is_gm:
            form.select_dice_source(character if power.has_attack else targets[0])
    step_notes = [step.operation.text for step in power.definition.steps if isinstance(step.operation, LogNote)]
    usage.show_notes(form, replace(power.definition, notes=(*power.definition.notes, *step_notes)))
    usage.offer_dice_source(form, character, power.definition)
    return declaration
