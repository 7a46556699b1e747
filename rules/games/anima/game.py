"""The `Game` implementation for Anima: Beyond Fantasy."""

from collections.abc import Collection, Sequence
from typing import Any

from tableside.rules.commands.registry import build_command_registry
from tableside.rules.dice.term import Term, Verdict
from tableside.rules.engine import effects
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.durations import DAY, HOUR
from tableside.rules.engine.entities import Character, Effect, Expiration, Request, TurnSlot
from tableside.rules.engine.events import ROLL_ROLES, RollRole
from tableside.rules.engine.game_interface import ActivityLevel, CharacterStatus, Game, Meter, PowerStatus, TimedHazard
from tableside.rules.engine.prompts import Option
from tableside.rules.engine.transaction import Transaction
from tableside.rules.errors import RuleError
from tableside.rules.games.anima import action_economy, damage, dice_terms, recovery, trait_checks
from tableside.rules.games.anima.attack.declaration import CHARGING
from tableside.rules.games.anima.builder.sheet_builder import AnimaBuilder
from tableside.rules.games.anima.card_stats import list_card_stats
from tableside.rules.games.anima.casting import zeon
from tableside.rules.games.anima.casting.power_status import iter_power_statuses
from tableside.rules.games.anima.combatant import (
    GameContext,
    GameState,
    build_initiative_roll,
    get_combatant,
    get_stats,
)
from tableside.rules.games.anima.commands import COMMANDS
from tableside.rules.games.anima.costs import ClassHistory
from tableside.rules.games.anima.dice_terms.open_rolls import AbilityCheck
from tableside.rules.games.anima.equipment import UNARMED
from tableside.rules.games.anima.map_rules import AnimaMapRules
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import DAMAGE_TYPES, Rules
from tableside.rules.games.anima.state import CONTROLLED, NEW_TURN, TIMED_CONDITIONS, State
from tableside.rules.modifiers import Modifier, sum_modifiers
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import DerivedStat, Sheet
from tableside.rules.text import format_count
lazy from tableside.rules.games.anima import fumbles
lazy from tableside.rules.games.anima.casting import concentration, maintenance
lazy from tableside.rules.games.anima.ki import accumulation as ki_accumulation
lazy from tableside.rules.games.anima.ki import designer
lazy from tableside.rules.games.anima.powers import activation
lazy from tableside.rules.games.anima.powers.power_rules import AnimaPowerRules
lazy from tableside.rules.games.anima.summoning import checks as summoning_checks
lazy from tableside.rules.games.anima.tactics import AnimaTactics

_LIFE_POINTS_OPTION = Option("lp", "Life Points", short_name="lp")
_POOL_AND_PENALTY_OPTIONS = (
    Option("fatigue", "Fatigue"),
    Option("pain", "Pain"),
    Option("injury", "Injury"),
    Option("zeon", "Zeon"),
    Option("ki", "Ki", "of each pool"),
    Option("pp", "Psychic Points", short_name="pp"),
)
_ROLES_BY_STAT: dict[str, tuple[RollRole, ...]] = {
    **dict.fromkeys(("attack", "damage", "projection", "penetration", "critical", "aim", "counterattack"), ("attack",)),
    **dict.fromkeys(("defence", "block", "dodge", "armor", "armor_layer", "free_defences"), ("defense",)),
    **dict.fromkeys(("resistance", "secondary", "characteristic", "potential"), ("check",)),
    "initiative": ("initiative",),
    "ma": (),
}
_DEMO_HEROES = {"Celia": "Warrior", "Takeo": "Technician", "Nyx": "Shadow", "Orsolo": "Apprentice"}


def _has_spent_attacks_early(campaign: GameState, character: Character) -> bool:
    """Return whether counterattacks have spent every attack of `character` before their turn."""
    combatant = get_combatant(campaign, character)
    is_waiting = character.id not in (*campaign.fight.finished_ids, campaign.fight.active_id)
    has_attacks = not combatant.turn.declared_attack_count or any(action_economy.count_remaining_attacks(combatant))
    return is_waiting and not has_attacks


def _set_changed_state(context: GameContext, character: Character, state: State) -> None:
    """Store `state` only if it differs, so that a default state is not written to the log."""
    if state != context.campaign.get_state(character):
        context.campaign.set_state(character, state)


def _settle_casting(context: GameContext, character: Character) -> State:
    """End the round for a caster, and return the new state."""
    zeon.store_gain(context, character)
    concentration.settle_concentration(context, character)
    maintenance.lower_innate_powers(context, character)
    state = context.campaign.get_state(character)
    is_casting = bool(state.accumulation or state.concentration or state.turn.casting) and not state.turn.attack_count
    return context.campaign.set_state(character, replace(state, is_casting=is_casting))


class Anima(Game[Rules, State, Profile]):
    key = "anima"
    rulebook_type = Rules
    create_builder = AnimaBuilder
    state_type = State
    round_label = "Turn"
    award_label = "XP"
    round_seconds = 3
    rerolls_initiative = True
    stats = (
        Option("all", "all actions"),
        Option("physical", "physical actions"),
        Option("attack", "Attack"),
        Option("defence", "Block and Dodge"),
        Option("block", "Block alone"),
        Option("dodge", "Dodge"),
        Option("initiative", "Initiative"),
        Option("damage", "damage"),
        Option("armor", "Armor Type"),
        Option("penetration", "penetration", "lowers the target's Armor Type"),
        Option("armor_layer", "armor layer", "combines with the other layers"),
        Option("critical", "critical level"),
        Option("aim", "aim", "offsets the penalty of an aimed attack"),
        Option("counterattack", "counterattacks"),
        Option("free_defences", "free defences", "further defences in a turn without a penalty"),
        Option("resistance", "Resistances"),
        Option("secondary", "secondary abilities"),
        Option("characteristic", "characteristic checks"),
        Option("projection", "projections"),
        Option("potential", "psychic potential"),
        Option("ma", "Magic Accumulation"),
        Option(effects.HEALTH_STAT, "maximum Life Points"),
    )
    damage_kinds = (
        _LIFE_POINTS_OPTION,
        Option("plain", "Plain", "Life Points, with no critical"),
        *_POOL_AND_PENALTY_OPTIONS,
        *(Option(kind, kind, "Life Points; no armor comes off") for kind in DAMAGE_TYPES),
    )
    heal_kinds = (_LIFE_POINTS_OPTION, *_POOL_AND_PENALTY_OPTIONS)
    rests = {"night": 8 * HOUR, "day": DAY}
    commands = COMMANDS
    demo_name = "The Toll Bridge"
    demo_lines = (
        *(f"create {name} from={class_name}" for name, class_name in _DEMO_HEROES.items()),
        *(f"lock {name}" for name in _DEMO_HEROES),
        "add Bandit x3 grade=Thug",
        "add Sniper grade=Archer",
        "add Captain level=2",
        "init Celia 185",
        "init Nyx 160",
        "init b1 155",
        "start",
    )

    demo_map_lines = ('map new 16 10 river seed=7 title="The toll bridge"', "place foes 12,5", "place Celia,b1 8,5")
    map_rules = AnimaMapRules()
    build_profile = staticmethod(Profile)
    prepare_check = staticmethod(trait_checks.prepare_check)

    def parse_check(self, rulebook: Rules, line: str) -> Term[Any] | None:
        term = dice_terms.parse_check(line)
        if isinstance(term, AbilityCheck):
            return replace(term, tie_passes=rulebook.settings.tie_passes)
        return term

    def get_round_seconds(self, rulebook: Rules) -> int:
        return rulebook.settings.turn_seconds

    # Views

    def create_power_rules(self) -> AnimaPowerRules:
        return AnimaPowerRules(self)

    def list_roll_roles(self, stat_key: str) -> Collection[RollRole]:
        return _ROLES_BY_STAT.get(stat_key, ROLL_ROLES)

    def create_tactics(self) -> AnimaTactics:
        return AnimaTactics()

    def list_meters(self, campaign: GameState, character: Character) -> Sequence[Meter]:
        combatant = get_combatant(campaign, character)
        styles: dict[str, Any] = {"fatigue": "pips", "zeon": "bar"}
        meters = [
            Meter("lp", "LP", combatant.life_points, combatant.max_life_points, lower_limit=combatant.death_threshold),
            *(
                Meter(key, label, combatant.get_remaining_points(key), size, styles.get(key, "number"))
                for key, (label, size) in combatant.profile.pools.items()
            ),
            *(ki_accumulation.iter_meters(combatant) if combatant.profile.can_accumulate_ki else ()),
        ]
        if combatant.profile.can_accumulate_zeon:
            total, reserve = zeon.get_accumulated_zeon(combatant), combatant.get_remaining_points("zeon")
            meters.append(Meter(zeon.METER_KEY, "Accumulated Zeon", total, reserve, "number", is_drawn=False))
        return meters

    def list_power_statuses(self, campaign: GameState, character: Character) -> Sequence[PowerStatus]:
        return list(iter_power_statuses(campaign, get_combatant(campaign, character)))

    def get_status(self, campaign: GameState, character: Character) -> CharacterStatus:
        return get_combatant(campaign, character).status

    def list_tags(self, campaign: GameState, character: Character) -> Sequence[str]:
        combatant = get_combatant(campaign, character)
        if combatant.status == "dead":
            return ["dead"]
        if combatant.status == "down":
            return ["near death"] if combatant.life_points < 0 else []
        halt_reason = combatant.turn.halt_reason or (
            "no attack left" if _has_spent_attacks_early(campaign, character) else ""
        )
        is_reloading = combatant.state.is_reloading(combatant.held_equipment.main.name, campaign.fight.round)
        penalties = [f"{penalty.reason} {penalty.amount}" for penalty in combatant.stats.health_penalties]
        resistance = "Damage Resistance" if combatant.profile.has_damage_resistance else ""
        return [tag for tag in (halt_reason, *penalties, "reloading" if is_reloading else "", resistance) if tag]

    def describe_economy(self, campaign: GameState, character: Character) -> tuple[str, str]:
        combatant = get_combatant(campaign, character)
        if not campaign.fight.round or combatant.status != "up" or not campaign.get_slot(character):
            return "", ""
        remaining_actions, turn = action_economy.count_remaining_actions(combatant), combatant.turn
        text_parts = [f"{format_count(remaining_actions, 'action')} left"]
        if remaining_actions and turn.penalized_action_count:
            text_parts[0] += f" (next at {action_economy.get_action_penalty(turn.penalized_action_count).amount})"
        if turn.declared_attack_count and not turn.halt_reason and not _has_spent_attacks_early(campaign, character):
            text_parts.append(format_count(sum(action_economy.count_remaining_attacks(combatant)), "attack"))
        if turn.defense_count:
            text_parts.append(f"next defence at {combatant.stats.repeated_defense_penalty.amount}")
        # A narrow roster fits either the pips or the halt reason, which is more informative.
        pips = "◆" * remaining_actions + "◇" * (combatant.profile["Actions"] - remaining_actions)
        return "" if turn.halt_reason else pips, ", ".join(text_parts)

    def list_card_stats(self, campaign: GameState, character: Character) -> Sequence[DerivedStat]:
        return list_card_stats(get_stats(campaign, character))

    def describe_sheet(self, rulebook: Rules, sheet: Sheet) -> str:
        class_history = ClassHistory(rulebook, sheet, {})
        classes = "/".join(class_period.character_class.name for class_period in class_history.class_periods)
        return f"{classes or 'Level'} {class_history.level}"

    # Commands

    def run_attack(self, context: GameContext) -> None:
        activation.run_attack(context)

    def use_power(self, context: GameContext) -> None:
        activation.use_power(context)

    def apply_damage(self, context: GameContext, character: Character, amount: int, kind: str) -> None:
        if kind in damage.WOUND_KINDS:
            damage.apply_wound(context, character, amount)
        elif kind == "plain":
            damage.apply_plain_damage(context, character, amount)
        else:
            self._change_resource(context, character, -amount, kind)

    def apply_healing(self, context: GameContext, character: Character, amount: int, kind: str) -> None:
        if kind == "lp":
            damage.heal_character(context, character, amount)
        else:
            self._change_resource(context, character, amount, kind)

    def _change_resource(self, context: GameContext, character: Character, delta: int, kind: str) -> None:
        if kind in ("pain", "injury"):
            pain, injury = (-delta, 0) if kind == "pain" else (0, -delta)
            damage.change_penalties(context, character, pain, injury)
            return
        pools = damage.list_pools(context.campaign.get_profile(character), kind)
        if not pools:
            raise RuleError(
                f"{character.name} has no “{kind}” pool.", "Give them a power that is paid from it.", code="no_pool"
            )
        for pool in pools:
            damage.change_pool(context, character, pool, delta)

    def set_meter(self, context: GameContext, character: Character, key: str, value: int) -> None:
        if key == "lp":
            damage.set_life_points(context, character, value)
            # Setting Life Points is how the GM reverses a death.
            context.campaign.set_state(character, replace(context.campaign.get_state(character), is_dead=False))
        elif key == zeon.METER_KEY:
            zeon.set_accumulated_zeon(context, character, value)
        elif key.startswith("accumulated_ki"):
            ki_accumulation.set_accumulated(context, character, key.removeprefix("accumulated_"), value)
        else:
            damage.set_pool(context, character, key, value)

    def grant_design(self, context: GameContext, character: Character, request: Request) -> None:
        designer.grant_technique(context, character, request)

    def award_experience(self, context: GameContext, character: Character, amount: int) -> None:
        profile = context.campaign.get_profile(character)
        before = profile.level
        if amount > 0 and profile["XP per award"] and context.rulebook.settings.adjusts_awards:
            total = sum_modifiers(Modifier("award", amount), *profile.list_permanent_modifiers("XP per award"))
            context.explain_total("XP", total, character)
            amount = max(0, total.total)
        super().award_experience(context, character, amount)
        if (level := context.campaign.get_profile(character).level) != before:
            context.log.add_message(
                character, " is now ", redact_text(character, f"level {level}", "of another level"), "."
            )

    def get_condition_duration(self, campaign: GameState, character: Character, label: str) -> Expiration | None:
        if label in TIMED_CONDITIONS:
            return effects.UNTIL_REMOVED
        if label in (CHARGING, action_economy.DRAWING) and campaign.fight.round:
            return action_economy.get_turn_expiration(campaign)
        return None

    def on_effect_applied(self, context: GameContext, character: Character, effect: Effect) -> None:
        if effect.label in action_economy.STANCES:
            action_economy.end_other_stances(context, character, effect.label)

    def record_gm_hint(
        self, campaign: Transaction[Rules, State, Profile], character: Character, verdict: Verdict
    ) -> None:
        fumbles.mark_fumbler(campaign, character, "disastrous" if "disastrous" in verdict.gm_hint else "harmful")

    # Turn order

    def roll_initiative(self, context: GameContext, characters: Sequence[Character]) -> Sequence[TurnSlot]:
        campaign = context.campaign
        rolling = [character for character in characters if self.get_status(campaign, character) == "up"]
        results = context.roller.roll_all([build_initiative_roll(campaign, character) for character in rolling])
        slots = {
            character.id: self.create_slot(campaign, character, result.total, result.is_fumble)
            for character, result in zip(rolling, results, strict=True)
        }
        return [slots.get(each.id) or TurnSlot(each.id, None, (-1, -int(each.id))) for each in characters]

    def create_slot(
        self, campaign: GameState, character: Character, initiative: int, is_fumble: bool = False
    ) -> TurnSlot:
        base_initiative = get_stats(campaign, character).initiative.total
        return TurnSlot(character.id, initiative, (int(not is_fumble), initiative, base_initiative, -int(character.id)))

    def has_actions(self, campaign: GameState, character: Character) -> bool:
        combatant = get_combatant(campaign, character)
        return bool(
            action_economy.count_remaining_actions(combatant) or any(action_economy.count_remaining_attacks(combatant))
        )

    def on_fight_joined(self, context: GameContext, character: Character) -> None:
        _set_changed_state(
            context,
            character,
            replace(context.campaign.get_state(character).leave_fight(), treatment_count=0, mended_life_points=0),
        )

    def on_round_start(self, context: GameContext) -> None:
        campaign = context.campaign
        for character in campaign.list_participants():
            state = campaign.get_state(character)
            if state.accumulation:
                zeon.add_gain(context, character)
            if state.ki:
                ki_accumulation.begin_turn(context, character)
        if campaign.has_active_effects:
            maintenance.review_maintained_powers(context)
        context.emit_event(action_economy.SurprisesFound())

    def on_turn_end(self, context: GameContext, character: Character) -> None:
        zeon.settle_casting(context, character)

    def on_round_end(self, context: GameContext) -> None:
        seconds = self.get_round_seconds(context.rulebook)
        for character in context.campaign.list_participants():
            state, casting = context.campaign.get_state(character), None
            if state.accumulation or state.concentration or state.turn.casting or state.is_casting:
                casting = zeon.carry_overdraft(context, character)
                state = _settle_casting(context, character)
            if state.ki:
                state = ki_accumulation.end_turn(context, character)
            if state.turn != NEW_TURN:
                context.campaign.set_state(character, replace(state, turn=state.turn.build_next_turn(casting)))
            recovery.advance_conditions(context, character, seconds, turn_count=1)

    def on_fight_left(self, context: GameContext, character: Character) -> None:
        if (state := context.campaign.get_state(character)).accumulation or state.concentration or state.turn.casting:
            maintenance.lower_innate_powers(context, character)
            zeon.stop_accumulating(context, character)
            concentration.settle_concentration(context, character)
        _set_changed_state(context, character, context.campaign.get_state(character).leave_fight())

    # Time

    def pass_time(self, context: GameContext, character: Character, seconds: int, activity: ActivityLevel) -> None:
        recovery.pass_time(context, character, seconds, activity)
        if control := context.campaign.find_effect(character, CONTROLLED):
            summoning_checks.repeat_control_checks(context, character, control, seconds)

    def on_scene_end(self, context: GameContext, character: Character) -> None:
        """Clear pain and retrieve a thrown weapon."""
        state = context.campaign.get_state(character)
        weapon_name = "" if state.wielded_weapon == UNARMED else state.wielded_weapon
        _set_changed_state(context, character, replace(state, pain=0, wielded_weapon=weapon_name))

    def get_next_hazard(self, campaign: GameState, character: Character) -> TimedHazard | None:
        return recovery.find_next_hazard(get_combatant(campaign, character))


GAME = Anima(build_command_registry)
