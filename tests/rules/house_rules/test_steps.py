"""`steps` in a line, a form, a pack and a spreadsheet."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.rulings import import_pack, run_handler
from tableside.rules.content.rulebook import StepRow, list_table_names
from tableside.rules.content.schema import coerce_rule_value, get_editable_fields, get_table_struct
from tableside.rules.engine.entities import RULE_OVERRIDES, RuleOverride
from tableside.rules.games import load_game
from tableside.rules.powers.operations import RestoreHealth
from tableside.saves.formats.content_pack import format_pack, serialize_pack

STEPS = ("heal 3", "at turn start for 2 rounds: heal 1", "note Smoke, ash; soot")
STEP_TABLES = [
    (game, table_name)
    for game in ALL_GAMES
    for table_name in list_table_names(load_game(game).rulebook_type)
    if issubclass(get_table_struct(load_game(game).rulebook_type, table_name).cls, StepRow)
]


def get_required_fields(play, table_name):
    fields = get_editable_fields(play.campaign.game.rulebook_type, table_name)
    return {name: 1 for name, field in fields.items() if field.required}


def add_power(play, table_name, source, steps, directory):
    required = get_required_fields(play, table_name)
    if source == "line":
        fields = " ".join(f"{name}={value}" for name, value in required.items())
        play.run(f'rule add {table_name} Zap {fields} steps="{", ".join(steps)}"')
    elif source == "csv":
        path, cell = directory / f"{table_name}.csv", "\r\n".join(steps)
        path.write_text(",".join(["name", "steps", *required]) + f'\nZap,"{cell}"' + ",1" * len(required))
        import_pack(play, path)
    else:
        value = list(steps) if source == "list" else "; ".join(steps)
        import_pack(play, {table_name: {"Zap": required | {"steps": value}}})


@pytest.mark.parametrize("source", ["line", "csv", "list", "string"])
@pytest.mark.parametrize(("game", "table_name"), STEP_TABLES)
def test_steps_from_every_source_are_validated_and_stored_alike(game, table_name, source, tmp_path):
    play = CampaignDriver(game)
    with expect_error(
        "invalid_step" if source == "line" else "invalid_file", "Step 2 of Zap", "damage 2x6", "Expected"
    ):
        add_power(play, table_name, source, ["heal 1", "damage 2x6"], tmp_path)
    add_power(play, table_name, source, STEPS, tmp_path)
    assert getattr(play.campaign.rulebook, table_name)["Zap"].steps == STEPS


def test_exported_steps_import_identically(tmp_path):
    play, other = CampaignDriver("randomanime"), CampaignDriver("randomanime")
    import_pack(play, {"consumables": {"Zap": {"steps": list(STEPS[::-1])}}})
    (tmp_path / "pack.toml").write_text(format_pack(play.campaign))
    import_pack(other, tmp_path / "pack.toml")
    assert other.campaign.rulebook.consumables["Zap"].steps == STEPS[::-1]


def test_form_has_one_field_per_step_and_one_blank_field():
    play = CampaignDriver("randomanime", 'rule add consumables Zap steps="heal 1, heal 2"')
    pending = play.start_action("rule edit Zap")
    fields = [field for field in pending.prompt.fields if ".steps" in field.key]
    assert [field.label for field in fields] == ["Step 1", "Step 2", "Step 3"]
    assert all(field.help and "cost 1 mp" in [option.id for option in field.options] for field in fields)
    play.answer_prompt(pending, **{"steps-1": "", "steps-3": "shield 2, heal 3"})
    assert play.campaign.rulebook.consumables["Zap"].steps == ("heal 2", "shield 2", "heal 3")


@pytest.mark.parametrize("game", ["randomanime", "late-legends"])
@pytest.mark.parametrize(
    ("step", "expected"),
    [("Soakd", "Soaked"), ("when attacked: counteratack", "counterattack"), ("clear Soakd", "Soaked")],
)
def test_near_miss_is_refused_with_suggestion(game, step, expected):
    with expect_error("unknown_reference", "Step 1 of Zap", f"Did you mean {expected}?"):
        CampaignDriver(game, "rule add conditions Soaked", f'rule add consumables Zap steps="{step}"')


@pytest.mark.parametrize("step", ["Glittering", "Shielded", "“Soakd”"])
def test_unknown_label_is_accepted_and_logged_once(step):
    play = CampaignDriver("randomanime", "rule add conditions Soaked")
    assert "is only a label" in play.run(f"rule add consumables Zap steps='{step}'")
    assert "is only a label" not in play.run("rule edit Zap note=Shiny")


@pytest.mark.parametrize(("game", "table_name"), STEP_TABLES)
def test_stored_invalid_row_blocks_no_other_edit(game, table_name):
    play = CampaignDriver(game, demo=True)
    key, row = f"{table_name}.Zap", get_required_fields(play, table_name) | {"steps": ["damage 2x6"]}
    override = RuleOverride(coerce_rule_value(play.campaign.game.rulebook_type, key, row))
    run_handler(play, lambda context: context.campaign.put_entity(RULE_OVERRIDES, key, override))
    if table_name not in ("consumables", "fumbles"):
        hero = play.campaign.list_characters()[0]
        play.run(f'force set "{hero.name}" Zap 1')
    play.run("rule add conditions Soaked", "rule edit Zap note=Broken")
    with expect_error("invalid_step", "damage 3x6"):
        play.run('rule edit Zap steps="damage 3x6"')


@pytest.mark.parametrize("table_fields", ["consumables Zap", "gimmicks Zap gp=1"])
def test_dry_run_uses_the_power(monkeypatch, table_fields):
    monkeypatch.setattr(RestoreHealth, "apply_to", lambda *_: 1 / 0)
    with expect_error("dry_run_failed", "ZeroDivisionError"):
        CampaignDriver("randomanime", f'rule add {table_fields} steps="cost 1 mp, heal 3"')


def test_rows_named_in_steps_are_in_use_and_exported_with_the_character():
    play = CampaignDriver("randomanime", "rule add conditions Soaked", "rule add skills Diving", demo=True)
    play.run('rule add gimmicks Wave gp=1 steps="save diving vs 9: soaked"', "force set Kaede Wave 1")
    for name in ("Soaked", "Diving"):
        with expect_error("row_in_use", "Wave"):
            play.run(f"rule strike {name}")
    data = serialize_pack(play.campaign, play.campaign.get_sheet(play.get_character("Kaede")))
    assert (list(data["conditions"]), list(data["skills"])) == (["Soaked"], ["Diving"])
