"""The `Game` implementation for RandomAnime Fantasy."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from tableside.rules.commands.registry import build_command_registry
from tableside.rules.dice.term import Term
from tableside.rules.engine import effects
from tableside.rules.engine.durations import HOUR, WEEK
from tableside.rules.engine.entities import Character, Expiration, TurnSlot
from tableside.rules.engine.events import RollRole
from tableside.rules.engine.game_interface import CharacterStatus, Game, Meter
from tableside.rules.engine.prompts import Option, RollRequest
from tableside.rules.games.randomanime import action_economy, card, damage, dice_terms, powers, recovery, trait_checks
from tableside.rules.games.randomanime.builder.sheet_builder import RandomAnimeBuilder
from tableside.rules.games.randomanime.combatant import Combatant, GameContext, GameState, get_combatant
from tableside.rules.games.randomanime.commands import COMMANDS, run_attack, run_use
from tableside.rules.games.randomanime.health import MAX_WOUND_POINTS, Injury
from tableside.rules.games.randomanime.map_rules import RandomAnimeMapRules
from tableside.rules.games.randomanime.profile import Profile, build_profile
from tableside.rules.games.randomanime.schema import Rules
from tableside.rules.games.randomanime.state import State
from tableside.rules.modifiers import sum_modifiers
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet
from tableside.rules.text import format_count
lazy from tableside.rules.games.randomanime.power_rules import RandomAnimePowerRules
lazy from tableside.rules.games.randomanime.tactics import RandomAnimeTactics

_POOL_OPTIONS = (
    Option("hp", "HP"),
    Option("wounds", "Wounds", short_name="wp"),
    Option("temp", "Temporary Wounds"),
    Option("mp", "MP"),
)
_ROLL_ROLES_BY_STAT: dict[str, tuple[RollRole, ...]] = {
    "at": ("attack", "check"),
    "initiative": ("initiative",),
    **dict.fromkeys(("strike", "damage", "exposed", "trip_percent"), ("attack",)),
    **dict.fromkeys(("dt", "dodge_dt", "melee_dt", "rf", "armor", "ward"), ("defense",)),
}


def _build_mp_meter(combatant: Combatant) -> Meter:
    return Meter("mp", "MP", combatant.mp, combatant.max_mp)


class RandomAnime(Game[Rules, State, Profile]):
    key = "randomanime"
    rulebook_type = Rules
    create_builder = RandomAnimeBuilder
    state_type = State
    award_label = "Style Points"
    round_seconds = 5
    stats = (
        Option("at", "every Action Total"),
        Option("strike", "attack rolls"),
        Option("damage", "damage"),
        Option("dt", "both Defense Totals"),
        Option("dodge_dt", "Dodge DT"),
        Option("melee_dt", "Melee DT"),
        Option("rf", "Resistance Factor"),
        Option("armor", "Armor Grade"),
        Option("initiative", "initiative"),
        Option(effects.HEALTH_STAT, "maximum HP"),
    )
    damage_kinds = (*_POOL_OPTIONS, Option("physical", "Physical (HP)"), Option("energy", "Energy (HP)"))
    heal_kinds = _POOL_OPTIONS
    rests = {"night": 8 * HOUR, "week": WEEK}
    commands = COMMANDS
    demo_name = "Ambush at the Ford"
    demo_lines = (
        "create Kaede from=Warrior",
        "create Jiro from=Rogue",
        "create Sora from=Mystic",
        "create Yuna from=Mage",
        *(f"lock {name}" for name in ("Kaede", "Jiro", "Sora", "Yuna")),
        "add Bandit x3 grade=Weak",
        "add Captain grade=Strong",
        "init Kaede 17",
        "start",
    )

    demo_map_lines = ('map new 16 10 river seed=4 title="The ford"', "place foes 10,5", "place Kaede,b1 8,5")
    map_rules = RandomAnimeMapRules()
    build_profile = staticmethod(build_profile)
    run_attack = staticmethod(run_attack)
    use_power = staticmethod(run_use)
    prepare_check = staticmethod(trait_checks.prepare_check)
    list_card_stats = staticmethod(card.list_card_stats)
    on_scene_end = staticmethod(recovery.recover_after_scene)
    pass_time = staticmethod(recovery.apply_rest)
    on_turn_end = staticmethod(action_economy.reset_turn_state)
    on_fight_joined = staticmethod(powers.apply_all_permanent_steps)
    on_fight_left = staticmethod(action_economy.reset_turn_state)

    def get_rest_lengths(self, rulebook: Rules) -> Mapping[str, int]:
        return {**self.rests, "night": rulebook.settings.night_hours * HOUR}

    def get_default_award(self, rulebook: Rules) -> int | None:
        return rulebook.settings.sp_adventure

    def parse_check(self, rulebook: Rules, line: str) -> Term[Any] | None:
        return dice_terms.parse_check(line)

    def create_power_rules(self) -> RandomAnimePowerRules:
        return RandomAnimePowerRules(self)

    def list_roll_roles(self, stat_key: str) -> Collection[RollRole]:
        return _ROLL_ROLES_BY_STAT.get(stat_key, ())

    def create_tactics(self) -> RandomAnimeTactics:
        return RandomAnimeTactics()

    def list_meters(self, campaign: GameState, character: Character) -> Sequence[Meter]:
        combatant = get_combatant(campaign, character)
        health = combatant.health
        marks = " " * health.wound_points + "/" * health.temporary_wounds + "X" * health.real_wounds
        return (
            Meter("hp", "HP", health.hp, combatant.max_hp),
            Meter("wounds", "Wounds", health.wound_points, MAX_WOUND_POINTS, "boxes", [("", mark) for mark in marks]),
            _build_mp_meter(combatant),
        )

    def select_meters(self, campaign: GameState, character: Character, keys: Collection[str]) -> Sequence[Meter]:
        if len(keys) == 1 and "mp" in keys:
            return (_build_mp_meter(get_combatant(campaign, character)),)
        return super().select_meters(campaign, character, keys)

    def get_status(self, campaign: GameState, character: Character) -> CharacterStatus:
        return get_combatant(campaign, character).status

    def list_tags(self, campaign: GameState, character: Character) -> Sequence[str]:
        combatant = get_combatant(campaign, character)
        health = combatant.health
        if health.status != "up":
            return ["dead" if health.status == "dead" else "unconscious"]
        return [
            *([f"{health.wound_penalty} Wounds"] if health.wound_penalty else []),
            *combatant.state.primed_instants,
            *(["unloaded"] if combatant.stats.is_unloaded(combatant.stats.weapon) else []),
            *[f"{name} off" for name in combatant.state.disabled_gimmicks],
        ]

    def describe_economy(self, campaign: GameState, character: Character) -> tuple[str, str]:
        combatant = get_combatant(campaign, character)
        state, stats = combatant.state, combatant.stats
        declared, remaining = state.declared_actions, state.remaining_actions
        is_acting = declared or state.has_used_full_action or campaign.fight.active_id == character.id
        if not is_acting or combatant.status != "up":
            return "", ""
        if not remaining and state.extra_actions:
            return "◇" * (declared or 1) + "◆" * state.extra_actions, format_count(state.extra_actions, "extra action")
        if not remaining:
            return "◇" * (declared or 1), "no action left"
        if not declared:
            alternative = "" if stats.has_heavy_weapon else f", or 1-{stats.settings.max_standard_actions} Standard"
            return "◆", f"a Full action{alternative}"
        penalty = stats.compute_multiple_action_penalty(declared).amount
        return "◆" * remaining + "◇" * state.used_actions, f"{remaining} of {declared} left, at {penalty:+}"

    def get_condition_duration(self, campaign: GameState, character: Character, label: str) -> Expiration | None:
        gimmick = next((row for row in campaign.rulebook.gimmicks.values() if row.condition == label), None)
        if gimmick is None:
            return None
        return effects.expire_after_rounds(campaign, gimmick.rounds) if gimmick.rounds else effects.UNTIL_SCENE_END

    def describe_sheet(self, rulebook: Rules, sheet: Sheet) -> str:
        gimmicks = rulebook.gimmicks.items()
        class_names = [row.klass for name, row in gimmicks if row.tier == "start" and sheet[f"gimmick:{name}"]]
        return "/".join(dict.fromkeys(filter(None, class_names))) or sheet.choices.get("realm", "")

    def apply_damage(self, context: GameContext, character: Character, amount: int, kind: str) -> None:
        if kind == "mp":
            recovery.change_mp(context, character, -amount)
        else:
            injury = {"wounds": Injury(wounds=amount), "temp": Injury(temporary_wounds=amount)}.get(
                kind, Injury(amount)
            )
            damage.apply_injury(context, character, injury, "is hurt")

    def apply_healing(self, context: GameContext, character: Character, amount: int, kind: str) -> None:
        if kind == "mp" and self.get_status(context.campaign, character) != "dead":
            recovery.change_mp(context, character, amount)
        else:
            hp, real_wounds, temporary_wounds = (amount if kind == pool else 0 for pool in ("hp", "wounds", "temp"))
            recovery.apply_healing(context, character, hp, real_wounds, temporary_wounds)

    def set_meter(self, context: GameContext, character: Character, key: str, value: int) -> None:
        combatant = get_combatant(context.campaign, character)
        state = combatant.state
        if key == "mp":
            state = replace(state, spent_mp=combatant.max_mp - value)
        elif key == "hp":
            state = replace(state, lost_hp=combatant.max_hp - value, carried_damage=0)
        else:
            state = replace(state, real_wounds=MAX_WOUND_POINTS - value, temporary_wounds=0, carried_damage=0)
        context.campaign.set_state(character, state)

    def roll_initiative(self, context: GameContext, characters: Sequence[Character]) -> Sequence[TurnSlot]:
        requests = []
        for character in characters:
            stats = get_combatant(context.campaign, character).stats
            attribute = stats.get_trait_modifier(stats.settings.initiative_attribute)
            total = sum_modifiers(attribute, *stats.list_bonuses("initiative"))
            requests.append(RollRequest(character, "initiative", dice_terms.Check(total.total), total))
        rolls = zip(characters, context.roller.roll_all(requests), strict=True)
        return [self.create_slot(context.campaign, character, initiative) for character, initiative in rolls]

    def create_slot(self, campaign: GameState, character: Character, initiative: int) -> TurnSlot:
        stats = get_combatant(campaign, character).stats
        attribute = stats.get_trait_modifier(stats.settings.initiative_attribute)
        return TurnSlot(character.id, initiative, (initiative, attribute.amount, -int(character.id)))

    def has_actions(self, campaign: GameState, character: Character) -> bool:
        return campaign.get_state(character).has_actions

    def on_turn_start(self, context: GameContext, character: Character) -> None:
        state, sheet = context.campaign.get_state(character), context.campaign.get_sheet(character)
        context.campaign.set_state(character, state.reset_turn(state.extra_actions + sheet["extra_actions"]))
        bonuses = get_combatant(context.campaign, character).stats.list_bonuses("mp_regain")
        recovery.change_mp(context, character, 1 + sum([bonus.amount for bonus in bonuses]), is_automatic=True)


GAME = RandomAnime(build_command_registry)
