import pytest

from tableside.rules.content.step_text import split_steps


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cost 5 mp, damage 2d6;Prone\r\n\nheal 1,", ["cost 5 mp", "damage 2d6", "Prone", "heal 1"]),
        ("heal 1, note Smoke, ash; soot\nProne", ["heal 1", "note Smoke, ash; soot", "Prone"]),
        ("at turn start: note Hot, dry", ["at turn start: note Hot, dry"]),
        ("save Dodge vs 9: Prone, else damage 1, heal 1", ["save Dodge vs 9: Prone, else damage 1", "heal 1"]),
        ("attack, If hit, damage 2, if damaged, Prone", ["attack", "If hit, damage 2", "if damaged, Prone"]),
        ('"Red, Hot" for 2 rounds, High note , heal 1', ['"Red, Hot" for 2 rounds', "High note", "heal 1"]),
        (" ", []),
    ],
)
def test_split_steps_splits_outside_notes_quotes_and_clauses(text, expected):
    assert split_steps(text) == expected
