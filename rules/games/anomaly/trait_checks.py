"""Checks from the sheet, contests, and the actions that roll a check: intimidation and first aid."""

from functools import partial
from typing import NamedTuple

from tableside.rules.combat.opposed_check import select_contest_sides
from tableside.rules.combat.targeting import select_opponents
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.game_interface import CheckFactory
from tableside.rules.engine.prompts import Option, RollRequest
from tableside.rules.errors import RuleError
from tableside.rules.games.anomaly import damage, roll_modifiers
from tableside.rules.games.anomaly.action_economy import ActionEffect
from tableside.rules.games.anomaly.combatant import AIMING, FOCUSED, GameContext, get_combatant
from tableside.rules.games.anomaly.dice_terms import EXTRA_DICE
from tableside.rules.games.anomaly.feats import ask_feats, list_roll_feats, pay_for_feat
from tableside.rules.games.anomaly.roll_modifiers import NO_EXTRAS, ModifiedRoll, RollExtras
from tableside.rules.games.anomaly.schema import COMBAT_ROLLS, Item, Rules
from tableside.rules.modifiers import Modifier, sum_modifiers
from tableside.rules.serialization import replace
lazy from tableside.rules.combat.reach import Reach, apply_reach
lazy from tableside.rules.games.anomaly.feat_steps import run_steps_for_roll

FIRST_AID = "First Aid"


class CheckDeclaration(NamedTuple):
    character: Character
    trait: str
    extras: RollExtras = NO_EXTRAS
    attribute: str = ""
    """Empty means the skill's default attribute."""
    tool: Item | None = None

    def copy_for_character(self, character: Character) -> CheckDeclaration:
        """When several characters roll, the feats and the tool apply only to the declared one."""
        if character.id == self.character.id:
            return self._replace(character=character)
        return self._replace(character=character, extras=replace(self.extras, feats=()), tool=None)


def explain_extra_dice(context: GameContext, character: Character, roll: ModifiedRoll) -> None:
    """Log the sources of the good and bad dice of `roll`, unless the only source is a background."""
    dice = roll.extra_dice
    if len(dice.parts) == 1 and dice.parts[0].reason != "background":
        dice = sum_modifiers(Modifier("background", 0), *dice.parts)
    if len(dice.parts) > 1:
        context.explain_total(f"{roll.label}, extra dice", dice, character)


def ask_penalties(form: Form, rulebook: Rules) -> tuple[str, ...]:
    return tuple(form.select_options("penalty", "Penalties", (Option(name, name) for name in rulebook.penalties)))


def ask_difficulty(form: Form, rulebook: Rules) -> int | None:
    return form.read_difficulty({name: row.total for name, row in rulebook.difficulties.items()})


def _list_attribute_options(rulebook: Rules) -> list[Option]:
    return [Option(name, name, short_name=row.short) for name, row in rulebook.attributes.items()]


def list_trait_options(rulebook: Rules) -> list[Option]:
    skills = [row for rows in rulebook.skill_tables.values() for row in rows.values()]
    options = {row.name: Option(row.name, row.name, row.category) for row in skills}
    for option in (
        *_list_attribute_options(rulebook),
        *(Option(name, name) for name in COMBAT_ROLLS),
        *(Option(name, name, row.name) for row in skills for name in row.specializations),
    ):
        options.setdefault(option.id, option)
    return list(options.values())


def declare_check(
    context: GameContext, form: Form, character: Character, trait: str, is_brief: bool = False
) -> CheckDeclaration:
    """Add the fields of a check of `trait`. If `is_brief`, omit the attribute and the good dice."""
    combatant, rulebook = get_combatant(context.campaign, character), context.rulebook
    skill_match = None if trait in COMBAT_ROLLS else roll_modifiers.find_skill(rulebook, trait)
    penalties = ask_penalties(form, rulebook)
    roll_kinds = ("roll", *roll_modifiers.list_check_kinds(rulebook, trait))
    feats = ask_feats(form, combatant, list_roll_feats(combatant.stats, roll_kinds))
    tools = {
        name: item
        for name, item in combatant.profile.items.items()
        if skill_match and item.tags and item.specialization in skill_match.skill.specializations
    }
    tool_options: list[Option | str] = [Option("", "nothing", short_name="no"), *tools]
    tool = tools.get(form.select_option("with", "With", tool_options)) if tools else None
    attribute, good_dice = "", 0
    if not is_brief:
        if skill_match and (options := _list_attribute_options(rulebook)):
            attribute = form.select_option("attribute", "Attribute", options, skill_match.skill.attribute)
        good_dice = form.read_number("good", "Good dice", -EXTRA_DICE.maximum, EXTRA_DICE.maximum, 0)
    extras = RollExtras((form.read_modifier(),), (Modifier("GM", good_dice),), penalties, feats)
    return CheckDeclaration(character, trait, extras, attribute, tool)


def commit_check(context: GameContext, check: CheckDeclaration) -> ModifiedRoll:
    """Pay for the feats of `check`, consume any Aim or Focus that applies, and return the roll to make."""
    character, trait, extras, attribute, tool = check
    for feat in extras.feats:
        run = pay_for_feat(context, character, feat)
        run_steps_for_roll(run, run.definition.steps, "used")
    stats = get_combatant(context.campaign, character).stats
    roll = roll_modifiers.build_check_roll(stats, trait, extras, attribute, tool)
    explain_extra_dice(context, character, roll)
    end_aim_or_focus(context, character, roll)
    return roll


def end_aim_or_focus(context: GameContext, character: Character, roll: ModifiedRoll) -> None:
    for part in roll.extra_dice.parts:
        if part.reason in (AIMING, FOCUSED):
            damage.end_condition(context, character, part.reason)


def begin_check(context: GameContext, check: CheckDeclaration, difficulty: int | None = None) -> RollRequest[int]:
    """Run the triggers and dice modifiers for `check`, commit it, and return its roll."""
    context.begin_roll(check.character, "check")
    return commit_check(context, check).build_request(check.character, difficulty)


def prepare_check(context: GameContext, form: Form, first_character: Character) -> CheckFactory:
    trait = form.select_option("trait", "Trait", list_trait_options(context.rulebook), required=True)
    difficulty = ask_difficulty(form, context.rulebook)
    check = declare_check(context, form, first_character, trait)
    return lambda roller: commit_check(context, check.copy_for_character(roller)).build_request(roller, difficulty)


def _roll_contest(context: GameContext, check: CheckDeclaration, resisting_check: CheckDeclaration) -> bool:
    """Return whether `check` beats `resisting_check`."""
    requests = [begin_check(context, side) for side in (check, resisting_check)]
    return context.roller.roll_opposed(roll_modifiers.build_opposed_request(*requests)) > 0


def run_contest(context: GameContext) -> None:
    traits = list_trait_options(context.rulebook)
    with context.prompter.open_form("contest", "Contest") as form:
        character, trait, (opponent,), opponent_trait = select_contest_sides(
            form, lambda _, key, label: form.select_option(key, label, traits, required=True)
        )
        check = declare_check(context, form, character, trait, is_brief=True)
        form.select_dice_source(character)
    has_won = _roll_contest(context, check, CheckDeclaration(opponent, opponent_trait))
    context.log.add_message(character, " beats " if has_won else " fails to beat ", opponent, ".", origin="public")


def ask_intimidation(context: GameContext, form: Form, character: Character) -> ActionEffect:
    (target,) = select_opponents(form, character, max_count=1)
    check = declare_check(context, form, character, "Intimidation", is_brief=True)
    form.select_dice_source(character)
    return partial(_apply_intimidation, target=target, check=check)


def _apply_intimidation(context: GameContext, character: Character, target: Character, check: CheckDeclaration) -> None:
    is_conscious = get_combatant(context.campaign, target).status == "up"
    context.require_rule(is_conscious, "Only a conscious target can be intimidated.", code="target_unconscious")
    context.log.add_message(character, " tries to intimidate ", target, ".", origin="house")
    if _roll_contest(context, check, CheckDeclaration(target, "Willpower")):
        damage.apply_damage(context, target, context.rulebook.settings.intimidate_nerve, "nerve")
    else:
        context.log.add_message(target, " is unmoved.")


def ask_first_aid(context: GameContext, form: Form, character: Character) -> ActionEffect:
    campaign = context.campaign
    patients = [
        other
        for other in campaign.list_characters_in_order()
        if other.id != character.id and campaign.is_visible(other, context.seat)
        if get_combatant(campaign, other).is_dying
    ]
    if not patients:
        context.require_able(character)
        remedy = "First aid only stabilizes; to restore pools, use “heal”."
        raise RuleError("Nobody is dying.", remedy, code="nobody_dying")
    patients.sort(key=lambda other: other.side != character.side)
    patient = form.select_character(label="Patient", candidates=patients)
    apply_reach(form, character, [patient], Reach("First aid", 1))
    check = declare_check(context, form, character, FIRST_AID, is_brief=True)
    form.select_dice_source(character)
    return partial(apply_first_aid, patient=patient, check=check)


def apply_first_aid(context: GameContext, character: Character, patient: Character, check: CheckDeclaration) -> None:
    campaign, difficulty = context.campaign, context.rulebook.settings.first_aid_difficulty
    damage.burn_pools(context, character, {"work": 1}, "first aid")
    if context.roller.make_roll(begin_check(context, check, difficulty)) > difficulty:
        campaign.set_state(patient, replace(campaign.get_state(patient), is_stable=True, bleeding_seconds=0))
        context.log.add_message(patient, " is stable.", origin="house")
    else:
        context.log.add_message(patient, " is still dying.")
