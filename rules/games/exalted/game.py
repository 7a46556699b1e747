"""Exalted's implementation of the `Game` interface."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from tableside.rules.commands.registry import build_command_registry
from tableside.rules.dice.term import Term
from tableside.rules.engine import effects
from tableside.rules.engine.durations import DAY, HOUR, WEEK
from tableside.rules.engine.entities import Character, Effect, Expiration
from tableside.rules.engine.events import RollRole
from tableside.rules.engine.game_interface import CharacterStatus, Game, Meter
from tableside.rules.engine.prompts import Option
from tableside.rules.games.exalted import action_economy, damage, dice_terms, essence, powers, recovery, trait_checks
from tableside.rules.games.exalted.builder.sheet_builder import ExaltedBuilder
from tableside.rules.games.exalted.card_stats import list_card_stats
from tableside.rules.games.exalted.combatant import (
    CLINCHED,
    DARK,
    IMMATERIAL,
    PRONE,
    STUNNED,
    TERRIFYING,
    UNAWARE,
    UNBALANCED,
    GameContext,
    GameState,
    get_combatant,
)
from tableside.rules.games.exalted.commands import COMMANDS, run_attack
from tableside.rules.games.exalted.health_track import list_boxes
from tableside.rules.games.exalted.map_rules import ExaltedMapRules
from tableside.rules.games.exalted.profile import MOTE_POOLS, Profile, build_profile, find_caste
from tableside.rules.games.exalted.schema import DAMAGE_TYPES, Rules
from tableside.rules.games.exalted.state import MAX_LIMIT, State, TurnState
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import DerivedStat, Sheet
from tableside.rules.text import format_count, normalize_name
lazy from tableside.rules.games.exalted import sorcery, virtues
lazy from tableside.rules.games.exalted.power_rules import ExaltedPowerRules
lazy from tableside.rules.games.exalted.tactics.turn_planner import ExaltedTactics

FULL_BANNER_MOTES = 16

_ROLL_ROLES_BY_STAT: dict[str, tuple[RollRole, ...]] = {
    "dice": ("attack", "defense", "check"),
    "physical": ("attack", "defense", "check"),
    "initiative": ("initiative",),
    **dict.fromkeys(("attack", "damage", "unarmed_damage"), ("attack",)),
    **dict.fromkeys(("social", "athletics"), ("check",)),
    **dict.fromkeys(("lethal_soak", "bashing_soak", "lethal_hardness", "bashing_hardness"), ("defense",)),
    **dict.fromkeys(("dodge", "parry", "soak", "cover"), ("defense",)),
}
_DAMAGE_KIND_OPTIONS = (
    Option("lethal", "lethal", short_name="l"),
    Option("bashing", "bashing", short_name="b"),
    Option("aggravated", "aggravated", short_name="a"),
    Option("motes", "motes", "personal first"),
    *(Option(pool, pool, "motes") for pool in MOTE_POOLS),
    Option("willpower", "Willpower", short_name="wp"),
    Option("limit", "Limit"),
    Option("resonance", "Resonance"),
    Option("paradox", "Paradox"),
)
_TRACK_LABELS_BY_KIND = {"limit": "", "resonance": "Resonance", "paradox": "Paradox"}
_MOTE_POOLS_BY_KIND: dict[str, Sequence[str]] = {"motes": MOTE_POOLS} | {pool: [pool] for pool in MOTE_POOLS}
_MOTE_POOL_LABELS = {"personal": "Personal", "peripheral": "Periph."}
_DEMO_HERO_CASTES = {"Mirel": "Dawn", "Oshan": "Zenith", "Tesk": "Twilight", "Vey": "Night"}


class Exalted(Game[Rules, State, Profile]):
    key = "exalted"
    rulebook_type = Rules
    create_builder = ExaltedBuilder
    state_type = State
    round_label = "Turn"
    round_seconds = damage.TURN_SECONDS
    rerolls_initiative = True
    stats = (
        Option("dice", "every dice pool"),
        Option("attack", "attack dice"),
        Option("dodge", "dodge dice"),
        Option("parry", "parry dice"),
        Option("damage", "raw damage"),
        Option("soak", "soak"),
        Option("cover", "successes taken off attackers"),
        Option("initiative", "initiative"),
        Option(effects.HEALTH_STAT, "health levels"),
        Option("physical", "Physical dice"),
        Option("social", "Social dice"),
        Option("athletics", "Athletics dice"),
        Option("wounds", "dice of wound penalty ignored"),
        Option("unarmed_damage", "bare-handed damage"),
        *(
            Option(f"{kind}_{stat}", f"{kind} {stat}")
            for stat in ("soak", "hardness")
            for kind in ("lethal", "bashing")
        ),
    )
    damage_kinds = (replace(_DAMAGE_KIND_OPTIONS[0], short_name="health"), *_DAMAGE_KIND_OPTIONS[1:])
    heal_kinds = (
        Option("levels", "levels", "bashing, then lethal", "health"),
        *_DAMAGE_KIND_OPTIONS,
        Option("fever", "fever", "cures it"),
    )
    rests = {"night": 8 * HOUR, "day": DAY, "week": WEEK}
    commands = COMMANDS
    demo_name = "Night of Knives"
    demo_lines = (
        *(f"create {name} from={caste}" for name, caste in _DEMO_HERO_CASTES.items()),
        *(f"lock {name}" for name in _DEMO_HERO_CASTES),
        "use Anima by=Mirel motes=peripheral",
        "add Captain grade=Dynast",
        "add Soldier x3",
        "add Archer grade=Archer",
        "mount Captain Warhorse",
        "damage Oshan 2 bashing",
        "init Mirel 22",
        "start",
    )

    demo_map_lines = ('map new 16 10 forest seed=2 title="The garden"', "place foes 11,5", "place Mirel,s1 8,5")
    map_rules = ExaltedMapRules()
    build_profile = staticmethod(build_profile)
    run_attack = staticmethod(run_attack)
    use_power = staticmethod(powers.use_power)
    prepare_check = staticmethod(trait_checks.prepare_check)
    roll_initiative = staticmethod(trait_checks.roll_initiative)
    create_slot = staticmethod(trait_checks.create_slot)
    get_next_hazard = staticmethod(recovery.find_next_hazard)
    pass_time = staticmethod(recovery.pass_time)

    def parse_check(self, rulebook: Rules, line: str) -> Term[Any] | None:
        return dice_terms.parse_check(line)

    def create_power_rules(self) -> ExaltedPowerRules:
        return ExaltedPowerRules(self)

    def list_roll_roles(self, stat_key: str) -> Collection[RollRole]:
        return _ROLL_ROLES_BY_STAT.get(stat_key, ())

    def create_tactics(self) -> ExaltedTactics:
        return ExaltedTactics()

    def list_meters(self, campaign: GameState, character: Character) -> Sequence[Meter]:
        combatant = get_combatant(campaign, character)
        health, state = combatant.health, combatant.state
        meters = [Meter("health", "Health", health.remaining_levels, health.size, "boxes", list_boxes(health))]
        pools = combatant.profile.pool_names
        meters += [
            Meter(pool, _MOTE_POOL_LABELS[pool], combatant.get_remaining_motes(pool), combatant.compute_max_motes(pool))
            for pool in pools
        ]
        meters.append(
            Meter("willpower", "Willpower", combatant.remaining_willpower, max(0, combatant["Willpower"]), "pips")
        )
        if "peripheral" in pools:
            meters.append(Meter("anima", "Anima", state.banner, FULL_BANNER_MOTES, "number", upper_limit=999))
        if track := combatant.profile.character_type.track_label:
            meters.append(Meter(track.lower(), track, state.limit, MAX_LIMIT, "number", is_drawn=state.limit > 0))
        return meters

    def get_status(self, campaign: GameState, character: Character) -> CharacterStatus:
        state = campaign.get_state(character)
        if state.is_dead:
            return "dead"
        return get_combatant(campaign, character).status if state.bashing or state.lethal or state.aggravated else "up"

    def list_tags(self, campaign: GameState, character: Character) -> Sequence[str]:
        combatant = get_combatant(campaign, character)
        state, health, stage = combatant.state, combatant.health, combatant.banner_stage
        if state.is_dead:
            return ["dead"]
        if health.is_dying:
            return [f"dies in {format_count(damage.compute_turns_to_live(combatant), 'turn')}"]
        tags = [
            health.penalty and f"wounds {health.penalty}" if health.remaining_levels else "unconscious",
            stage and f"anima {stage.name}",
            state.shaping and "Shaping" in combatant.effect_labels and f"casting {state.shaping.spell}",
            "Limit Break" in combatant.effect_labels and f"Flaw: {virtues.get_flaw(combatant).name}",
            state.mount and "mounted",
            state.controls_clinch and CLINCHED in combatant.effect_labels and "in control",
            state.bleeding and "bleeding",
            state.fever and ("fatal fever" if state.is_fever_fatal else "fever"),
            state.fatigue and f"fatigue {state.fatigue}",
        ]
        return [tag for tag in tags if isinstance(tag, str) and tag]

    def describe_economy(self, campaign: GameState, character: Character) -> tuple[str, str]:
        combatant = get_combatant(campaign, character)
        if not campaign.fight.round or combatant.status != "up" or not campaign.get_slot(character):
            return "", ""
        return action_economy.describe_economy(combatant, is_waiting=campaign.fight.active_id != character.id)

    def list_card_stats(self, campaign: GameState, character: Character) -> Sequence[DerivedStat]:
        return list_card_stats(get_combatant(campaign, character).stats)

    def describe_sheet(self, rulebook: Rules, sheet: Sheet) -> str:
        caste = find_caste(rulebook, sheet)
        kind = "Extra" if sheet["extra"] else sheet.choices.get("type", "")
        return f"{caste.name} {kind}" if caste else kind

    def apply_damage(self, context: GameContext, character: Character, amount: int, kind: str) -> None:
        if kind in DAMAGE_TYPES:
            powers.apply_direct_damage(context, character, amount, DAMAGE_TYPES[kind])
        elif kind in _MOTE_POOLS_BY_KIND and not context.campaign.get_profile(character).character_type.exalted:
            context.log.add_message(character, " has no motes.")
        elif kind in _MOTE_POOLS_BY_KIND:
            essence.spend_motes(context, character, "Essence", amount, _MOTE_POOLS_BY_KIND[kind][0])
        elif kind == "willpower":
            essence.spend_willpower(context, character, amount, "at the Storyteller's word")
        else:
            virtues.change_limit(context, character, amount, _TRACK_LABELS_BY_KIND[kind])

    def apply_healing(self, context: GameContext, character: Character, amount: int, kind: str) -> None:
        state, part_count = context.campaign.get_state(character), len(context.log.parts)
        if state.is_dead:
            context.log.add_message(character, " is dead, and beyond healing.")
        elif kind in _MOTE_POOLS_BY_KIND:
            essence.regain_motes(context, character, amount, pools=_MOTE_POOLS_BY_KIND[kind])
        elif kind == "willpower":
            essence.regain_willpower(context, character, amount)
        elif kind in _TRACK_LABELS_BY_KIND:
            virtues.change_limit(context, character, -amount, _TRACK_LABELS_BY_KIND[kind])
        elif kind == "fever" and state.fever:
            recovery.cure_fever(context, character)
        elif kind == "levels":
            damage.heal_levels(context, character, amount, "bashing", "lethal")
        elif kind in DAMAGE_TYPES:
            context.require_rule(
                kind != "aggravated", "Aggravated levels heal only with time: “rest”.", code="aggravated_damage"
            )
            damage.heal_levels(context, character, amount, DAMAGE_TYPES[kind])
        if len(context.log.parts) == part_count:
            context.log.add_message(character, " has nothing of that to recover.")

    def set_meter(self, context: GameContext, character: Character, key: str, value: int) -> None:
        combatant = get_combatant(context.campaign, character)
        state = combatant.state
        if key == "health":
            health = combatant.health
            level_delta = health.size - value - health.marked_count
            updated_health = (
                health.with_damage(level_delta, "lethal")
                if level_delta > 0
                else health.with_healing(-level_delta, *DAMAGE_TYPES.values())
            )
            state = replace(state.with_health(updated_health), is_dead=state.is_dead and not value)
        elif key in MOTE_POOLS:
            state = state.with_spent_motes(key, combatant.profile.max_motes[key] - value)
        elif key == "willpower":
            state = replace(state, spent_willpower=combatant["Willpower"] - value)
        else:
            state = replace(state, banner=value) if key == "anima" else replace(state, limit=value)
        context.campaign.set_state(character, state)

    def get_condition_duration(self, campaign: GameState, character: Character, label: str) -> Expiration | None:
        if label in (STUNNED, UNBALANCED):
            return damage.get_timed_duration(campaign, character, label)
        if label == UNAWARE:
            return Expiration("round", max(1, campaign.fight.round))
        if label in (DARK, IMMATERIAL):
            return effects.UNTIL_REMOVED
        return effects.UNTIL_SCENE_END if label == TERRIFYING else None

    def effect_accumulates(self, modifiers: Mapping[str, int]) -> bool:
        return "physical" in modifiers

    def apply_state_condition(self, context: GameContext, character: Character, label: str) -> bool:
        state = context.campaign.get_state(character)
        if normalize_name(label) != "bleeding" or state.is_dead:
            return False
        context.campaign.set_state(character, state.with_bleeding(damage.BLEEDING_THRESHOLD))
        context.log.add_message(character, " is bleeding.", origin="public")
        return True

    def on_effect_applied(self, context: GameContext, character: Character, effect: Effect) -> None:
        if effect.label == PRONE and context.campaign.get_state(character).mount:
            context.campaign.set_state(character, replace(context.campaign.get_state(character), mount=""))
            context.log.add_message(character, " is unhorsed.", origin="house")

    def has_actions(self, campaign: GameState, character: Character) -> bool:
        return bool(campaign.get_state(character).turn.remaining_actions)

    def takes_turn(self, campaign: GameState, character: Character) -> bool:
        return self.get_status(campaign, character) == "up" and not campaign.get_state(character).turn.forfeit_reason

    def on_turn_start(self, context: GameContext, character: Character) -> None:
        partner = damage.find_clinch_partner(context.campaign, character)
        if partner and not context.campaign.find_effect(partner, CLINCHED):
            damage.release_clinch(context, character)
        combatant = get_combatant(context.campaign, character)
        granted_actions = combatant.stats.granted_action_count
        if granted_actions and not combatant.turn.declared_actions:
            action_economy.set_turn(context, character, combatant.turn.with_granted_actions(granted_actions))
        if combatant.state.shaping:
            sorcery.continue_shaping(context, character)

    def on_turn_end(self, context: GameContext, character: Character) -> None:
        if self.get_status(context.campaign, character) == "up":
            action_economy.roll_mount_control(context, character)
            if not context.campaign.get_state(character).turn.declared_actions:
                action_economy.declare_actions(context, character, 1)

    def on_round_end(self, context: GameContext) -> None:
        for character in context.campaign.list_characters():
            self._reset_turn(context, character)
            state = context.campaign.get_state(character)
            if state.bleeding or state.fever or self.get_status(context.campaign, character) == "down":
                recovery.advance_hazards(context, character, self.round_seconds)
            if state.shaping:
                sorcery.reserve_turn(context, character)

    def _reset_turn(self, context: GameContext, character: Character) -> None:
        state = context.campaign.get_state(character)
        if state.turn != TurnState() or state.last_wound[0]:
            context.campaign.set_state(character, replace(state, turn=TurnState(), last_wound=(0, "lethal")))

    def on_fight_left(self, context: GameContext, character: Character) -> None:
        damage.release_clinch(context, character)
        if context.campaign.get_state(character).shaping:
            sorcery.settle_shaping(context, character)
        self._reset_turn(context, character)

    def on_scene_end(self, context: GameContext, character: Character) -> None:
        combatant = get_combatant(context.campaign, character)
        if combatant.state.is_infection_pending and not combatant.state.fever:
            recovery.roll_infection(context, character, recovery.compute_infection_difficulty(combatant))
        if combatant.banner_stage:
            context.log.add_message(character, "'s anima fades.", origin="house")
        self._reset_turn(context, character)
        # A Charm whose steps give it hours or days outlasts the scene.
        lasting_labels = [
            each.label for each in combatant.effects if each.expiration.moment in ("time", "rest", "removed")
        ]
        sustained = tuple([each for each in combatant.sustained_charms if each.charm in lasting_labels])
        state = context.campaign.get_state(character).with_new_scene()
        context.campaign.set_state(character, replace(state, sustained_charms=sustained))


GAME = Exalted(build_command_registry)
