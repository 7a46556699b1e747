"""Commands that start and end a fight, and change its participants and turn order."""

from tableside.rules.engine import turn_order
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import CONFIG, SINGLETON_ID, Character
from tableside.rules.engine.form import Form
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace

INITIATIVE_PATTERN = ("init", r"init (\S+)")


def start_fight(context: AnyContext) -> None:
    """From its key, ask before beginning a fight that has no foes."""
    campaign = context.campaign
    has_foes = any(each.side == "foes" for each in campaign.list_participants())
    has_heroes = any(each.is_hero for each in campaign.list_characters())
    if has_heroes and not (has_foes or campaign.fight.round or context.command.skip_first_form):
        with context.prompter.open_form("start", "Start a fight with no foes?") as form:
            form.add_warning(
                "No foe has joined. Press esc, then + to add foes, or j on the Party page to bring one in."
            )
    turn_order.start_fight(context)


def ask_initiative(form: Form) -> int | None:
    return form.read_optional_number("init", "Initiative", -9999, 9999)


def _set_visibility(context: AnyContext, character: Character, is_hidden: bool) -> Character:
    """Return `character` as it joins. A secret character stays secret until the fight is running."""
    is_staged = context.campaign.is_secret(character) and not context.campaign.fight.round
    return replace(character, is_hidden=is_hidden, visibility="staged" if is_staged else "default")


def join_fight(context: AnyContext) -> None:
    candidates = [
        character for character in context.campaign.list_characters() if not context.campaign.get_slot(character)
    ]
    with context.prompter.open_form("join", "Bring into the fight") as form:
        characters = form.select_characters(
            label="Newcomer", candidates=candidates, exclusion_reason="is already in the fight."
        )
        initiative = ask_initiative(form)
        is_hidden = form.read_flag("hidden", "Hidden")
    characters = [_set_visibility(context, character, is_hidden and not character.owner_id) for character in characters]
    for character in characters:
        context.campaign.put_character(character)
    turn_order.join_fight(context, characters, initiative)


def set_initiative(context: AnyContext) -> None:
    with context.prompter.open_form("init", "Set initiative") as form:
        characters = form.select_characters(label="Combatant")
        initiative = form.read_absolute_number("value", "Initiative", -9999, 9999)
    for character in characters:
        context.log.add_message(character, f" has initiative {initiative}.")
        if context.campaign.get_slot(character):
            turn_order.insert_slots(context, [context.game.create_slot(context.campaign, character, initiative)])
        else:
            turn_order.add_to_order(context, [character], initiative)


def pass_turn(context: AnyContext) -> None:
    active_id = context.campaign.fight.active_id
    if active_id and not context.seat.can_control(context.campaign.get_character(active_id)):
        raise RuleError("Only whoever has the turn, or the GM, can pass it.")
    turn_order.pass_turn(context)


def swap_in_order(context: AnyContext) -> None:
    with context.prompter.open_form("swap", "Swap places") as form:
        first = form.select_character(label="Combatant", candidates=context.campaign.list_participants())
        other = form.select_character(
            "with", "With", [character for character in context.campaign.list_participants() if character != first]
        )
    turn_order.swap_slots(context, first, other)


def delay_turn(context: AnyContext) -> None:
    turn_order.require_fight(context.campaign)
    with context.prompter.open_form("delay", "Delay") as form:
        character = form.select_character(
            "target",
            "Combatant",
            context.permissions.list_controlled(context.campaign.list_participants()),
            context.get_actor(),
            False,
        )
    turn_order.delay_turn(context, character)


def resume_turn(context: AnyContext) -> None:
    delayed = [context.campaign.get_character(character_id) for character_id in context.campaign.fight.delayed_ids]
    if not delayed:
        raise RuleError("Nobody is delaying. To give someone their turn early, use “go”.")
    with context.prompter.open_form("resume", "Step in") as form:
        character = form.select_character(label="Delayed combatant", candidates=delayed)
    turn_order.interrupt_turn(context, character)


def begin_turn_now(context: AnyContext) -> None:
    with context.prompter.open_form("go", "Act now") as form:
        character = form.select_character(label="Combatant", candidates=context.campaign.list_participants())
    turn_order.interrupt_turn(context, character)


def move_in_order(context: AnyContext) -> None:
    with context.prompter.open_form("reorder", "Move in the order") as form:
        character = form.select_character(label="Combatant", candidates=context.campaign.list_participants())
        direction = form.select_option("way", "Way", ["up", "down"], required=True)
        distance = form.read_number("places", "Places", 1, 999, 1)
    turn_order.move_slot(context, character, -distance if direction == "up" else distance)


def remove_from_fight(context: AnyContext) -> None:
    with context.prompter.open_form("remove", "Take out of the fight") as form:
        characters = form.select_characters(label="Combatant", candidates=context.campaign.list_participants())
    turn_order.leave_fight(context, characters)


def set_skip_fallen(context: AnyContext) -> None:
    with context.prompter.open_form("skip", "Skip the fallen") as form:
        should_skip = form.read_flag("fallen", "Skip the fallen", not context.campaign.config.skip_fallen)
    context.campaign.put_entity(CONFIG, SINGLETON_ID, replace(context.campaign.config, skip_fallen=should_skip))
    context.log.add_announcement(f"The turn now {'passes over' if should_skip else 'stops for'} the fallen.")


COMMANDS = (
    CommandDefinition("next", "", "Pass the turn", pass_turn, key="n", allows_players=True),
    CommandDefinition("start", "", "Begin a fight: the heroes join, and initiative is rolled", start_fight, key="s"),
    CommandDefinition("end", "", "End the fight; the foes who were added to it leave", turn_order.end_fight, key="S"),
    CommandDefinition(
        "join",
        "NAME [init N]",
        "Bring someone from the party list into the fight",
        join_fight,
        ("target+",),
        (INITIATIVE_PATTERN,),
    ),
    CommandDefinition("init", "NAME N", "Set an initiative", set_initiative, ("target", "value"), key="i"),
    CommandDefinition(
        "delay",
        "NAME",
        "Put a turn off until later in the round",
        delay_turn,
        ("target+",),
        key="w",
        allows_players=True,
    ),
    CommandDefinition(
        "resume", "NAME", "Step back in after a delay", resume_turn, ("target+",), key="W", allows_players=True
    ),
    CommandDefinition("go", "NAME", "Give someone their turn now", begin_turn_now, ("target+",), key="g"),
    CommandDefinition(
        "reorder", "NAME up|down [N]", "Move someone in the order", move_in_order, ("target", "way", "places")
    ),
    CommandDefinition("swap", "NAME OTHER", "Swap two places in the order", swap_in_order, ("target", "with+")),
    CommandDefinition("remove", "NAME", "Take someone out of the fight", remove_from_fight, ("target+",), key="-"),
    CommandDefinition(
        "skip",
        "[on|off]",
        "Whether “next” passes over the fallen, whose turns still tick",
        set_skip_fallen,
        ("fallen",),
        topic="table",
    ),
)
