"""The step grammar, its errors, and the description of each step."""

import pytest

from support.errors import expect_error
from tableside.rules.powers.model import PowerDefinition
from tableside.rules.powers.step_parser import MAX_STEP_COUNT, MAX_STEP_LENGTH, TRIGGERS, StepVocabulary, parse_steps

VOCABULARY = StepVocabulary(
    traits=("Essence", "Dodge", "Wounds"),
    stats={"attack": ("attack", "Attack"), "damage": ("damage", "Damage")},
    conditions={"prone": ("Prone", False), "blessed": ("Blessed", True)},
    damage_kinds={"fire": "fire"},
    heal_kinds={"wounds": "wounds"},
    meters={"mp": "mp", "motes": "motes"},
    parse_game_operation=lambda text, vocabulary: None,
)


def parse_power(text):
    return parse_steps(text.split(";"), VOCABULARY, PowerDefinition(name="Zap"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("damage 2d6+Essence", "deals 2d6+Essence damage"),
        ("  DAMAGE  3 Fire less armour.", "deals 3 fire damage less armor"),
        ("heal 1 wound", "heals 1 wounds"),
        ("heal 1 + Wounds", "heals 1 + Wounds"),
        ("shield 2*Essence for 10 minutes", "grants 2*Essence temporary health for 10 minutes"),
        ("regain 3 mp", "restores 3 mp"),
        ("lose 1d4 motes", "drains 1d4 motes"),
        ("attack +1d4 (2) for the scene", "gives +1d4 to Attack for 2 uses for the scene"),
        ("damage -2 until rest", "gives -2 to Damage until a rest"),
        ("prone for 2 rounds", "applies Prone for 2 rounds"),
        ("Covered in honey x3", "applies Covered in honey for 3 uses"),
        ('"Marked for death" until removed', "applies Marked for death until removed"),
        ("clear Prone", "ends Prone"),
        ("extra action", "grants 1 extra action"),
        ("2 extra actions", "grants 2 extra actions"),
        ("attack", "attacks with the weapon in hand"),
        ("deny defense", "denies the target any defence for one attack"),
        ("ignore armor for the fight", "ignores armor for the fight"),
        ("multiply damage by 2", "multiplies damage by 2 for one attack"),
        ("if hit self heal 2", "if hit, heals 2 (self)"),
        ("if damaged: Prone", "if damaged, applies Prone"),
        ("save dodge: Prone", "applies Prone (Dodge save negates)"),
        ("save Dodge vs 12 for half: damage 6", "deals 6 damage (Dodge save against 12 halves)"),
        ("save Dodge: Prone else damage 2", "applies Prone (Dodge save instead deals 2 damage)"),
        ("at turn start for 3 rounds: damage 2", "at turn start, deals 2 damage for 3 rounds"),
        ("when attacked (2): counter-attack", "when attacked, counterattacks for 2 uses"),
        ("after a hit: target damage 2", "after a hit, deals 2 damage (target)"),
        ("on damage: end", "on damage, ends this effect"),
    ],
)
def test_step_describes_its_operation(text, expected):
    assert [step.format_description() for step in parse_power(text).steps] == [expected]


@pytest.mark.parametrize("trigger", TRIGGERS)
def test_trigger_stores_its_step_without_duration(trigger):
    (step,) = parse_power(f"{trigger.upper()} for 2 rounds: heal 1").steps
    assert (step.operation.trigger, step.operation.text) == (trigger, f"{trigger}: heal 1")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cost 5 mp; commit 2 motes; upkeep 3 mp a day", "Costs 5 mp, 2 motes (committed) and 3 mp a day."),
        ("cost 2 motes per unit; upkeep 2 mp", "Costs 2 motes per unit and 2 mp a turn."),
        ("cost 1 motes per unit; units up to 4", "Costs 1 mote per unit; allows up to 4 units."),
        ("cost 9 mp; gather 3; interrupted by damage", "Costs 9 mp; gathers 3 a turn, which damage interrupts."),
        ("damage 2; note Smells of smoke.", "Targets one enemy; deals 2 damage. Smells of smoke."),
        ("Blessed; lasts an hour", "Targets one ally; applies Blessed; lasts an hour."),
        ("self heal 2", "Targets the user; heals 2."),
        ("targets 3 foes; Prone", "Targets up to 3 enemies; applies Prone."),
        ("targets all allies; heal 2", "Targets all allies; heals 2."),
        ("area 5 m; damage 2", "Targets everyone within 5 m; deals 2 damage."),
        ("note Only words", "Only words"),
    ],
)
def test_power_describes_itself_in_one_sentence(text, expected):
    assert parse_power(text).format_description() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("damage lots", "not an amount"),
        ("damge 5", "damage"),
        ("heal", "Expected a step like"),
        (".", "Expected a step like"),
        ("cost 5 gold", "mp or motes"),
        ("cost 1d6 mp", "has dice"),
        ("speed +2", "not a stat"),
        ("Prone for ages", "for 3 rounds"),
        ("targets everybody", "3 allies"),
        ("at dawn: heal 1", "at turn start"),
        ("at turn start:", "needs a step"),
        ("on damage: on damage: heal 1", "another trigger"),
        ("save Dodge: damage 2 else on damage: on expiry: heal 1", "another trigger"),
        ("counterattack", "after a trigger"),
        ("end", "after a trigger"),
        ("attacker damage 2", "after a trigger"),
        ("save Wits: Prone", "not a trait"),
        ("save Dodge for half: Prone", "with an amount"),
        ("try Prone", "no default save"),
        ("damage 2 else damage 1", "needs a save"),
        ("interrupted by damage unless Wits", "not a trait"),
    ],
)
def test_invalid_step_is_named_with_expected_form(text, expected):
    with expect_error("invalid_step", "Step 2 of Zap", text, expected):
        parse_power(f"cost 1 mp; {text}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("gather 3 a turn; damage 2", "no cost"),
        ("upkeep 1 mp a turn; upkeep 1 mp a day", "both"),
        ("heal 1;" * (MAX_STEP_COUNT + 1), MAX_STEP_COUNT),
        ("note " + "x" * MAX_STEP_LENGTH, MAX_STEP_LENGTH),
    ],
    ids=["gathering", "upkeep", "step count", "step length"],
)
def test_inconsistent_or_oversized_power_is_refused(text, expected):
    with expect_error("invalid_step", "Zap", expected):
        parse_power(text)
