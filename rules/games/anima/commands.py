"""Anima's commands. Each reads its form and calls the rules."""

from functools import partial

from tableside.rules.combat.opposed_check import define_contest_command
from tableside.rules.engine import effects
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.errors import RuleError
from tableside.rules.games.anima import action_economy, recovery, trait_checks
from tableside.rules.games.anima.combatant import GameContext, GameState, get_combatant
from tableside.rules.games.anima.martial_arts import FOCUS_OPTIONS, RECKLESS
from tableside.rules.serialization import replace
lazy from tableside.rules.games.anima import accumulate_command, fumbles
lazy from tableside.rules.games.anima.ki import designer
lazy from tableside.rules.games.anima.summoning import commands as summoning


def change_weapon(context: GameContext) -> None:
    character = context.get_actor()
    combatant = get_combatant(context.campaign, character)
    other_weapons = [name for name in combatant.profile.owned_weapons if name != combatant.held_equipment.main.name]
    if not other_weapons:
        raise RuleError(f"{character.name} has no other weapon.", "Add one on the sheet.", code="no_other_weapon")
    with context.prompter.open_form("draw", f"{character.name} changes weapon") as form:
        name = form.select_option("weapon", "Weapon", other_weapons)
    context.require_able(character)
    action_economy.draw_weapon(context, character, name)


def change_stance(context: GameContext) -> None:
    character = context.get_actor()
    with context.prompter.open_form("stance", f"{character.name}'s stance") as form:
        stance = form.select_option("stance", "Stance", [*action_economy.STANCES, "Normal"], required=True)
    has_attacked = action_economy.get_turn_state(context, character).declared_attack_count
    context.require_rule(not has_attacked, "A stance is taken before attacking.", code="stance_after_attack")
    action_economy.end_other_stances(context, character, stance)
    if stance in action_economy.STANCES:
        effects.apply_effect(context, character, stance, effects.UNTIL_FIGHT_END)
    else:
        context.log.add_message(character, " takes a normal stance.")


def change_style(context: GameContext) -> None:
    character = context.get_actor()
    combatant = get_combatant(context.campaign, character)
    style, current = combatant.profile.unarmed_style, combatant.state.style_choices
    if not (style.get_bonus("focus") or style.get_bonus(RECKLESS)):
        cause = f"No martial art of {character.name} has a choice of bonus."
        raise RuleError(cause, "Kung Fu and Seraphite have one.", code="no_style_choice")
    with context.prompter.open_form("style", f"{character.name}'s martial arts") as form:
        options = FOCUS_OPTIONS if style.get_bonus("focus") else FOCUS_OPTIONS[:1]
        focus = form.select_option("focus", f"Add {style.get_bonus('focus')} to", options, next(iter(current), None))
        is_reckless = style.get_bonus(RECKLESS) and form.read_flag(RECKLESS, "Reckless", RECKLESS in current)
    rule = "A style is chosen before attacking or defending."
    context.require_rule(
        not (combatant.turn.declared_attack_count or combatant.turn.defense_count), rule, code="style_too_late"
    )
    choices = (focus, RECKLESS) if is_reckless else (focus,)
    context.campaign.set_state(character, replace(combatant.state, style_choices=choices))
    context.log.add_message(character, " changes style", redact_text(character, f": {', '.join(choices)}"), ".")


def take_full_move(context: GameContext) -> None:
    character = context.get_actor()
    action_economy.spend_action(context, character)
    feet = context.campaign.get_profile(character).feet_per_turn
    distance_text = redact_text(character, f": up to {feet} feet ({feet // 4} would be free)")
    context.log.add_message(character, " makes a full move", distance_text, ".", origin="public")


def take_other_action(context: GameContext) -> None:
    character = context.get_actor()
    penalty = action_economy.spend_action(context, character).amount
    context.log.add_message(character, " takes an active action", f", at {penalty}." if penalty else ".")


def _get_default_healer(campaign: GameState, patient: Character) -> Character:
    if campaign.fight.active_id:
        return campaign.get_character(campaign.fight.active_id)
    allies = [character for character in campaign.list_characters_in_order() if character.side == patient.side]
    return max(
        allies, key=lambda ally: (get_combatant(campaign, ally).status == "up", campaign.get_profile(ally)["Medicine"])
    )


def run_treatment(context: GameContext) -> None:
    with context.prompter.open_form("treat", "Medicine") as form:
        patient = form.select_character(label="Patient")
        default_healer = _get_default_healer(context.campaign, patient)
        healer = form.select_character("by", "Healer", default=default_healer, required=False)
        modifier = form.read_modifier()
        form.select_dice_source(healer)
    recovery.treat_patient(context, healer, patient, modifier)


def run_survival_check(context: GameContext) -> None:
    candidates = [
        character
        for character in context.campaign.list_characters_in_order()
        if (combatant := get_combatant(context.campaign, character)).life_points < 0 and combatant.status != "dead"
    ]
    if not candidates:
        raise RuleError("Nobody is between life and death, so there is no check to make.", code="nobody_dying")
    with context.prompter.open_form("survive", "Between life and death") as form:
        characters = form.select_characters(label="Character", candidates=candidates)
    for character in characters:
        recovery.roll_survival(context, character)


_define_command = partial(CommandDefinition, allows_players=True)

COMMANDS = (
    _define_command(
        "stance",
        "offensive|defensive|total|normal",
        "Take a stance, and keep it until it is changed",
        change_stance,
        ("stance+",),
    ),
    _define_command(
        "style",
        "attack|block|dodge|damage|initiative [reckless=yes]",
        "Choose the variable bonus of a martial art, and keep it until it is changed",
        change_style,
        ("focus",),
        yields_prefix=True,
    ),
    _define_command(
        "design",
        "NAME TECHNIQUE effect=EFFECT value=N [effect2=…]",
        "Design a Ki technique, priced as its effects are chosen, and learn it",
        lambda context: designer.design_technique(context),
        ("target", "name+"),
        topic="build",
        yields_prefix=True,
    ),
    CommandDefinition(
        "fumble",
        "NAME EFFECT",
        "Apply the effect of a harmful or disastrous fumble",
        lambda context: fumbles.apply_fumble(context),
        ("target", "effect+"),
        key="F",
        yields_prefix=True,
    ),
    _define_command("draw", "WEAPON", "Change the weapon in hand", change_weapon, ("weapon+",)),
    _define_command(
        "accumulate",
        "[zeon|ki|stop]",
        "Accumulate Zeon or Ki, now and on each later turn",
        lambda context: accumulate_command.run_accumulate(context),
        ("resource", "spell+"),
        key="Z",
        yields_prefix=True,
    ),
    _define_command(
        "concentrate",
        "POWER [TARGET]",
        "Concentrate on a psychic power, or begin a summoning ritual",
        lambda context: accumulate_command.run_concentrate(context),
        ("power", "target+"),
        key="O",
        yields_prefix=True,
    ),
    _define_command(
        "summon",
        "CREATURE [ritual=TIME]",
        "Summon a creature, or release a bound one",
        lambda context: summoning.run_summon(context),
        ("creature+",),
        key="P",
        yields_prefix=True,
    ),
    _define_command(
        "control",
        "NAME [ritual=TIME]",
        "Make a supernatural creature obey",
        lambda context: summoning.run_control(context),
        ("target+",),
        key="L",
        yields_prefix=True,
    ),
    _define_command(
        "bind",
        "NAME [ritual=TIME]",
        "Bind a creature in a vessel, or return it there",
        lambda context: summoning.run_bind(context),
        ("target+",),
        key="B",
        yields_prefix=True,
    ),
    _define_command(
        "banish",
        "NAME [ritual=TIME]",
        "Send a supernatural creature away for days",
        lambda context: summoning.run_banish(context),
        ("target+",),
        key="I",
        yields_prefix=True,
    ),
    _define_command("move", "", "Make a full move (an active action)", take_full_move),
    _define_command("act", "", "Take any other active action", take_other_action),
    _define_command(
        "treat", "NAME [by=HEALER]", "Roll Medicine to stop bleeding, stabilise and heal", run_treatment, ("target+",)
    ),
    _define_command("survive", "NAME", "Make the check between life and death now", run_survival_check, ("target+",)),
    define_contest_command("An opposed check of two abilities, or of two characteristics", trait_checks.run_contest),
    _define_command(
        "generate",
        "NAME",
        "Roll a new character's eight characteristics",
        trait_checks.roll_characteristics,
        ("target+",),
        topic="build",
    ),
)
