"""The psychic potential that a power has: its share of the turn, its bonuses, and the innate slots."""

from tableside.rules.engine.entities import Effect
from tableside.rules.games.anima.action_economy import FURTHER_ACTION_PENALTY
from tableside.rules.games.anima.combatant import Combatant
from tableside.rules.games.anima.schema import Power
from tableside.rules.games.anima.supernatural_sheet import BOOST_PREFIX, PSYCHIC_STEP
from tableside.rules.modifiers import Modifier, ModifierTotal

MIN_SHARE = 10
POTENTIAL_PER_PP, PROJECTION_PER_PP = 20, 10
MAX_FREE_PP = 5
TOUCH_BONUSES = {"Telepathy": 20, "Sentience": 20, "Telemetry": 10}


def get_remaining_potential(combatant: Combatant) -> int:
    """Return the potential that this turn's earlier powers have left. The first power always has `MIN_SHARE`."""
    spent = combatant.turn.casting_turn.spent_potential
    if spent and combatant.profile["Single power"]:
        return 0
    return max(MIN_SHARE, combatant.profile["Psychic potential"]) - spent


def get_power_bonus(combatant: Combatant, row: Power) -> Modifier:
    return Modifier("PP in the power", PSYCHIC_STEP * combatant.profile.sheet[BOOST_PREFIX + row.name], "public")


def compute_potential(combatant: Combatant, row: Power, share: int) -> ModifierTotal:
    """Return the total of a roll for `row` that takes `share` of the potential."""
    turn = combatant.turn
    other_action_count = max(0, turn.action_count - turn.casting_turn.psychic_action_count)
    return combatant.stats.compute_ability("Psychic potential").add_modifiers(
        Modifier("shared", min(0, share - combatant.profile["Psychic potential"]), "public"),
        get_power_bonus(combatant, row),
        Modifier("other actions", FURTHER_ACTION_PENALTY * other_action_count, "public"),
    )


def list_innate_effects(combatant: Combatant) -> list[Effect]:
    return [effect for effect in combatant.effects if effect.upkeep.get("pp") == 0]


def has_free_slot(combatant: Combatant, row: Power) -> bool:
    """Return whether an innate slot can keep `row`. A shield that is raised again keeps its slot."""
    others = [each for each in list_innate_effects(combatant) if each.label != row.name or row.attack or row.resistance]
    return row.maintained and len(others) < combatant.profile["Innate slots"]
