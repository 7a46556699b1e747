"""The operations of Ki abilities that the shared steps cannot express."""

import re

from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.games.anima import damage
from tableside.rules.games.anima.combatant import GameContext, build_resistance_roll, get_combatant
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import CHARACTERISTICS, KI_POOL_KEYS
from tableside.rules.games.anima.state import State
from tableside.rules.powers.amounts import build_constant
from tableside.rules.powers.model import Cost, Operation, PowerDefinition, Step
from tableside.rules.powers.operations import AmountOperation, ModifyStat
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.powers.step_parser import StepVocabulary
from tableside.rules.serialization import replace

MAX_AUGMENTATION = 3

_STATS_BY_CHARACTERISTIC = {
    "STR": ("damage",),
    "DEX": ("attack", "block", "initiative"),
    "AGI": ("dodge", "initiative"),
    "CON": ("PhR", "DR", "VR"),
}


class Destroy(AmountOperation, frozen=True, kw_only=True):
    """The target rolls PhR against `amount`, and loses its margin of failure in Life Points."""

    @property
    def is_harmful(self) -> bool:
        return True

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        run.context.begin_roll(target, "check")
        request, check = build_resistance_roll(run.campaign, target, "PhR", value)
        total = run.context.roller.make_roll(replace(request, opponent=run.user, classify=int))
        if not check.is_success(total):
            run.rules.apply_damage(run, target, value - total, "lp")
            run.record_direct_damage(target, value - total)

    def format_description(self) -> str:
        return f"deals the margin by which PhR fails against {self.amount.text}"


def get_mendable_points(state: State) -> int:
    return max(0, (state.lost_life_points + state.mended_life_points) // 2 - state.mended_life_points)


class Mend(AmountOperation, frozen=True, kw_only=True):
    """Heals `amount`. All uses since the target last joined a fight restore at most half of the damage."""

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        state = run.campaign.get_state(target)
        amount = min(
            get_mendable_points(state), run.campaign.get_profile(target).scale_amount("healing", max(0, value))
        )
        run.campaign.set_state(target, replace(state, mended_life_points=state.mended_life_points + amount))
        damage.heal_character(run.context, target, amount)

    def format_description(self) -> str:
        return f"heals {self.amount.text}, up to half of the damage"


class Augment(Operation, frozen=True, kw_only=True):
    """Marks a power whose costs and steps `ask_augmentation` supplies."""

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        pass

    def format_description(self) -> str:
        return f"raises a physical characteristic by up to {MAX_AUGMENTATION}"


def parse_operation(text: str, vocabulary: StepVocabulary) -> Operation | None:
    if found := re.fullmatch(r"(destroy vs|mend) (.+)", text, re.IGNORECASE):
        operation_type = Mend if found[1].lower() == "mend" else Destroy
        return operation_type(amount=vocabulary.parse_amount(found[2]))
    return Augment() if text.lower() == "augment a characteristic" else None


def ask_augmentation(form: Form, user: Character, definition: PowerDefinition) -> PowerDefinition:
    """Return `definition` with the cost and the modifiers of the chosen score, if it has an `Augment` step."""
    if not definition.find_operation(Augment):
        return definition
    profile = form.campaign.get_profile(user)
    options = [
        Option(name, CHARACTERISTICS[name], str(profile.scores[name]), name) for name in _STATS_BY_CHARACTERISTIC
    ]
    name = form.select_option("score", "Raise", options)
    increase = form.select_count(
        "points", "By", MAX_AUGMENTATION, 1, lambda count: f"{profile.scores[name] + count} Ki {name}"
    )
    return build_augmentation(profile, definition, name, increase)


def build_augmentation(profile: Profile, definition: PowerDefinition, name: str, increase: int) -> PowerDefinition:
    score, key = profile.scores[name], f"ki_{name.lower()}"
    gain = profile.rulebook.get_score_row(score + increase).modifier - profile.get_characteristic_modifier(name).amount
    changes = {name: increase} | dict.fromkeys(_STATS_BY_CHARACTERISTIC[name] if gain else (), gain)
    steps = [
        Step(ModifyStat(stat_key=stat, stat_label=stat, change=build_constant(amount)), "self")
        for stat, amount in changes.items()
    ]
    costs = Cost(key, build_constant(score + increase)), Cost(key, build_constant(1), "turn")
    return replace(definition, costs=(*definition.costs, *costs), steps=(*definition.steps, *steps))


def change_generic_ki(context: GameContext, character: Character, change: int) -> None:
    """Add `change` one point at a time to the most depleted pool, or take it from the fullest."""
    combatant = get_combatant(context.campaign, character)
    pools = {key: pool.size for key, pool in combatant.profile.pools.items() if key in KI_POOL_KEYS}
    points = {key: combatant.get_remaining_points(key) for key in pools}
    for _ in range(min(abs(change), sum(pools.values()))):
        key = max(points, key=lambda each: pools[each] - points[each] if change > 0 else points[each])
        points[key] = min(max(points[key] + (1 if change > 0 else -1), 0), pools[key])
    for key, value in points.items():
        if delta := value - combatant.get_remaining_points(key):
            damage.change_pool(context, character, key, delta)
