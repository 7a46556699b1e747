"""Each automated core Charm, with fixed dice. `RATINGS` has the numbers from which every expected value is derived."""

from typing import NamedTuple

import pytest

from support.exalted_charms import create_solars, get_card, get_paid_costs, run_with_rolls
from tableside.rules.content.rulebook import load_rulebook
from tableside.rules.games import load_game

BOW, KNIFE, FIST = "Self Bow", "Throwing Knife", ""
ATTACK = "start; attack Bob charms=@"
DEFEND = "start; attack Bob defence=@"
REACT = "start; attack Bob defence-charms=@"
PREPARE = "use @ by=Ann; start; attack Bob"
WARD = "use @ by=Bob; start; attack Bob"
DARK, IMMATERIAL = 'effect Bob "Creature of Darkness"; ', "effect Bob Immaterial; "
LAMELLAR, THUGS = "buy Bob armor Lamellar; ", 'add Thug x2; init "Thug 1" 2; init "Thug 2" 1; '


class Case(NamedTuple):
    charm: str
    lines: str
    """Separated by "; ". "@" stands for the Charm's name."""
    rolls: str
    cost: tuple[int, int]
    """The motes and the Willpower that Ann and Bob have spent between them."""
    expected: dict = {}
    """By "NAME.FIELD", a field of the state or a label on the card; by "log", some text of the log."""
    weapon: str = "Axe"


CASES = [
    Case("Wise Arrow", f"{ATTACK} units=3", "9:0", (3, 0), weapon=BOW),
    Case("Sight Without Eyes", f"{ATTACK} situation=murk,blind", "6:1 3:1", (1, 0), {"Bob.lethal": 1}, BOW),
    Case("Accuracy Without Distance", ATTACK, "6:0 2:1", (1, 1), {"Bob.lethal": 1}, BOW),
    Case("There Is No Wind", f"{ATTACK} range=400", "6:0", (3, 0), weapon=BOW),
    Case(
        "Trance of Unhesitating Speed",
        f"{ATTACK} units=2; attack Bob; attack Bob",
        "6:0 6:0 6:0",
        (4 + 6, 0),
        weapon=BOW,
    ),
    Case("Arrow Storm Technique", f"{THUGS}start; attack Bob,thug* charms=@", "6:1 3:0 6:0", (8, 1), weapon=BOW),
    Case("Fiery Arrow Attack", ATTACK, "6:1 6:0", (2, 0), weapon=BOW),
    Case("Dazzling Flare Attack", f"{ATTACK} units=2", "7:1 7:0", (2, 0), weapon=BOW),
    Case("Solar Spike", f"{ATTACK} units=2 range=700", "6:2 4:1", (2, 0), {"Bob.lethal": 1}, BOW),
    Case("Immaculate Golden Bow", f"{PREPARE} range=250", "6:1 4:1", (5, 1), {"Bob.lethal": 1}),
    Case(
        "Rain of Feathered Death",
        f"{ATTACK} units=2",
        "6:1 3:1 3:2 3:0",
        (6, 0),
        {"Bob.lethal": 3, "Bob.bleeding": 2},
        BOW,
    ),
    Case("Thunderbolt Attack Prana", ATTACK, "6:1 6:2", (5, 1), {"Bob.lethal": 4}),
    Case("Lightning Speed", "start; use @", "", (1, 0), {"Ann.Move": "16/32 yd"}),
    Case("Leaping Tiger Attack", ATTACK, "6:1 12:0", (3, 1)),
    Case("Increasing Strength Exercise", "use @ by=Ann units=2; start; attack Bob", "6:1 9:1 8:0", (6, 0)),
    Case("Surprise Anticipation Method", f'{REACT} situation=unseen defence="abort to dodge"', "6:1 6:1", (1, 0)),
    Case("Ferocious Jab", ATTACK, "6:3 3:1", (1, 0), {"Bob.bashing": 1}, FIST),
    Case(
        "Fists of Iron Technique",
        "start; attack Bob charms=@ actions=2; next; attack Ann defence=parry",
        "4:2 2:1 6:1 3:1",
        (1, 0),
        {"Bob.lethal": 1},
        FIST,
    ),
    Case(
        "Ox-Stunning Blow",
        f"{LAMELLAR}{ATTACK} units=4",
        "6:4 3:2",
        (4, 0),
        {"Bob.bashing": 0, "Bob.Fist": "4", "log": "Bob: Ox-Stunning Blow until the end of Ann's turn (turn 3)"},
        FIST,
    ),
    Case(
        "Dragon Coil Technique",
        "start; effect Ann Clinched; effect Bob Clinched; clinch charms=@ units=2",
        "6:0 6:1 7:2",
        (6, 0),
        {"Bob.lethal": 2, "log": "until the end of turn 2"},
        FIST,
    ),
    Case(
        "Thunderclap Rush Attack",
        "start; use @ Ann by=Bob; attack Ann",
        "6:0",
        (3, 0),
        {"log": "Bob has initiative 21"},
    ),
    Case("Hammer on Iron Technique", ATTACK + "; attack Bob" * 3, "6:0 6:0 6:0 6:0", (4, 1), weapon=FIST),
    Case(
        "Crashing Wave Throw",
        f'use "Bulwark Stance" by=Bob; {ATTACK}',
        "6:3 1:0",
        (5 + 2, 0),
        {"log": "back 5 yards"},
        FIST,
    ),
    Case("Heaven Thunder Hammer", ATTACK, "6:5 2:0", (3, 0), {"log": "knocked back 7 yards"}, FIST),
    Case("Reed in the Wind", f'{REACT} defence="abort to dodge" units=2', "6:1 10:1", (2, 0)),
    Case("Shadow Over Water", DEFEND, "6:1 6:1", (2, 0)),
    Case("Seven Shadow Evasion", DEFEND, "6:6", (6, 0)),
    Case("Reflex Sidestep Technique", f"set Bob Essence 4; {DEFEND} situation=unseen", "6:1 8:1", (2, 0)),
    Case("Flow Like Blood", f"{WARD} situation=unseen actions=2; attack Bob", "4:1 6:1 3:1 6:1", (5, 1)),
    Case("Ox-Body Technique", "set Ann @ 1; damage Ann 2 bashing; start; attack Bob", "6:0", (0, 0)),
    Case("Armored Scout's Invigoration", f"{LAMELLAR}use @ by=Bob; fatigue Bob", "", (5, 0), {"Bob.Dodge": "5"}),
    Case(
        "Front-Line Warrior's Stamina",
        'buy Bob armor "Articulated Plate"; use @ by=Bob; fatigue Bob',
        "",
        (10, 0),
        {"Bob.Dodge": "5"},
    ),
    Case(
        "Tiger-Warrior's Endurance",
        'buy Bob armor "Articulated Plate"; use @ by=Bob; fatigue Bob',
        "",
        (15, 0),
        {"Bob.Dodge": "6"},
    ),
    Case("Essence-Gathering Temper", f"set Bob personal 5; {REACT}", "6:1 6:0 8:7", (10 + 1 - 5, 0)),
    Case("Willpower-Enhancing Spirit", f"set Bob willpower 1; {REACT}", "6:1 6:3 3:2", (3, 5 - 2)),
    Case("Battle Fury Focus", f"damage Ann 4 bashing; {PREPARE}; check Ann Endurance", "6:0 6:0", (5, 0)),
    Case(
        "Bloodthirsty Sword-Dancer Spirit", f"damage Ann 4 bashing; {PREPARE}; check Ann Endurance", "9:0 10:0", (10, 1)
    ),
    Case("Excellent Strike", f"{ATTACK} units=4", "10:0", (4, 0)),
    Case("Hungry Tiger Technique", ATTACK, "6:3 9:1 11:0", (1, 0)),
    Case("Fire and Stones Strike", f"{ATTACK} units=2", "6:1 9:1 8:0", (2, 0)),
    Case(
        "One Weapon, Two Blows",
        f'{ATTACK} defence="abort to dodge"; attack Bob',
        "6:1 6:2 6:3 6:1",
        (3, 0),
        {"Bob.lethal": 1},
    ),
    Case("Peony Blossom Attack", f"{ATTACK} units=3" + "; attack Bob" * 3, "6:0 6:0 6:0 6:0", (18, 0)),
    Case("Iron Whirlwind Attack", ATTACK + "; attack Bob" * 3, "6:0 6:0 6:0 6:0", (5, 1)),
    Case("Glorious Solar Saber", PREPARE, "6:1 4:1", (5, 1), {"Bob.lethal": 1}, FIST),
    Case("Iron Raptor Technique", f"{ATTACK} range=21", "4:1 6:0", (2, 0)),
    Case("Sandstorm-Wind Attack", f"{ATTACK} range=30", "6:1 4:0", (3, 0)),
    Case("Edge of Morning Sunlight", DARK + ATTACK, "6:1 9:1 9:1", (1, 0), {"Bob.lethal": 1}),
    Case("Corona of Radiance", f"{DARK}{PREPARE}; next; attack Ann", "6:1 9:1 11:1 6:1", (5, 1), {"Bob.aggravated": 1}),
    Case(
        "Blazing Solar Bolt", f"{DARK}start; dodge Bob; attack Bob charms=@", "6:1 9:1", (3, 1), {"Bob.aggravated": 1}
    ),
    Case("Golden Essence Block", f"set Bob Melee 1; {DEFEND} units=3", "6:1 5:1", (3, 0)),
    Case("Dipping Swallow Defense", DEFEND, "6:1 6:1", (2, 0)),
    Case("Bulwark Stance", f"buy Bob weapon Axe; {WARD}", "6:1 6:1", (5, 0), weapon=BOW),
    Case("Heavenly Guardian Defense", DEFEND, "6:6", (3, 1), weapon=BOW),
    Case(
        "Fivefold Bulwark Stance",
        f"buy Bob weapon Axe; {WARD} actions=2; attack Bob",
        "4:1 6:1 3:1 6:1",
        (5, 1),
        weapon=BOW,
    ),
    Case("Solar Counterattack", REACT, "6:1 6:4 6:1 6:2", (3, 0), {"Ann.lethal": 2, "Bob.lethal": 4}),
    Case("Ready in Eight Directions Stance", f"{WARD} actions=2; attack Bob", "4:0 6:0 3:0 6:0", (5, 0)),
    Case("Spirit-Cutting Attack", IMMATERIAL + ATTACK, "6:1 6:1", (2, 0), {"Bob.lethal": 1}),
    Case(
        "Ghost-Eating Technique",
        f"{IMMATERIAL}set Ann personal 10; {ATTACK}",
        "6:1 8:1",
        (5 + 5, 0),
        {"Bob.aggravated": 1, "Bob.personal": 6},
    ),
    Case("Durability of Oak Meditation", "use @ by=Bob units=9", "9:3", (9, 0), {"Bob.Soak": "8B/2L"}),
    Case(
        "Iron Skin Concentration",
        "start; use @ by=Bob; attack Bob",
        "9:2 6:1 3:0",
        (3, 1),
        {"log": "until the end of turn 5"},
    ),
    Case("Spirit Strengthens the Skin", "use @ by=Bob units=4", "", (12, 0), {"Bob.Soak": "9B/2L"}),
    Case("Adamant Skin Technique", DEFEND, "6:6", (5, 1), {"Bob.lethal": 1}),
    Case("Unfailing Tortoise Technique", f"set Ann Strength 5; {REACT}", "6:6 9:1 2:0", (1, 0), weapon=FIST),
    Case("Iron Kettle Body", REACT, "6:1 2:0", (3, 0)),
    Case("Glorious Solar Plate", f"{LAMELLAR}use @ by=Bob", "", (10, 1), {"Bob.Soak": "15B/12L", "Bob.Dodge": "5"}),
    Case("Striking Cobra Technique", "start; use @ by=Bob", "", (3, 0), {"log": "Bob has initiative 11"}),
    Case("Serpentine Evasion", f'{REACT} defence="abort to dodge"', "6:1 7:1", (3, 0)),
    Case("Snake Form", WARD, "3:0", (5, 0), {"Bob.Soak": "6B/2L", "Bob.Initiative": "6"}, FIST),
    Case(
        "Essence Fangs and Scales Technique", PREPARE, "6:2 2:1", (6, 0), {"Bob.lethal": 1, "Ann.Soak": "5B/5L"}, FIST
    ),
    Case("Armor-Penetrating Fang Strike", LAMELLAR + ATTACK, "5:5 2:0", (5, 1), weapon=FIST),
    Case("Snake Strikes the Heel", REACT, "6:2 7:0 3:0", (4, 0)),
    Case(
        "Crippling Pressure-Point Strike",
        f"set Ann Strength 4; {ATTACK}",
        "5:5 4:3",
        (3, 0),
        {"Bob.bashing": 0, "Bob.Fist": "3", "log": "until the end of Ann's turn (turn 2)"},
        FIST,
    ),
    Case("Uncoiling Serpent Prana", f"{ATTACK} range=3", "5:0", (3, 0), weapon=FIST),
    Case("Striking Serpent Speed", f"{ATTACK}; attack Bob", "1:1 5:0 6:0", (6, 1), weapon=FIST),
    Case("Essence Venom Strike", ATTACK, "5:1 6:2", (10, 1), {"Bob.aggravated": 2, "Ann.lethal": 1}, FIST),
    Case("Precision of the Striking Raptor", f"{ATTACK} units=3", "9:0", (3, 0), weapon=KNIFE),
    Case(
        "Joint-Wounding Attack",
        f"{ATTACK} actions=2; attack Bob charms=@; check Bob Wits; check Bob Stamina",
        "4:1 3:1 3:1 3:1 2:0",
        (6, 0),
        {"Bob.lethal": 2, "Bob.Dodge": "3"},
        KNIFE,
    ),
    Case("Falling Icicle Strike", f"{ATTACK} situation=unseen", "6:1 3:2", (6, 0), {"Bob.lethal": 4}, KNIFE),
    Case("Triple-Distance Attack Technique", f"{ATTACK} range=45", "6:0", (3, 0), weapon=KNIFE),
    Case("Cascade of Cutting Terror", "start; dodge Bob; attack Bob charms=@", "12:1 3:0", (5, 0), weapon=KNIFE),
    Case("Shower of Deadly Blades", ATTACK + "; attack Bob" * 2, "6:2 4:0 4:1 4:0", (5, 1), {"Bob.lethal": 1}, KNIFE),
    Case("Fiery Solar Chakram", f"{DARK}{ATTACK} range=100", "6:0 7:1", (5, 1), {"Bob.lethal": 1}),
]
NONCOMBAT_CASES = [
    Case(
        "Flawless Handiwork Method",
        "set Ann Craft 1; check Ann Craft attribute=Wits charms=@ units=2",
        "2:1",
        (6, 0),
        {"log": "3 successes"},
    ),
    Case(
        "Masterful Performance Exercise",
        "set Ann Performance 1; check Ann Performance charms=@ units=2",
        "2:1",
        (4, 0),
        {"log": "3 successes"},
    ),
    Case("Listener-Swaying Argument", "set Ann Socialize 2; check Ann Socialize charms=@ units=2", "5:0", (4, 1)),
    Case(
        "Harmonious Presence Meditation",
        "use @ by=Ann; "
        + "; ".join(f"set Ann {name} 2; check Ann {name}" for name in ("Presence", "Bureaucracy", "Lore")),
        "6:0 6:0 3:0",
        (6, 0),
    ),
    Case("Sensory Acuity Prana", "set Ann Awareness 2; use @ by=Ann; check Ann Awareness", "6:0", (5, 0)),
    Case(
        "Wind-Defying Course Technique",
        "set Ann Sail 2; use @ by=Ann; check Ann Sail attribute=Dexterity",
        "9:0",
        (6, 0),
    ),
    Case(
        "Flawless Partnership Meditation",
        "set Ann Ride 2; use @ by=Ann; check Ann Ride attribute=Dexterity",
        "9:0",
        (5, 0),
    ),
    Case("Phantom-Conjuring Performance", "set Ann Performance 2; check Ann Performance charms=@", "6:0", (5, 0)),
    Case(
        "Deft Official's Way",
        "set Ann Bureaucracy 2; use @ by=Ann; check Ann Bureaucracy",
        "3:1",
        (6, 0),
        {"log": "4 successes"},
    ),
    Case("Poison-Resisting Meditation", "use @ by=Ann; check Ann Resistance", "9:1", (4, 0), {"log": "6 successes"}),
    Case("Illness-Resisting Meditation", "use @ by=Ann; infection Ann", "9:0", (6, 0), {"log": "5 successes"}),
    Case(
        "Venomous Rumors Technique",
        "set Bob Charisma 5; set Bob Presence 4; use @ Bob by=Ann; check Bob Presence",
        "3:0",
        (10, 1),
    ),
    Case(
        "Ten Magistrate Eyes",
        "set Ann Investigation 1; check Ann Investigation charms=@; check Ann Investigation",
        "2:0 2:2",
        (3, 0),
        {"log": "5 successes"},
    ),
]


@pytest.mark.parametrize("case", [*CASES, *NONCOMBAT_CASES], ids=lambda case: case.charm)
def test_core_charm_with_fixed_dice_has_its_effect(case):
    play = create_solars(weapon=case.weapon)
    text = run_with_rolls(play, [line.replace("@", f'"{case.charm}"') for line in case.lines.split("; ")], case.rolls)
    assert tuple(map(sum, zip(get_paid_costs(play, "Ann"), get_paid_costs(play, "Bob"), strict=True))) == case.cost
    for key, expected in case.expected.items():
        name, _, field = key.partition(".")
        if key == "log":
            assert expected in text
        else:
            actual = get_card(play, name)[field] if field[0].isupper() else getattr(play.get_state(name), field)
            assert actual == expected, key


def test_cases_cover_every_automated_core_charm():
    rows = load_rulebook(load_game("exalted").rulebook_type, {}).charms.values()
    automated_names = {row.name for row in rows if row.page and (row.steps or row.effect != "note")}
    assert automated_names == {case.charm for case in [*CASES, *NONCOMBAT_CASES]}
    assert len(CASES) == 82
