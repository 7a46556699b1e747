"""The commands for bleeding, infection, fatigue and the site."""

from typing import cast

from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.errors import RuleError
from tableside.rules.games.exalted import action_economy, charm_steps, enhancement_form, recovery, roll_enhancements
from tableside.rules.games.exalted.combatant import GameContext, get_combatant
from tableside.rules.games.exalted.state import Site
from tableside.rules.modifiers import Modifier, sum_modifiers
from tableside.rules.serialization import replace


def _require_bleeding_characters(context: GameContext) -> list[Character]:
    if bleeding := [
        character
        for character in context.campaign.list_characters_in_order()
        if context.campaign.get_state(character).bleeding
    ]:
        return bleeding
    raise RuleError("Nobody is bleeding.")


def stanch_bleeding(context: GameContext) -> None:
    with context.prompter.open_form("stanch", "Will the bleeding to stop") as form:
        characters = form.select_characters(label="Bleeding Exalt", candidates=_require_bleeding_characters(context))
        modifier = form.read_modifier()
    for character in characters:
        context.require_rule(
            get_combatant(context.campaign, character).is_exalted,
            f"{character.name} is mortal, and needs “treat”.",
            code="not_exalted",
        )
        context.require_able(character)
        recovery.roll_stanch(context, character, modifier)


def treat_bleeding(context: GameContext) -> None:
    campaign = context.campaign
    bleeding = _require_bleeding_characters(context)
    healers = [
        character
        for character in campaign.list_characters_in_order()
        if context.game.get_status(campaign, character) == "up"
    ]

    def rank_healer(healer: Character, patient: Character) -> tuple[bool, bool, int]:
        is_active = healer.id == campaign.fight.active_id
        return (is_active, healer.side == patient.side, get_combatant(campaign, healer)["Medicine"])

    with context.prompter.open_form("treat", "Treat bleeding") as form:
        character = form.select_character(label="Bleeding patient", candidates=bleeding)
        default_healer = max(healers, key=lambda healer: rank_healer(healer, character), default=None)
        healer = form.select_character("by", "Healer", healers, default_healer, required=False)
        combatant, is_patient_exalted = (get_combatant(campaign, healer), get_combatant(campaign, character).is_exalted)
        action_count = action_economy.ask_action_count(context, form, healer)
        purpose = roll_enhancements.RollPurpose("check", "Wits", "Medicine")
        enhancement = (
            roll_enhancements.NO_ENHANCEMENT
            if is_patient_exalted
            else enhancement_form.ask_enhancement(form, combatant, purpose)
        )
        modifiers = [] if is_patient_exalted else [form.read_modifier()]
    roll_enhancements.require_affordable(context, healer, enhancement)
    if is_patient_exalted:
        context.require_rule(combatant["Medicine"], f"{healer.name} needs Medicine 1 to give competent care.")
    if (split_penalty := action_economy.spend_action(context, healer, action_count)) is None:
        return
    context.log.add_message(healer, " treats ", character, ".")
    if not is_patient_exalted:
        context.begin_roll(healer, "check")
        enhancement, _ = charm_steps.start_charms(context, healer, enhancement, "check")
        combatant = get_combatant(campaign, healer)
        roll_enhancements.pay_enhancement(context, healer, enhancement)
        difficulty, total = (
            campaign.get_state(character).bleeding,
            combatant.stats.compute_pool("Wits", "Medicine").add_modifiers(split_penalty, *modifiers),
        )
        term, total = roll_enhancements.build_enhanced_pool(combatant.stats, total, purpose, enhancement, difficulty)
        roll = RollRequest(healer, "Medicine", term, total, f"difficulty {difficulty}", character)
        if not action_economy.roll_check(context, roll):
            return
        roll_enhancements.grant_stunt_reward(context, healer, enhancement)
    recovery.stop_bleeding(context, character)


def roll_infection(context: GameContext) -> None:
    with context.prompter.open_form("infection", "Roll against infection") as form:
        characters = form.select_characters(label="Character")
        default_difficulty = recovery.compute_infection_difficulty(get_combatant(context.campaign, characters[0]))
        requested_difficulty = form.read_number("difficulty", "For a mortal", 1, 99, default_difficulty.total)
    difficulty = (
        default_difficulty
        if requested_difficulty == default_difficulty.total
        else sum_modifiers(Modifier("GM", requested_difficulty))
    )
    for character in characters:
        if context.campaign.get_state(character).fever or context.campaign.get_state(character).is_dead:
            raise RuleError(f"{character.name} is past catching a fever.", "Roll for the others alone.")
        recovery.roll_infection(context, character, difficulty)


def roll_fatigue(context: GameContext) -> None:
    with context.prompter.open_form("fatigue", "Roll against armour fatigue") as form:
        characters = form.select_characters(label="Character")
        modifier = form.read_modifier()
    for character in characters:
        context.begin_roll(character, "check")
        combatant = get_combatant(context.campaign, character)
        total, difficulty = (
            combatant.stats.compute_pool("Stamina", "Endurance").add_modifiers(modifier),
            max(0, combatant.stats.armor.fatigue - combatant.stats.charms.compute_maximum("ignore fatigue")),
        )
        if not difficulty:
            context.log.add_message(character, " wears nothing tiring.")
        elif not action_economy.roll_check(
            context, combatant.stats.build_check(character, "against fatigue", total, difficulty)
        ):
            context.campaign.set_state(character, replace(combatant.state, fatigue=combatant.state.fatigue + 1))
            context.log.add_message(character, " tires, and loses a die until rested.", origin="public")


def set_site(context: GameContext) -> None:
    with context.prompter.open_form("site", "Where everyone is") as form:
        site = cast("Site", form.select_option("site", "Site", ["battlefield", "manse", "ordinary"], required=True))
    for character in context.campaign.list_characters():
        context.campaign.set_state(character, replace(context.campaign.get_state(character), site=site))
    context.log.add_announcement(f"The site is now: {site}.")
