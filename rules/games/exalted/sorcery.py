"""Casting a spell: payment, shaping over turns, interruption, release and countermagic."""

from collections.abc import Sequence

import msgspec

from tableside.rules.engine import effects
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.durations import HOUR
from tableside.rules.engine.entities import CHARACTERS, Character, Effect, Expiration
from tableside.rules.engine.events import PowerUsed
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.games.exalted import action_economy, damage, essence
from tableside.rules.games.exalted.combatant import CLINCHED, GameContext, GameState, get_combatant
from tableside.rules.games.exalted.map_rules import SHAPING
from tableside.rules.games.exalted.schema import Rules, Spell
from tableside.rules.games.exalted.state import Shaping, TurnState
from tableside.rules.powers import usage
from tableside.rules.powers.model import PowerDefinition, Targeting
from tableside.rules.powers.power_rules import get_power_rules
from tableside.rules.serialization import replace
from tableside.rules.tactical_map.model import Tile
from tableside.rules.text import format_count
lazy from tableside.rules.combat.reach import list_area_victims
lazy from tableside.rules.powers.tactics import choose_targets

BREAK_FEET_PER_ESSENCE = 50

_SHIELD_MODIFIERS = frozendict.fromkeys(("attack", "dodge", "parry", "athletics"), -2)
_HALF_DAY = 12 * HOUR
_COUNTERMAGIC_MODES = (Option("shield", "shield", "against spells"), Option("break", "break", "the target's spell"))


class Casting(msgspec.Struct, frozen=True):
    caster: Character
    spell: Spell
    targets: Sequence[Character]
    units: int = 1
    further_motes: int = 0
    mote_source: str = "personal"
    breaks_spell: bool = False
    """For countermagic: whether it breaks a spell of the target, rather than shield the caster."""
    aim_tile: Tile | None = None
    is_aimed_at_release: bool = False


def compile_spell(campaign: GameState, spell: Spell) -> PowerDefinition:
    rules = get_power_rules(campaign.game)
    try:
        return rules.compile_row(campaign.rulebook, spell)
    except RuleError as error:  # a house rule has since removed a name that a step uses
        return rules.compile_row(campaign.rulebook, replace(spell, steps=(), note=str(error)))


def count_shaping_turns(rulebook: Rules, spell: Spell) -> int:
    return 1 + (rulebook.get_circle(spell).rank - 1) * rulebook.settings.shaping_turns_per_circle


def find_shaping(campaign: GameState, character: Character) -> Shaping | None:
    """Return the spell being shaped. Clearing the effect abandons it."""
    shaping = campaign.get_state(character).shaping
    return shaping if shaping and campaign.find_effect(character, SHAPING) else None


def find_shaped_spell(campaign: GameState, character: Character) -> Spell | None:
    shaping = find_shaping(campaign, character)
    return campaign.rulebook.spells.get(shaping.spell) if shaping else None


def build_break_definition(campaign: GameState, caster: Character, countermagic: Spell) -> PowerDefinition:
    """Return the targeting and the range of breaking a spell."""
    feet = BREAK_FEET_PER_ESSENCE * get_combatant(campaign, caster)["Essence"]
    return PowerDefinition(name=countermagic.name, targeting=Targeting("enemy"), range=f"{feet} feet")


def declare_casting(form: Form, caster: Character, spell: Spell) -> Casting:
    """Add the fields that follow the choice of `spell`."""
    definition, breaks_spell = compile_spell(form.campaign, spell), False
    if spell.break_motes:
        targets = form.select_characters(default=[caster], required=False, max_count=1)
        default_mode = "shield" if targets[0].id == caster.id else "break"
        breaks_spell = form.select_option("mode", "Mode", _COUNTERMAGIC_MODES, default_mode) == "break"
        if breaks_spell:
            targets = usage.aim_power(form, caster, build_break_definition(form.campaign, caster, spell), targets)
    elif definition.steps:
        targets = usage.select_targets(form, caster, definition)
    else:
        targets = form.select_characters(default=[caster], required=False)
    units = usage.ask_units(form, caster, definition)
    further_motes = form.read_number("further", "Further motes", 0, 999, 0) if spell.variable else 0
    mote_source = essence.ask_mote_source(form, get_combatant(form.campaign, caster), can_hide=False)
    usage.show_notes(form, definition)
    form.select_dice_source(caster)
    return Casting(caster, spell, targets, units, further_motes, mote_source, breaks_spell, form.aim_tile)


def compute_casting_costs(campaign: GameState, casting: Casting) -> dict[str, int]:
    spell = casting.spell
    costs = usage.compute_costs(campaign, casting.caster, compile_spell(campaign, spell), casting.units)
    further_motes = spell.break_motes - spell.motes if casting.breaks_spell else casting.further_motes
    return costs | {"motes": costs.get("motes", 0) + further_motes}


def get_cost_error(campaign: GameState, casting: Casting) -> str:
    """Return why `casting` cannot be paid for, or "" if it can."""
    for key, amount in compute_casting_costs(campaign, casting).items():
        if amount > (available := get_power_rules(campaign.game).get_available(campaign, casting.caster, key)):
            return f"{casting.spell.name} costs {amount} {key.replace('will', 'Will')}, with {available} left."
    return ""


def _spend_turn(context: GameContext, caster: Character, spell: Spell, forfeit_reason: str = "") -> None:
    """The circle's Charm is the turn's Charm, and no Combo holds it, so no other can be used."""
    charm_name = context.rulebook.get_circle(spell).charm or spell.name
    turn = action_economy.get_turn(context, caster).with_turn_spent(forfeit_reason=forfeit_reason)
    action_economy.set_turn(context, caster, replace(turn, charms=(charm_name,)))


def _require_free_turn(context: GameContext, caster: Character, spell: Spell) -> None:
    campaign = context.campaign
    context.require_able(caster)
    if shaping := find_shaping(campaign, caster):
        rule = f"{caster.name} is shaping {shaping.spell}, which is released on turn {shaping.release_turn}."
        context.require_rule(False, rule, "Pass the turn with “next”.", code="shaping")
    if not campaign.fight.round:
        return
    if not spell.break_motes or campaign.find_effect(caster, CLINCHED):
        action_economy.require_unclinched_turn(context, caster)
    action_economy.require_undeclared(context, caster, spell.name)
    rule = f"{caster.name} has used a Charm this turn, and sorcery joins no Combo."
    context.require_rule(not action_economy.get_turn(context, caster).charms, rule, code="cannot_pay")


def cast_spell(context: GameContext, casting: Casting) -> None:
    campaign, caster, spell = context.campaign, casting.caster, casting.spell
    _require_free_turn(context, caster, spell)
    error_message = get_cost_error(campaign, casting)
    context.require_rule(not error_message, error_message, code="cannot_pay")
    costs = compute_casting_costs(campaign, casting)
    _spend_turn(context, caster, spell, "" if campaign.fight.active_id == caster.id else "aborted")
    essence.spend_motes(context, caster, spell.name, costs["motes"], casting.mote_source)
    essence.spend_willpower(context, caster, costs.get("willpower", 0), "on it")
    if levels := costs.get("health"):
        damage.mark_levels(context, caster, levels, "lethal", "pays")
        context.run_triggers()
    if spell.break_motes:
        context.emit_event(PowerUsed(caster, spell.name))
        (_break_spell if casting.breaks_spell else _raise_shield)(context, casting)
        return
    release_turn = campaign.fight.round + count_shaping_turns(context.rulebook, spell)
    target_ids = tuple([target.id for target in casting.targets])
    shaping = Shaping(
        spell.name,
        target_ids,
        release_turn,
        casting.units,
        costs["motes"],
        casting.aim_tile,
        casting.is_aimed_at_release,
    )
    # A preview shows the odds of the release, as if nothing changed before it.
    if not campaign.fight.round or context.roller.reports_outcomes:
        _run_spell(context, caster, shaping)
    elif context.game.get_status(campaign, caster) == "up":
        campaign.set_state(caster, replace(campaign.get_state(caster), shaping=shaping))
        is_first_circle = context.rulebook.get_circle(spell).rank == 1
        origin = (
            "public" if is_first_circle else context.rulebook.get_setting_origin("shaping_turns_per_circle", "house")
        )
        effect = Effect("", caster.id, SHAPING, Expiration("end", release_turn, caster.id), origin=origin)
        effects.add_effect(context, replace(effect, triggers=("on damage: keep shaping",)))


def _end_shaping(context: GameContext, caster: Character) -> None:
    effects.end_effect(context, context.campaign.find_effect(caster, SHAPING))
    context.campaign.set_state(caster, replace(context.campaign.get_state(caster), shaping=None))


def _lose_spell(context: GameContext, caster: Character, shaping: Shaping) -> None:
    """A caster whose turn is still to come may act on it."""
    context.log.add_message(caster, f" loses {shaping.spell}.")
    _end_shaping(context, caster)
    if caster.id not in context.campaign.fight.started_ids and not context.campaign.find_effect(caster, CLINCHED):
        action_economy.set_turn(context, caster, TurnState())


def roll_to_keep_spell(context: GameContext, caster: Character, levels: int) -> None:
    if not (shaping := find_shaping(context.campaign, caster)):
        return
    settings = context.rulebook.settings
    if context.game.get_status(context.campaign, caster) == "up":
        context.begin_roll(caster, "check")
        stats, difficulty = get_combatant(context.campaign, caster).stats, settings.shaping_difficulty + levels
        roll = stats.build_check(caster, "to keep the spell", stats.compute_pool("Wits", "Occult"), difficulty)
        result = context.roller.make_roll(roll)
        if result.successes >= difficulty:
            return
        if result.is_botch:
            context.log.add_gm_message(f"{caster.name} botched {shaping.spell}: the Storyteller decides what happens.")
    _lose_spell(context, caster, shaping)
    if settings.lost_spell_refund:
        essence.regain_motes(context, caster, shaping.motes)


def reserve_turn(context: GameContext, caster: Character) -> None:
    """Spend the new turn of a caster who is still shaping, so that no defence or Charm can take it."""
    spell = find_shaped_spell(context.campaign, caster)
    is_able = context.game.get_status(context.campaign, caster) == "up"
    if spell and is_able and not context.campaign.find_effect(caster, CLINCHED):
        _spend_turn(context, caster, spell)
    else:
        _end_shaping(context, caster)


def continue_shaping(context: GameContext, caster: Character) -> None:
    """Start the caster's turn, and release the spell if it is due."""
    if not (shaping := find_shaping(context.campaign, caster)):
        return
    if context.campaign.find_effect(caster, CLINCHED):
        _lose_spell(context, caster, shaping)
    elif (turn_count := shaping.release_turn - context.campaign.fight.round) > 0:
        context.log.add_message(caster, f" shapes {shaping.spell}: {format_count(turn_count, 'turn')} to its release.")
    else:
        _release_spell(context, caster, shaping)


def settle_shaping(context: GameContext, caster: Character) -> None:
    """For a caster who leaves the fight: release a spell that harms nobody, and drop any other."""
    shaping, spell = find_shaping(context.campaign, caster), find_shaped_spell(context.campaign, caster)
    if shaping and spell and not compile_spell(context.campaign, spell).is_harmful:
        _release_spell(context, caster, shaping)
    elif shaping:
        _lose_spell(context, caster, shaping)
    else:
        _end_shaping(context, caster)


def _release_spell(context: GameContext, caster: Character, shaping: Shaping) -> None:
    _end_shaping(context, caster)
    if shaping.spell in context.rulebook.spells and context.game.get_status(context.campaign, caster) == "up":
        context.log.add_message(caster, f" releases {shaping.spell}.")
        _run_spell(context, caster, _update_targets(context.campaign, caster, shaping))


def _update_targets(campaign: GameState, caster: Character, shaping: Shaping) -> Shaping:
    """Return `shaping` with those whom its area catches now."""
    definition = compile_spell(campaign, campaign.rulebook.spells[shaping.spell])
    reach = get_power_rules(campaign.game).get_reach(campaign, caster, definition)
    targets: Sequence[Character] | None = None
    if campaign.battle_map and reach.area and shaping.aim_tile:
        targets = list_area_victims(campaign, caster, shaping.aim_tile, reach)
    elif campaign.battle_map and reach.area and shaping.is_aimed_at_release:
        enemies = [each for each in campaign.list_participants() if each.side != caster.side]
        enemies = [each for each in enemies if campaign.game.get_status(campaign, each) == "up"]
        targets = choose_targets(campaign, caster, definition, enemies)
    if targets is None:
        return shaping
    targets = sorted(targets, key=lambda each: (campaign.is_secret(each), each.id not in shaping.target_ids[:1]))
    return replace(shaping, target_ids=tuple([each.id for each in targets]))


def _run_spell(context: GameContext, caster: Character, shaping: Shaping) -> None:
    campaign, spell, targets = context.campaign, context.rulebook.spells[shaping.spell], []
    for target in filter(None, [campaign.get_entity(CHARACTERS, each) for each in shaping.target_ids]):
        if target.id != caster.id and (shield := _find_shield(campaign, target, spell)):
            context.log.add_message(target, f"'s {shield.name} stops {spell.name}.", origin=shield.origin)
        else:
            targets.append(target)
    declaration = usage.PowerDeclaration(caster, compile_spell(campaign, spell), targets, shaping.units)
    run = usage.pay_for_power(context, declaration, shaping)
    if spell.until_sunrise_or_sunset:
        seconds_since = (campaign.clock.seconds - context.rulebook.settings.sunrise_hour * HOUR) % _HALF_DAY
        run.parent_expiration = effects.expire_after_seconds(campaign, _HALF_DAY - seconds_since)
    usage.run_power_steps(run, targets)


def can_counter(rulebook: Rules, countermagic: Spell, spell: Spell) -> bool:
    return rulebook.get_circle(countermagic).rank >= rulebook.get_circle(spell).rank


def _list_spell_effects(campaign: GameState, character: Character) -> list[tuple[Spell, Effect]]:
    """Return the effects on `character` that are named after a spell, oldest first."""
    spells = campaign.rulebook.spells
    return [
        (spell, effect)
        for effect in campaign.list_effects(character)
        if (spell := spells.get(effect.label) or spells.get(effect.label.rpartition(" (")[0]))
    ]


def _find_shield(campaign: GameState, target: Character, spell: Spell) -> Spell | None:
    shields = [each for each, _ in _list_spell_effects(campaign, target) if each.break_motes]
    return next((each for each in shields if can_counter(campaign.rulebook, each, spell)), None)


def _raise_shield(context: GameContext, casting: Casting) -> None:
    campaign, spell = context.campaign, casting.spell
    expiration = (
        Expiration("round", campaign.fight.round + 1)
        if campaign.fight.round
        else effects.expire_after_seconds(campaign, 2 * damage.TURN_SECONDS)
    )
    effects.apply_effect(context, casting.caster, spell.name, expiration, _SHIELD_MODIFIERS, origin=spell.origin)


def _break_spell(context: GameContext, casting: Casting) -> None:
    """Break the spell that the target is shaping, else the newest one on the target."""
    campaign, rulebook, (target,) = context.campaign, context.rulebook, casting.targets
    shaping, spell_effects = find_shaping(campaign, target), _list_spell_effects(campaign, target)
    shaped_spell = find_shaped_spell(campaign, target)
    spells = [*filter(None, [shaped_spell]), *[spell for spell, _ in reversed(spell_effects)]]
    if not (spell := next((each for each in spells if can_counter(rulebook, casting.spell, each)), None)):
        rule = f"{target.name} has no spell that {casting.spell.name} can break."
        context.require_rule(False, rule, "It stops its own circle and lower ones.", code="no_spell")
        return
    reach = build_break_definition(campaign, casting.caster, casting.spell).range
    reach_text = redact_text(casting.caster, f" (reach {reach})")
    context.log.add_message(casting.caster, f" breaks {spell.name}", reach_text, ".", origin=casting.spell.origin)
    if shaping and spell is shaped_spell:
        _lose_spell(context, target, shaping)
        return
    for other, effect in spell_effects:
        effects.end_effect(context, effect if other is spell else None)
