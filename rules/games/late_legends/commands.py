"""The game's command handlers, except for checks."""

from functools import partial

from tableside.rules.engine import effects
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import RULE_OVERRIDES, RuleOverride
from tableside.rules.engine.number_input import COUNT_PATTERN
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.games.late_legends import action_economy, damage, summons
from tableside.rules.games.late_legends.combatant import get_combatant
from tableside.rules.games.late_legends.state import GameContext
from tableside.rules.serialization import replace
from tableside.rules.text import format_count, parse_name
lazy from tableside.rules.games.late_legends import basic_actions
lazy from tableside.rules.games.late_legends.attack.declaration import AttackDeclaration, declare_attack
lazy from tableside.rules.games.late_legends.attack.skill_declaration import SkillDeclaration, declare_skill
lazy from tableside.rules.games.late_legends.power_rules import ATTACK_RULES, resolve_skill

_TASK_SIZE_OPTIONS = (Option("actions", "big", "1 action"), Option("specials", "small", "1 special"))
_SUMMON_COST_OPTIONS = (Option("actions", "action"), Option("specials", "special"), Option("free", "free"))


def run_attack(context: GameContext) -> None:
    declaration = declare_attack(context, context.get_actor())
    context.require_fight()
    if isinstance(declaration, SkillDeclaration):
        resolve_skill(context, declaration)
    else:
        resolve_attacks(context, declaration)


def resolve_attacks(context: GameContext, declaration: AttackDeclaration) -> None:
    """Make a separate attack on each target, for one action each."""
    attacker, actor = declaration.attacker, declaration.parameters.actor
    was_up = get_combatant(context.campaign, attacker).status == "up"
    for index, target in enumerate(declaration.targets):
        if not (damage.is_present(context, target) and damage.is_present(context, actor)):
            continue
        if target.id == actor.id:
            raise RuleError(f"{actor.name} cannot attack itself.", "Choose another target.", code="self_target")
        if index and was_up and not damage.is_up(context, attacker):
            break
        ATTACK_RULES.resolve_attack(context, replace(declaration, targets=[target]))
        if actor.id != attacker.id:
            summons.spend_summon_stack(context, actor)


def use_power(context: GameContext) -> None:
    resolve_skill(context, declare_skill(context, context.get_actor()))


def run_move(context: GameContext) -> None:
    character = context.get_actor()
    action_economy.pay_cost(context, character, {"actions": 1}, "A move")
    movement = get_combatant(context.campaign, character).stats.compute_stat("movement")
    context.log.add_message(character, " moves", redact_text(character, f" up to {movement.total} m"), ".")
    context.explain_total("Movement", movement, character)
    effects.spend_stacks(context, character, "movement")


def run_task(context: GameContext) -> None:
    character = context.get_actor()
    with context.prompter.open_form("task", f"{character.name} does a task") as form:
        size = form.select_item("size", "Size", _TASK_SIZE_OPTIONS, lambda option: option)
        description = form.read_text("what", "What")
    action_economy.pay_cost(context, character, {size.id: 1}, f"A {size.label} task")
    context.log.add_message(character, f" does a {size.label} task", f": {description}" if description else ".")


def run_summon(context: GameContext) -> None:
    character = context.get_actor()
    with context.prompter.open_form("summon", f"{character.name} summons") as form:
        name = form.read_text("name", "Name", required=True)
        stack_count = form.read_number("stacks", "Stacks", 1, 99, 1)
        cost = form.select_option("cost", "Cost", _SUMMON_COST_OPTIONS)
        tile = summons.ask_summon_tile(form, character)
    action_economy.pay_cost(context, character, {} if cost == "free" else {cost: 1}, "A summon")
    summons.create_summon(context, character, parse_name(name), stack_count, tile)


def set_turn_mode(context: GameContext) -> None:
    campaign, settings = context.campaign, context.rulebook.settings
    with context.prompter.open_form("mode", "How turns are taken") as form:
        turn_mode = form.select_option("mode", "Mode", ["grouped", "narrated"], settings.turn_mode, required=True)
        party_turn_count = settings.party_turns
        if turn_mode == "narrated":
            party_turn_count = form.read_number("turns", "Party turns (0: one each)", 0, 99, party_turn_count)
    if party_turn_count != settings.party_turns:
        campaign.put_entity(RULE_OVERRIDES, "settings.party_turns", RuleOverride(party_turn_count))
    if turn_mode != settings.turn_mode:
        campaign.put_entity(RULE_OVERRIDES, "settings.turn_mode", RuleOverride(turn_mode))
        slots = [
            action_economy.create_slot(campaign, campaign.get_character(slot.character_id), slot.initiative)
            for slot in campaign.fight.order
            if slot.initiative is not None
        ]
        unrolled_slots = [slot for slot in campaign.fight.order if slot.initiative is None]
        if slots:
            slots.sort(key=lambda slot: slot.sort_key, reverse=True)
            campaign.set_fight(replace(campaign.fight, order=(*slots, *unrolled_slots)))
    turn_count_text = format_count(party_turn_count, "turn") if party_turn_count else "one turn each"
    description = (
        f"the narrator acts, then the party has {turn_count_text}" if turn_mode == "narrated" else "a side at a time"
    )
    context.log.add_announcement(f"Turns are {turn_mode}: {description}.")


def set_death_ruling(context: GameContext) -> None:
    with context.prompter.open_form("fate", "The narrator's ruling") as form:
        character = form.select_character(label="Character")
        is_dead = form.select_option("ruling", "Ruling", ["lives", "dies"], required=True) == "dies"
    context.campaign.set_state(character, replace(context.campaign.get_state(character), is_dead=is_dead))
    context.log.add_message("The narrator rules that ", character, " dies." if is_dead else " lives.")


_define_basic_action = partial(CommandDefinition, allows_players=True, yields_prefix=True)

COMMANDS = (
    CommandDefinition("move", "", "Move, for an action", run_move, key="m", allows_players=True),
    # The lambdas keep the import lazy.
    _define_basic_action(
        "dash", "[to=X,Y]", "Move one tile, for the special", lambda context: basic_actions.run_dash(context), ("to+",)
    ),
    _define_basic_action(
        "aid",
        "NAME",
        "Shield an ally within 1 m by L + 3, for an action",
        lambda context: basic_actions.run_aid(context),
        ("target+",),
    ),
    _define_basic_action(
        "brace",
        "NAME",
        "Give an ally within 1 m advantage, for an action",
        lambda context: basic_actions.run_brace(context),
        ("target+",),
    ),
    CommandDefinition(
        "task",
        "[big|small] [WHAT]",
        "Do anything else: a big task takes an action, a small one the special",
        run_task,
        ("size", "what+"),
        allows_players=True,
    ),
    CommandDefinition(
        "summon",
        "NAME [xN]",
        "Call up a summon with N stacks",
        run_summon,
        ("name+",),
        (("stacks", COUNT_PATTERN),),
        allows_players=True,
    ),
    CommandDefinition(
        "mode",
        "grouped|narrated [N]",
        "How the sides take turns; N is the party's turns in a narrated round",
        set_turn_mode,
        ("mode", "turns"),
        topic="table",
    ),
    CommandDefinition("fate", "NAME lives|dies", "Rule on a death", set_death_ruling, ("target", "ruling")),
)
