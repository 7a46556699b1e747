"""Anomaly's choices for the forecast and for `auto`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import PlannedAction, Tactics
from tableside.rules.games.anomaly import roll_modifiers
from tableside.rules.games.anomaly.action_economy import (
    ActionDeclaration,
    ActionEffect,
    apply_aim_or_focus,
    apply_stand,
    resolve_action,
)
from tableside.rules.games.anomaly.attack.choices import EXTRA_ATTACK_COST, AttackChoices, CombatChoices, DefenseChoices
from tableside.rules.games.anomaly.attack.declaration import AttackDeclaration, list_attack_feats
from tableside.rules.games.anomaly.attack.defense import DefenseRequest, list_defenses
from tableside.rules.games.anomaly.attack.sequence import resolve_attacks
from tableside.rules.games.anomaly.combatant import AIMING, KNOCKED_DOWN, CombatStats, GameState, get_combatant
from tableside.rules.games.anomaly.feats import (
    compile_power,
    compute_feat_cost,
    list_activated_feats,
    list_impact_feats,
    list_roll_feats,
)
from tableside.rules.games.anomaly.map_rules import get_shot_cover
from tableside.rules.games.anomaly.profile import Profile
from tableside.rules.games.anomaly.roll_modifiers import ModifiedRoll
from tableside.rules.games.anomaly.schema import Feat, Rules, Spell, Weapon
from tableside.rules.games.anomaly.state import State
from tableside.rules.games.anomaly.trait_checks import FIRST_AID, CheckDeclaration, apply_first_aid
from tableside.rules.serialization import replace
lazy from tableside.rules.combat.movement import plan_free_approach
lazy from tableside.rules.combat.reach import is_within_reach
lazy from tableside.rules.games.anomaly.powers import SpellDeclaration, resolve_feat, resolve_spell
lazy from tableside.rules.powers.tactics import choose_power


def _choose_gamble(stats: CombatStats, opponent: CombatStats) -> tuple[Feat | None, int]:
    """Return the free gamble and stake that move points to the smaller margin: to hit, or to damage."""
    weapon = stats.weapon
    feats = [feat for feat in list_activated_feats(stats.profile, weapon) if feat.gamble]
    if not feats:
        return None, 0
    attack = roll_modifiers.build_attack_roll(stats, weapon)
    if weapon.range or opponent.weapon.range:
        defense = roll_modifiers.build_dodge_roll(opponent, bool(weapon.range))
    else:
        defense = roll_modifiers.build_parry_roll(opponent, opponent.weapon)
    hit_margin = attack.bonus.total + attack.extra_dice.total - defense.bonus.total - defense.extra_dice.total
    toughness = roll_modifiers.build_toughness_roll(opponent).bonus.total
    damage_margin = roll_modifiers.build_damage_roll(stats, weapon).bonus.total - toughness
    for feat in feats:
        surplus = hit_margin - damage_margin if feat.gamble == "payoff" else damage_margin - hit_margin - 2
        stake = min(surplus // 2, stats.profile.ranks.get(feat.limit, 0))
        if stake > 0 and not (feat.cost or feat.steps or feat.is_expendable):
            return feat, stake
    return None, 0


@lru_cache(RULE_CACHE_SIZE)
def _choose_attack(stats: CombatStats, attacker: Character, opponent: CombatStats) -> AttackChoices:
    feats = list_impact_feats(stats.profile, stats.weapon, "hit", bool(stats.weapon.range))
    return AttackChoices(attacker, stats.weapon, *_choose_gamble(stats, opponent), feats)


@lru_cache(RULE_CACHE_SIZE)
def _choose_defense(stats: CombatStats, defender: Character, request: DefenseRequest) -> DefenseChoices:
    defense = list_defenses(stats, defender, request.attack_weapon, request.cover)[0]
    feats = list_impact_feats(stats.profile, defense.weapon, "defence", bool(request.attack_weapon.range))
    return replace(defense, feats=feats, burns_swiftness=True)


@lru_cache(RULE_CACHE_SIZE)
def _index_house_powers(profile: Profile) -> Mapping[str, Feat | Spell]:
    """Return the spells and the standalone feats that the GM wrote, by name."""
    feats = {feat.name: feat for feat, _ in profile.feats if feat.steps and feat.is_standalone}
    return {**feats, **{spell.name: spell for spell in profile.spells if spell.origin == "table"}}


@lru_cache(RULE_CACHE_SIZE)
def _list_step_feats(stats: CombatStats, weapon: Weapon, defense_name: str = "") -> Sequence[Feat]:
    """Return the roll feats with steps that apply to the defence `defense_name`, or else to an attack."""
    feats = (
        list_roll_feats(stats, ("roll", "defence", defense_name, "toughness"), weapon)
        if defense_name
        else list_attack_feats(stats, weapon)
    )
    return [feat for feat in feats if feat.steps and feat.is_roll_feat]


@lru_cache(RULE_CACHE_SIZE)
def _list_charge_feats(stats: CombatStats) -> Sequence[Feat]:
    return [feat for feat in list_attack_feats(stats, stats.weapon) if feat.charges]


def _add_affordable_feat[T: CombatChoices](
    campaign: GameState, choices: T, feats: Sequence[Feat], roll_cost: Mapping[str, int]
) -> T:
    """Return `choices` with the first of `feats` that can be paid for after `roll_cost`."""
    combatant = get_combatant(campaign, choices.character).with_cost_paid(roll_cost)
    for feat in feats:
        if combatant.can_use_feat(feat, compute_feat_cost(campaign, choices.character, feat)):
            return replace(choices, feats=(*choices.feats, feat))
    return choices


@lru_cache(RULE_CACHE_SIZE)
def _estimate_damage(stats: CombatStats, opponent: CombatStats, attacker: Character) -> float:
    """Return the mean damage of a plain attack against a Dodge."""

    def compute_margins(first: ModifiedRoll, second: ModifiedRoll) -> Mapping[int, float]:
        request = roll_modifiers.build_opposed_request(first.build_request(attacker), second.build_request(attacker))
        return {margin: chance for margin, chance in request.contest.compute_chances().items() if margin > 0}

    weapon = stats.weapon
    dodge = roll_modifiers.build_dodge_roll(opponent, bool(weapon.range))
    hit_chance = sum(compute_margins(roll_modifiers.build_attack_roll(stats, weapon), dodge).values())
    damage_chances = compute_margins(
        roll_modifiers.build_damage_roll(stats, weapon), roll_modifiers.build_toughness_roll(opponent)
    )
    return hit_chance * sum(damage * chance for damage, chance in damage_chances.items())


def _plan_action(character: Character, apply_action: ActionEffect) -> PlannedAction[Rules, State, Profile]:
    return partial(resolve_action, declaration=ActionDeclaration(character, apply_action))


class AnomalyTactics(Tactics[Rules, State, Profile]):
    omissions = "taking cover, breathers, intimidation and changes of weapon"

    def plan_turn(self, campaign: GameState, character: Character) -> Iterator[PlannedAction[Rules, State, Profile]]:
        has_given_aid, powers = False, dict(_index_house_powers(campaign.get_profile(character)))
        while (combatant := get_combatant(campaign, character)).remaining_actions and not combatant.is_helpless:
            stats, remaining_attacks = combatant.stats, combatant.count_remaining_attacks()
            can_aim = stats.weapon.range and AIMING not in stats.effect_labels and not stats.is_panicked
            if KNOCKED_DOWN in stats.effect_labels:
                yield _plan_action(character, apply_stand)
            elif not has_given_aid and (patient := self._find_patient(campaign, character)):
                has_given_aid, check = True, CheckDeclaration(character, FIRST_AID)
                yield _plan_action(character, partial(apply_first_aid, patient=patient, check=check))
            elif powers and (action := self._plan_power(campaign, character, powers)):
                yield action
            elif remaining_attacks <= 0:
                return
            elif can_aim and combatant.remaining_actions > remaining_attacks:
                yield _plan_action(character, partial(apply_aim_or_focus, label=AIMING))
            else:
                yield from self._plan_attack(campaign, character)

    def _plan_attack(self, campaign: GameState, character: Character) -> Iterator[PlannedAction[Rules, State, Profile]]:
        """Yield an attack on the preferred enemy, after the free Move of a feat that charges if one is needed."""
        combatant, target = get_combatant(campaign, character), self.list_enemies(campaign, character)[0]
        stats, cost = combatant.stats, EXTRA_ATTACK_COST if combatant.state.attacks_made else {}
        choices = _choose_attack(stats, character, get_combatant(campaign, target).stats)
        if campaign.battle_map and (feats := _list_charge_feats(stats)):
            speed = campaign.game.map_rules.get_speed(campaign, character).paid
            charge = _add_affordable_feat(campaign, choices, feats, cost)
            if charge is not choices and (move := plan_free_approach(campaign, character, target, 1, speed)):
                yield move
                yield partial(resolve_attacks, declaration=AttackDeclaration(charge, (target,)))
                return
        if feats := _list_step_feats(stats, stats.weapon):
            choices = _add_affordable_feat(campaign, choices, feats, cost)
        is_covered = stats.weapon.range and get_shot_cover(campaign, character, target) == "total"
        declaration = AttackDeclaration(choices, (target,), "open" if is_covered else "aware")
        yield partial(resolve_attacks, declaration=declaration)

    def _plan_power(
        self, campaign: GameState, character: Character, powers: dict[str, Feat | Spell]
    ) -> PlannedAction[Rules, State, Profile] | None:
        """Return the best use of one of `powers`. One that takes no action is removed, to be used once a turn."""
        combatant = get_combatant(campaign, character)
        definitions = [
            compile_power(campaign, row)
            for row in powers.values()
            if row.actions <= combatant.remaining_actions
            and (isinstance(row, Spell) or combatant.can_use_feat(row, {}))
        ]
        opponent = get_combatant(campaign, self.list_enemies(campaign, character)[0])
        weapon_damage = (
            _estimate_damage(combatant.stats, opponent.stats, character)
            if combatant.count_remaining_attacks() > 0
            else 0
        )
        if (declaration := choose_power(campaign, self, character, definitions, weapon_damage)) is None:
            return None
        row = powers[declaration.definition.name]
        if not row.actions:
            del powers[row.name]
        if isinstance(row, Feat):
            return partial(resolve_feat, feat=row, declaration=declaration)
        check = CheckDeclaration(character, row.roll) if row.roll else None
        return partial(resolve_spell, declaration=SpellDeclaration(row, declaration, check))

    def _find_patient(self, campaign: GameState, character: Character) -> Character | None:
        """Return a dying ally. Only heroes give first aid, which costs Work."""
        if not (character.is_hero and get_combatant(campaign, character).pool_values["work"]):
            return None
        fallen_allies = self.list_fallen_allies(campaign, character)
        if campaign.battle_map:
            fallen_allies = [ally for ally in fallen_allies if is_within_reach(campaign, character, ally, 1)]
        return next((ally for ally in fallen_allies if get_combatant(campaign, ally).is_dying), None)

    def choose_defense(self, campaign: GameState, defender: Character, request: DefenseRequest) -> DefenseChoices:
        combatant = get_combatant(campaign, defender)
        defense = _choose_defense(combatant.stats, defender, request)
        if feats := _list_step_feats(combatant.stats, defense.weapon, defense.name):
            return _add_affordable_feat(campaign, defense, feats, defense.compute_next_defense(combatant)[1])
        return defense

    def get_health_fraction(self, campaign: GameState, character: Character) -> float:
        combatant = get_combatant(campaign, character)
        maximums = combatant.pool_maximums
        return combatant.health / (maximums["blood"] + maximums["endurance"]) if combatant.status == "up" else 0

    def list_active_powers(self, campaign: GameState, character: Character) -> Iterable[str]:
        profile = campaign.get_profile(character)
        return [power.name for power in (*list_activated_feats(profile), *profile.spells)]

    def get_spent_resources(self, campaign: GameState, character: Character) -> dict[str, int]:
        """Omit Blood and Endurance, which Health includes."""
        spent = super().get_spent_resources(campaign, character)
        return {label: amount for label, amount in spent.items() if label not in ("Blood", "Endurance")}
