"""The `Game` implementation for Late Legends."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tableside.rules.commands.registry import build_command_registry
from tableside.rules.dice.term import Term
from tableside.rules.engine import effects
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.durations import HOUR
from tableside.rules.engine.entities import CHARACTERS, SHEETS, Character, Effect, TurnSlot
from tableside.rules.engine.events import RollRole
from tableside.rules.engine.game_interface import ActivityLevel, CharacterStatus, Game, Meter
from tableside.rules.engine.prompts import Option
from tableside.rules.games.late_legends import (
    action_economy,
    commands,
    damage,
    dice_terms,
    powers,
    stat_keys,
    trait_checks,
)
from tableside.rules.games.late_legends.builder.sheet_builder import LegendBuilder
from tableside.rules.games.late_legends.combatant import get_combatant, list_battle_stats
from tableside.rules.games.late_legends.map_rules import LateLegendsMapRules
from tableside.rules.games.late_legends.profile import Profile, build_profile
from tableside.rules.games.late_legends.schema import MAX_REACTIONS, RARITIES, RESOURCES, Rules
from tableside.rules.games.late_legends.state import GameContext, GameState, State
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import DerivedStat, Sheet
from tableside.rules.text import MAX_NUMBER
lazy from tableside.rules.games.late_legends import auras
lazy from tableside.rules.games.late_legends.power_rules import LateLegendsPowerRules
lazy from tableside.rules.games.late_legends.tactics import LateLegendsTactics

COOLDOWN_METER_KEYS = [rarity.lower() for rarity in RARITIES]
USES_METER_PREFIX = "uses:"

_DEMO_HEROES = {"Bran": "Vanguard", "Isolde": "Kindler", "Tamsin": "Mender", "Wren": "Archer"}


class LateLegends(Game[Rules, State, Profile]):
    key = "late-legends"
    rulebook_type = Rules
    create_builder = LegendBuilder
    state_type = State
    award_label = "Levels"
    round_seconds = 6
    effects_have_stacks = True
    stats = tuple(Option(key, label) for key, label in stat_keys.STAT_LABELS.items())
    damage_kinds = tuple(Option(kind, kind) for kind in stat_keys.DAMAGE_KINDS)
    heal_kinds = tuple(Option(kind, kind) for kind in stat_keys.HEAL_KINDS)
    rests = {"long": 8 * HOUR, "short": HOUR}
    demo_name = "Raid on the Mill"
    demo_lines = (
        *(f'create {name} from="Veteran {role}"' for name, role in _DEMO_HEROES.items()),
        *(f"lock {name}" for name in _DEMO_HEROES),
        "add Raider x2 level=4",
        "add Hound x2 grade=Minion level=3",
        "add Warlord grade=Boss level=5",
        "start",
    )

    demo_map_lines = (
        'map new 16 10 field seed=5 title="The mill"',
        "terrain wall 9,1 13,4",
        "terrain clear 10,2 12,3",
        "terrain door 11,4",
        "place party 5,6",
        "place foes 9,6",
    )
    map_rules = LateLegendsMapRules()
    build_profile = staticmethod(build_profile)
    run_attack = staticmethod(commands.run_attack)
    use_power = staticmethod(commands.use_power)
    prepare_check = staticmethod(trait_checks.prepare_check)
    apply_damage = staticmethod(damage.apply_damage)
    apply_healing = staticmethod(damage.apply_healing)
    create_slot = staticmethod(action_economy.create_slot)
    takes_turn = staticmethod(action_economy.can_take_turn)
    on_fight_joined = staticmethod(action_economy.join_battle)
    on_turn_start = staticmethod(action_economy.begin_turn)
    on_fight_left = staticmethod(action_economy.leave_battle)
    describe_economy = staticmethod(action_economy.describe_economy)
    commands = (*commands.COMMANDS, trait_checks.CONTEST_COMMAND)

    def get_default_award(self, rulebook: Rules) -> int:
        return 1

    def parse_check(self, rulebook: Rules, line: str) -> Term[Any] | None:
        return dice_terms.parse_check(line)

    def create_power_rules(self) -> LateLegendsPowerRules:
        return LateLegendsPowerRules(self)

    def list_roll_roles(self, stat_key: str) -> tuple[RollRole, ...]:
        if stat_key == "advantage":
            return "attack", "defense", "check"
        if stat_key.startswith(("power", "critical", "bonus_true")):
            return ("attack",)
        if stat_key.startswith(("physical", "magical", "block", "armor", "dodge")):
            return ("defense",)
        return ("check",) if stat_key.removesuffix("_advantage") in ("ability", "save") else ()

    def create_tactics(self) -> LateLegendsTactics:
        return LateLegendsTactics()

    def list_meters(self, campaign: GameState, character: Character) -> Sequence[Meter]:
        combatant = get_combatant(campaign, character)
        health = combatant.health
        if combatant.state.summoner_id:
            return [Meter("health", "Stacks", health.current, combatant.max_health, "pips")]
        meters = [
            Meter("health", "Health", health.current, combatant.max_health, lower_limit=combatant.min_health),
            Meter("shield", "Shield", health.shield, health.shield, "number", upper_limit=MAX_NUMBER, is_drawn=False),
        ]
        if action_economy.is_in_battle(campaign, character):
            meters += self._list_battle_meters(campaign, character)
        return meters + [
            Meter(
                USES_METER_PREFIX + row.name,
                row.name,
                powers.count_remaining_uses(combatant, row),
                row.uses,
                is_drawn=False,
            )
            for row in combatant.profile.artifacts
            if row.steps
        ]

    def _list_battle_meters(self, campaign: GameState, character: Character) -> Iterator[Meter]:
        state = campaign.get_state(character)
        for key, allowance in action_economy.get_resource_allowance(campaign, character).items():
            amount, label = state.resources[key], f"{RESOURCES[key].capitalize()}s"
            yield Meter(key, label, amount, max(amount, allowance), upper_limit=MAX_REACTIONS, is_drawn=False)
        if campaign.get_profile(character).skills:
            for key, cooldown, maximum in zip(COOLDOWN_METER_KEYS, state.cooldowns, powers.SLOT_COOLDOWNS, strict=True):
                yield Meter(key, f"{key.capitalize()} cooldown", cooldown, maximum, is_drawn=False)

    def get_status(self, campaign: GameState, character: Character) -> CharacterStatus:
        return get_combatant(campaign, character).status

    def list_tags(self, campaign: GameState, character: Character) -> Sequence[str]:
        combatant = get_combatant(campaign, character)
        if combatant.status == "dead":
            return ["dead"]
        shield_tags = [f"+{combatant.state.shield} shield"] if combatant.state.shield else []
        if combatant.status == "down" and character.is_hero:
            death_tags = ["may die"] if combatant.health.current <= combatant.settings.death_at else []
            return ["unconscious", *death_tags, *shield_tags]
        if combatant.status == "down":
            return ["out"]
        return ["summon"] if combatant.state.summoner_id else shield_tags

    def list_card_stats(self, campaign: GameState, character: Character) -> Sequence[DerivedStat]:
        caster = campaign.get_entity(CHARACTERS, campaign.get_state(character).summoner_id)
        if caster:
            critical_labels = {key: text for key, text in stat_keys.CARD_LABELS.items() if "critical" in key}
            return list(list_battle_stats(get_combatant(campaign, caster).stats, critical_labels))
        combatant = get_combatant(campaign, character)
        turn_count = action_economy.count_later_party_turns(campaign, character)
        return [
            *([] if turn_count is None else [DerivedStat("Party turns", str(turn_count))]),
            *(powers.list_cooldown_stats(combatant) if action_economy.is_in_battle(campaign, character) else ()),
            *powers.list_artifact_use_stats(combatant),
            *list_battle_stats(combatant.stats, stat_keys.CARD_LABELS),
        ]

    def describe_sheet(self, rulebook: Rules, sheet: Sheet) -> str:
        profile = build_profile(rulebook, sheet)
        return f"Level {profile.level} {'/'.join(profile.classes)}".rstrip()

    def set_meter(self, context: GameContext, character: Character, key: str, value: int) -> None:
        combatant = get_combatant(context.campaign, character)
        state = combatant.state
        if key == "health":
            state = replace(state, lost_health=combatant.max_health - value)
        elif key == "shield":
            state = replace(state, shield=value)
        elif key in COOLDOWN_METER_KEYS:
            state = state.with_cooldown(COOLDOWN_METER_KEYS.index(key), value)
        elif key.startswith(USES_METER_PREFIX):
            name = key.removeprefix(USES_METER_PREFIX)
            state = state.with_artifact_uses(name, context.rulebook.artifacts[name].uses - value)
        else:
            state = state.with_resources({key: value})
        context.campaign.set_state(character, state)

    def award_experience(self, context: GameContext, character: Character, amount: int) -> None:
        sheet, before = context.campaign.get_sheet(character), get_combatant(context.campaign, character)
        max_level = max(sheet["level"], LegendBuilder(context.rulebook).max_level)
        level = max(1, min(max_level, sheet["level"] + amount))
        context.campaign.put_entity(SHEETS, character.id, sheet.with_rating("level", level))
        change_text = "stays at" if level == sheet["level"] else "is now"
        context.log.add_message(character, redact_text(character, f" {change_text} level {level}", " is changed"), ".")
        if (after := get_combatant(context.campaign, character)).status != before.status:
            change_text = " wakes" if after.status == "up" else " falls unconscious"
            context.log.add_message(
                character, change_text, redact_text(character, f", at {after.health.current} health"), "."
            )

    def on_turn_end(self, context: GameContext, character: Character) -> None:
        if context.campaign.battle_map:
            auras.apply_turn_end_auras(context, character)
        action_economy.end_turn(context, character)

    def outlasts_fight(self, campaign: GameState, character: Character) -> bool:
        return not campaign.get_state(character).summoner_id and super().outlasts_fight(campaign, character)

    def effect_accumulates(self, modifiers: Mapping[str, int]) -> bool:
        """Each application of advantage or disadvantage adds a die, whatever its source."""
        return bool(modifiers) and stat_keys.ADVANTAGE_STATS.issuperset(modifiers)

    def on_effect_applied(self, context: GameContext, character: Character, effect: Effect) -> None:
        """The newest status against an element replaces the others."""
        for keys in stat_keys.STATUS_KEYS.values():
            if not effect.modifiers.keys().isdisjoint(keys):
                for other in context.campaign.list_effects(character):
                    if other.id != effect.id and not other.modifiers.keys().isdisjoint(keys):
                        effects.end_effect(context, other)

    def roll_initiative(self, context: GameContext, characters: Sequence[Character]) -> Sequence[TurnSlot]:
        return [
            self.create_slot(context.campaign, character, context.campaign.get_sheet(character)["AGI"])
            for character in characters
        ]

    def has_actions(self, campaign: GameState, character: Character) -> bool:
        return campaign.get_state(character).actions > 0

    def on_round_start(self, context: GameContext) -> None:
        for character in context.campaign.list_participants():
            action_economy.reset_round_resources(context, character)

    def on_scene_end(self, context: GameContext, character: Character) -> None:
        state = context.campaign.get_state(character)
        if state.shield or state.artifact_uses:
            context.campaign.set_state(character, replace(state, shield=0, artifact_uses=frozendict()))

    def pass_time(self, context: GameContext, character: Character, seconds: int, activity: ActivityLevel) -> None:
        combatant = get_combatant(context.campaign, character)
        if activity == "active" or seconds < self.rests["short"] or not combatant.state.lost_health:
            return
        amount = combatant.max_health * combatant.settings.short_rest_percent // 100
        damage.apply_healing(
            context, character, combatant.state.lost_health if seconds >= self.rests["long"] else amount, "health"
        )


GAME = LateLegends(build_command_registry)
