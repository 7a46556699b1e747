"""Exalted's command handlers."""

from functools import partial

from tableside.rules.combat.opposed_check import define_contest_command
from tableside.rules.engine import turn_order
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.errors import RuleError
from tableside.rules.games.exalted import action_economy, damage
from tableside.rules.games.exalted.attack.clinch import declare_clinch, resolve_clinch
from tableside.rules.games.exalted.attack.declaration import declare_attack
from tableside.rules.games.exalted.attack.sequence import resolve_attacks
from tableside.rules.games.exalted.combatant import CLINCHED, PRONE, GameContext, get_combatant
from tableside.rules.games.exalted.state import DefenseType
from tableside.rules.serialization import replace
lazy from tableside.rules.combat.movement import grant_movement
lazy from tableside.rules.games.exalted import recovery_commands, social_rolls, virtues


def split_pool(context: GameContext) -> None:
    character = context.get_actor()
    with context.prompter.open_form("split", f"{character.name} splits the pool") as form:
        action_count = form.read_number("actions", "Actions", 1, context.rulebook.settings.most_actions, 2)
    action_economy.require_unclinched_turn(context, character)
    action_economy.require_undeclared(context, character, "A split")
    action_economy.declare_actions(context, character, action_count)
    if action_count == 1:
        context.log.add_message(character, " keeps one action ready.")
    action_economy.roll_mount_control(context, character)


def run_attack(context: GameContext) -> None:
    character = context.get_actor()
    if context.campaign.find_effect(character, CLINCHED):
        resolve_clinch(context, declare_clinch(context, character))
    else:
        resolve_attacks(context, declare_attack(context, character))


def _spend_whole_turn(
    context: GameContext, character: Character, action_name: str, full_defense: DefenseType | None = None
) -> None:
    action_economy.require_undeclared(context, character, action_name)
    turn = action_economy.get_turn(context, character)
    if full_defense:
        turn = turn.with_turn_spent(full_defense, "" if context.campaign.fight.active_id == character.id else "aborted")
    action_economy.set_turn(context, character, replace(turn, declared_actions=1, used_actions=1))


def _declare_full_defense(context: GameContext, defense_type: DefenseType) -> None:
    default_character = context.get_actor()
    with context.prompter.open_form("full", f"Full {defense_type}") as form:
        candidates = context.permissions.list_controlled()
        character = form.select_character("target", "Combatant", candidates, default_character, required=False)
    context.require_fight()
    context.require_able(character)
    context.require_rule(
        not context.campaign.find_effect(character, CLINCHED), f"{character.name} cannot {defense_type} in a clinch."
    )
    _spend_whole_turn(context, character, f"A full {defense_type}", defense_type)
    context.log.add_message(character, f" spends the turn on a full {defense_type}.", origin="public")


def declare_full_parry(context: GameContext) -> None:
    context.require_rule(
        context.rulebook.settings.power_combat,
        "A full parry needs the power_combat setting.",
        code="needs_power_combat",
    )
    _declare_full_defense(context, "parry")


def declare_run(context: GameContext) -> None:
    character = context.get_actor()
    action_economy.require_unclinched_turn(context, character)
    context.require_rule(
        not context.campaign.find_effect(character, PRONE), f"{character.name} is prone.", "“stand” first."
    )
    _spend_whole_turn(context, character, "A run")
    yards = redact_text(character, f" up to {get_combatant(context.campaign, character).stats.run_distance} yards")
    context.log.add_message(character, " runs", yards, ".", origin="public")
    if context.campaign.battle_map:
        grant_movement(context, character, context.game.map_rules.get_speed(context.campaign, character).paid)


def stand_up(context: GameContext) -> None:
    character = context.get_actor()
    if not context.campaign.find_effect(character, PRONE):
        raise RuleError(f"{character.name} is not prone.")
    with context.prompter.open_form("stand", f"{character.name} stands up") as form:
        action_count = action_economy.ask_action_count(context, form, character)
    action_economy.resolve_stand_up(context, character, action_count)


def ready_weapon(context: GameContext) -> None:
    character = context.get_actor()
    stats = get_combatant(context.campaign, character).stats
    if not (weapons := action_economy.list_spare_weapons(stats)):
        raise RuleError(f"{character.name} has no other weapon.", "Add one on the sheet.", code="no_spare_weapon")
    with context.prompter.open_form("ready", f"{character.name} readies a weapon") as form:
        weapon = form.select_named(
            "weapon", "Weapon", weapons, default=action_economy.get_default_spare_weapon(stats).name
        )
        action_count = action_economy.ask_action_count(context, form, character)
    action_economy.resolve_weapon_draw(context, character, weapon, action_count)


def roll_clinch_control(context: GameContext) -> None:
    resolve_clinch(context, declare_clinch(context, context.get_actor()))


def release_clinch(context: GameContext) -> None:
    character = context.get_actor()
    if not context.campaign.find_effect(character, CLINCHED):
        raise RuleError(f"{character.name} is in no clinch.")
    context.require_rule(
        context.campaign.get_state(character).controls_clinch, f"{character.name} lacks control.", "Roll for it: clinch"
    )
    damage.release_clinch(context, character)


def set_mount(context: GameContext) -> None:
    with context.prompter.open_form("mount", "Mount or dismount") as form:
        characters = form.select_characters(label="Rider")
        current_mount = context.campaign.get_state(characters[0]).mount
        name = form.select_option(
            "mount", "Mount", [*context.rulebook.mounts, "none"], "none" if current_mount else None
        )
    for character in characters:
        context.campaign.set_state(
            character, replace(context.campaign.get_state(character), mount="" if name == "none" else name)
        )
        context.log.add_message(character, " is on foot." if name == "none" else f" is mounted: {name}.")


def share_initiative(context: GameContext) -> None:
    campaign = context.campaign
    with context.prompter.open_form("together", "Share one initiative") as form:
        characters = form.select_characters(label="Combatant", candidates=campaign.list_participants())
        is_shared = form.read_flag("share", "Share", True)
    slots = [slot for character in characters if (slot := campaign.get_slot(character)) and slot.initiative is not None]
    if is_shared:
        first = slots[0] if slots else context.game.roll_initiative(context, characters[:1])[0]
        turn_order.insert_slots(context, [replace(first, character_id=character.id) for character in characters])
    else:
        separate_slots = [
            context.game.create_slot(campaign, campaign.get_character(slot.character_id), slot.initiative or 0)
            for slot in slots
        ]
        turn_order.insert_slots(context, separate_slots)
    context.log.add_message(characters, ": one initiative roll" if is_shared else ": an initiative roll each", ".")


def start_story(context: GameContext) -> None:
    campaign = context.campaign
    for character in campaign.list_characters():
        if campaign.get_state(character).channeled_virtues:
            campaign.set_state(character, replace(campaign.get_state(character), channeled_virtues=()))
    context.log.add_announcement("A new story begins: Virtues can be channelled afresh.", origin="house")


_TARGET_FIELDS = ("target+",)

COMMANDS: tuple[CommandDefinition, ...] = (
    CommandDefinition(
        "split", "N", "Declare N actions, to keep for defence", split_pool, ("actions",), key="l", allows_players=True
    ),
    CommandDefinition(
        "dodge",
        "[NAME]",
        "Give the whole turn to a full dodge",
        partial(_declare_full_defense, defense_type="dodge"),
        _TARGET_FIELDS,
        key="O",
        allows_players=True,
    ),
    CommandDefinition(
        "parry", "[NAME]", "A full parry, under Power Combat", declare_full_parry, _TARGET_FIELDS, allows_players=True
    ),
    CommandDefinition("run", "", "Give the whole turn to running", declare_run, allows_players=True),
    CommandDefinition("stand", "", "Get up from prone, as an action", stand_up, key="^", allows_players=True),
    CommandDefinition(
        "ready", "[WEAPON]", "Draw or pick up a weapon, as an action", ready_weapon, ("weapon+",), allows_players=True
    ),
    CommandDefinition("clinch", "", "Roll for control of a clinch", roll_clinch_control, allows_players=True),
    CommandDefinition("release", "", "Let go of a clinch that you control", release_clinch, allows_players=True),
    CommandDefinition(
        "mount", "NAME [MOUNT|none]", "Mount or dismount", set_mount, ("target", "mount+"), allows_players=True
    ),
    CommandDefinition(
        "together", "NAMES [no]", "Have extras share one initiative roll", share_initiative, ("target", "share")
    ),
    CommandDefinition(
        "stanch",
        "NAME",
        "An Exalt wills their bleeding to stop",
        lambda context: recovery_commands.stanch_bleeding(context),
        _TARGET_FIELDS,
        allows_players=True,
    ),
    CommandDefinition(
        "treat",
        "NAME [by=HEALER]",
        "Stop someone's bleeding with Medicine",
        lambda context: recovery_commands.treat_bleeding(context),
        _TARGET_FIELDS,
        allows_players=True,
    ),
    CommandDefinition(
        "infection",
        "NAME [vs N]",
        "Roll against infection now",
        lambda context: recovery_commands.roll_infection(context),
        _TARGET_FIELDS,
        (("difficulty", r"vs (\S+)"),),
        topic="roll",
    ),
    CommandDefinition(
        "fatigue",
        "NAME",
        "Roll against the armour's Fatigue",
        lambda context: recovery_commands.roll_fatigue(context),
        _TARGET_FIELDS,
        topic="roll",
    ),
    CommandDefinition(
        "site",
        "battlefield|manse|ordinary",
        "Set the place, for infection and for motes",
        lambda context: recovery_commands.set_site(context),
        ("site",),
        topic="table",
    ),
    CommandDefinition("story", "", "Begin a new story, which renews Virtue channels", start_story, topic="note"),
    # The lambdas defer the imports until after the first paint.
    replace(
        define_contest_command(
            "An opposed roll; with goal=N, the first to total N successes wins",
            lambda context: social_rolls.run_contest(context),
        ),
        yields_prefix=True,
    ),
    CommandDefinition(
        "extended",
        "NAME TRAIT [GOAL] [vs N]",
        "One roll toward a total of successes",
        lambda context: social_rolls.roll_extended(context),
        ("target", "trait", "goal"),
        (("difficulty", r"vs (\S+)"),),
        topic="roll",
        allows_players=True,
        yields_prefix=True,
    ),
    CommandDefinition(
        "virtue",
        "NAME VIRTUE [obey|suppress]",
        "Roll a Virtue to act against it",
        lambda context: virtues.act_against_virtue(context),
        ("target", "virtue", "then"),
        topic="roll",
        allows_players=True,
        yields_prefix=True,
    ),
    CommandDefinition(
        "limit",
        "NAME",
        "Roll the flawed Virtue for Limit, when the Flaw's trigger is met",
        lambda context: virtues.trigger_flaw(context),
        _TARGET_FIELDS,
        topic="roll",
        yields_prefix=True,
    ),
    CommandDefinition(
        "notice",
        "[NAME [OBSERVERS]]",
        "Roll Awareness to notice a glittering caste mark",
        lambda context: social_rolls.notice_banner(context),
        ("target", "against"),
        key="Q",
        topic="roll",
        yields_prefix=True,
    ),
)
