"""Anomaly's implementation of the `Game` interface."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from tableside.rules.commands.registry import build_command_registry
from tableside.rules.dice.term import Term
from tableside.rules.engine import effects, wallet
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.durations import HOUR, MINUTE
from tableside.rules.engine.entities import Character, Expiration, TurnSlot
from tableside.rules.engine.events import ROLL_ROLES, RollRole
from tableside.rules.engine.game_interface import CharacterStatus, Game, Meter, TimedHazard, Wallet
from tableside.rules.engine.prompts import Option
from tableside.rules.games.anomaly import (
    damage,
    dice_terms,
    recovery,
    roll_modifiers,
    trait_checks,
    undeclared_equipment,
)
from tableside.rules.games.anomaly.attack import sequence
from tableside.rules.games.anomaly.builder import validation
from tableside.rules.games.anomaly.builder.sheet_builder import AnomalyBuilder
from tableside.rules.games.anomaly.combatant import (
    AIMING,
    FOCUSED,
    PANICKED,
    RATTLED,
    Combatant,
    GameContext,
    GameState,
    get_combatant,
)
from tableside.rules.games.anomaly.commands import COMMANDS
from tableside.rules.games.anomaly.map_rules import AnomalyMapRules
from tableside.rules.games.anomaly.profile import Profile, build_profile, get_level
from tableside.rules.games.anomaly.schema import POOLS, RESOURCES, Rules
from tableside.rules.games.anomaly.state import State
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import DerivedStat, Sheet
from tableside.rules.text import format_count
lazy from tableside.rules.games.anomaly.power_rules import AnomalyPowerRules
lazy from tableside.rules.games.anomaly.powers import run_use
lazy from tableside.rules.games.anomaly.tactics import AnomalyTactics

_DEMO_PARTY = {"Ash": "Blade", "Wren": "Marksman", "Bo": "Bruiser", "Ines": "Medic"}
_ROLES_BY_ROLL_KIND: dict[str, tuple[RollRole, ...]] = {
    **dict.fromkeys(("attack", "fight", "shoot", "damage"), ("attack",)),
    **dict.fromkeys(("defence", "parry", "dodge", "toughness"), ("defense",)),
    "roll": ("attack", "defense", "check"),
    "in_fight": ROLL_ROLES,
    "initiative": ("initiative",),
}


def _build_pool_meter(combatant: Combatant, pool: str) -> Meter:
    return Meter(
        pool,
        pool.title(),
        combatant.pool_values[pool],
        combatant.pool_maximums[pool],
        "pips" if pool in RESOURCES else "bar",
        lower_limit=combatant.get_pool_minimum(pool),
    )


class Anomaly(Game[Rules, State, Profile]):
    key = "anomaly"
    rulebook_type = Rules
    create_builder = AnomalyBuilder
    state_type = State
    stats = (
        Option("roll", "attacks, defences and checks", short_name="rolls"),
        Option("roll_dice", "good dice on those", short_name="dice"),
        Option("attack", "attacks"),
        Option("attack_dice", "good dice on attacks"),
        Option("shoot_dice", "good dice on shots"),
        Option("defence", "defences"),
        Option("defence_dice", "good dice on defences"),
        Option("check", "checks"),
        Option("check_dice", "good dice on checks"),
        Option("skill_dice", "good dice on skills"),
        Option("knowledge_dice", "good dice on knowledges"),
        Option("athletics_dice", "good dice on Athletics"),
        Option("technical_dice", "good dice on Technical skills"),
        Option("damage", "Damage"),
        Option("toughness", "Toughness"),
        Option("initiative", "initiative"),
        Option("panic", "panic rolls"),
        Option("move", "metres of Move"),
        Option("held", "no Move"),
        Option("helpless", "no defence"),
        Option("panicked", "no Aim or Focus"),
        Option("no_backgrounds", "no background dice"),
        Option(effects.HEALTH_STAT, "maximum Endurance"),
    )
    damage_kinds = heal_kinds = (
        Option("health", "Health", "Endurance and Blood"),
        *(Option(pool, pool.title()) for pool in POOLS),
    )
    commands = COMMANDS
    demo_name = "The Salvage Yard"
    demo_lines = (
        *(f"create {name} from={template}" for name, template in _DEMO_PARTY.items()),
        *(f"lock {name}" for name in _DEMO_PARTY),
        "add Raider x2 grade=Weak",
        "add Lookout grade=Gunner",
        "add Foreman grade=Strong",
        "init Ash 17",
        "start",
    )

    demo_map_lines = ('map new 16 10 field seed=5 title="The yard"', "place foes 10,5", "place Ash,r1 8,5")
    map_rules = AnomalyMapRules()
    build_profile = staticmethod(build_profile)
    run_attack = staticmethod(sequence.run_attack)
    prepare_check = staticmethod(trait_checks.prepare_check)
    apply_damage = staticmethod(damage.apply_damage)
    apply_healing = staticmethod(recovery.apply_healing)
    pass_time = staticmethod(recovery.pass_time)

    def use_power(self, context: GameContext) -> None:
        run_use(context)

    def parse_check(self, rulebook: Rules, line: str) -> Term[Any] | None:
        return dice_terms.parse_check(line)

    def create_power_rules(self) -> AnomalyPowerRules:
        return AnomalyPowerRules(self)

    def list_roll_roles(self, stat_key: str) -> Collection[RollRole]:
        return _ROLES_BY_ROLL_KIND.get(stat_key.removesuffix("_dice"), ("check",))

    def create_tactics(self) -> AnomalyTactics:
        return AnomalyTactics()

    def list_meters(self, campaign: GameState, character: Character) -> Sequence[Meter]:
        """Health is Endurance and Blood together: the damage that makes the character fall."""
        combatant = get_combatant(campaign, character)
        pools = [_build_pool_meter(combatant, pool) for pool in POOLS]
        blood, endurance = pools[:2]
        current_health = combatant.health if blood.current_value > 0 else blood.current_value
        return [
            Meter("health", "Health", current_health, blood.maximum + endurance.maximum, lower_limit=blood.lower_limit),
            *pools,
        ]

    def select_meters(self, campaign: GameState, character: Character, keys: Collection[str]) -> Sequence[Meter]:
        if "health" in keys:
            return super().select_meters(campaign, character, keys)
        combatant = get_combatant(campaign, character)
        return [_build_pool_meter(combatant, pool) for pool in POOLS if pool in keys]

    def get_status(self, campaign: GameState, character: Character) -> CharacterStatus:
        return get_combatant(campaign, character).status

    def list_tags(self, campaign: GameState, character: Character) -> Sequence[str]:
        combatant = get_combatant(campaign, character)
        if combatant.status == "dead":
            return ["dead"]
        if combatant.status == "down":
            return ["dying" if combatant.is_dying else "stable" if combatant.pool_values["blood"] <= 0 else "collapsed"]
        return [
            *(label for label in combatant.empty_pool_conditions if not campaign.find_effect(character, label)),
            *([] if combatant.stats.has_backgrounds else ["no backgrounds"]),
            *([] if combatant.cover == "none" else [f"{combatant.cover} cover"]),
            *(f"may use {name}" for name, _ in combatant.state.triggered_impacts),
        ]

    def describe_economy(self, campaign: GameState, character: Character) -> tuple[str, str]:
        combatant = get_combatant(campaign, character)
        if combatant.status != "up" or not combatant.is_in_fight:
            return "", ""
        state, remaining_actions = combatant.state, combatant.remaining_actions
        if campaign.fight.active_id != character.id:
            return "", "next defence: 1 Swiftness or a bad die" if combatant.has_used_free_defenses else ""
        description = f"{format_count(remaining_actions, 'action')} left" if remaining_actions else "no action left"
        if remaining_actions and state.attacks_made:
            can_attack_again = state.attacks_made < combatant.max_attacks
            description += "; an attack burns 1 Stamina" if can_attack_again else ", but no attack"
        return "◆" * remaining_actions + "◇" * (combatant.max_actions - remaining_actions), description

    def get_condition_duration(self, campaign: GameState, character: Character, label: str) -> Expiration | None:
        if label in (RATTLED, AIMING, FOCUSED):
            return effects.expire_on_next_turn(campaign, character, "end")
        return effects.UNTIL_REMOVED if label == PANICKED else None

    def list_card_stats(self, campaign: GameState, character: Character) -> Sequence[DerivedStat]:
        combatant = get_combatant(campaign, character)
        remaining_uses_text = ", ".join(
            f"{feat.name} {combatant.count_remaining_uses(feat)}/{copy_count}"
            for feat, copy_count in combatant.profile.feats
            if feat.is_expendable
        )
        card_stats = roll_modifiers.list_roll_stats(combatant)
        if not combatant.profile.is_quick_npc:
            card_stats += undeclared_equipment.list_equipment_stats(combatant)
            if not combatant.is_in_fight:
                credits_text = f"{wallet.get_balance(campaign, character).remaining_text} cr"
                card_stats.append(DerivedStat(validation.CREDITS_LABEL, credits_text, origin="text"))
        if remaining_uses_text:
            card_stats.append(DerivedStat("Unexpended", remaining_uses_text, origin="text"))
        return card_stats

    def get_wallet(self, sheet: Sheet) -> Wallet | None:
        return None if sheet.creation_method == "quick" else Wallet("credits", validation.CREDITS_LABEL)

    def describe_sheet(self, rulebook: Rules, sheet: Sheet) -> str:
        if sheet.creation_method == "quick":
            return ""
        descriptors = [sheet.choices.get(key, "") for key in ("size", "ethnicity", "race")]
        heritage = " ".join(descriptor for descriptor in descriptors if descriptor not in ("", "Normal"))
        return f"{heritage}, level {get_level(sheet)}"

    def set_meter(self, context: GameContext, character: Character, key: str, value: int) -> None:
        combatant = get_combatant(context.campaign, character)
        pool_maximums, values = combatant.pool_maximums, {key: value}
        if key in RESOURCES:
            context.campaign.set_state(character, combatant.state.with_pool_losses({key: pool_maximums[key] - value}))
            return
        if key == "health":
            blood = min(value, pool_maximums["blood"])
            values = {"blood": blood, "endurance": value - blood}
        state = combatant.state.with_pool_losses({pool: pool_maximums[pool] - values[pool] for pool in values})
        is_collapsed = state.is_collapsed and key != "nerve"
        is_stable = state.is_stable and combatant.pool_values["blood"] <= 0
        context.campaign.set_state(character, replace(state, is_collapsed=is_collapsed, is_stable=is_stable))

    def award_experience(self, context: GameContext, character: Character, amount: int) -> None:
        super().award_experience(context, character, amount)
        level_text = redact_text(
            character, f" is level {get_level(context.campaign.get_sheet(character))}", " advances"
        )
        context.log.add_message(character, level_text, ".", origin="text")

    def roll_initiative(self, context: GameContext, characters: Sequence[Character]) -> Sequence[TurnSlot]:
        campaign = context.campaign
        requests = [
            roll_modifiers.build_initiative_roll(get_combatant(campaign, character).stats).build_request(character)
            for character in characters
        ]
        totals = context.roller.roll_all(requests)
        return [
            self.create_slot(campaign, character, total) for character, total in zip(characters, totals, strict=True)
        ]

    def create_slot(self, campaign: GameState, character: Character, initiative: int) -> TurnSlot:
        profile = campaign.get_profile(character)
        quickness = -1 if profile.is_quick_npc else profile.points.get("Quickness", 0)
        return TurnSlot(character.id, initiative, (initiative, quickness, -int(character.id)))

    def has_actions(self, campaign: GameState, character: Character) -> bool:
        return get_combatant(campaign, character).remaining_actions > 0

    def get_round_seconds(self, rulebook: Rules) -> int:
        return rulebook.settings.round_seconds

    def get_rest_lengths(self, rulebook: Rules) -> Mapping[str, int]:
        night_hours, short_rest_minutes = rulebook.settings.night_hours, rulebook.settings.short_rest_minutes
        return {"night": night_hours * HOUR, "short": short_rest_minutes * MINUTE}

    def on_fight_joined(self, context: GameContext, character: Character) -> None:
        context.campaign.set_state(character, context.campaign.get_state(character).start_turn())

    def on_turn_start(self, context: GameContext, character: Character) -> None:
        self.on_fight_joined(context, character)
        recovery.apply_bleeding(context, character, 1)

    def on_turn_end(self, context: GameContext, character: Character) -> None:
        campaign = context.campaign
        campaign.set_state(character, campaign.get_state(character).end_turn())
        for participant in campaign.list_participants():
            if (state := campaign.get_state(participant)).triggered_impacts:
                campaign.set_state(participant, replace(state, triggered_impacts=()))

    def on_fight_left(self, context: GameContext, character: Character) -> None:
        context.campaign.set_state(character, context.campaign.get_state(character).leave_fight())

    def on_scene_end(self, context: GameContext, character: Character) -> None:
        if (state := context.campaign.get_state(character)).rest_seconds:
            context.campaign.set_state(character, replace(state, rest_seconds=0))

    def get_next_hazard(self, campaign: GameState, character: Character) -> TimedHazard | None:
        return recovery.find_bleeding_hazard(get_combatant(campaign, character))


GAME = Anomaly(build_command_registry)
