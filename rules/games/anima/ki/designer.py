"""The `design` command: a form that prices a technique as its effects are chosen, and teaches it."""

from collections.abc import Sequence
from math import ceil

import msgspec

from tableside.rules.content.schema import coerce_rule_value
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import SHEETS, Character, Request
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.engine.requests import needs_approval, submit_request
from tableside.rules.errors import RuleError
from tableside.rules.games.anima.combatant import GameContext
from tableside.rules.games.anima.ki.accumulation import format_amounts
from tableside.rules.games.anima.ki.design import MK_RANGES, ChosenEffect, TechniqueDesign, list_grades
from tableside.rules.games.anima.martial_schema import TechniqueDisadvantage, TechniqueEffect
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import KI_POOL_KEYS, Rules
from tableside.rules.house_rules.overrides import apply_overrides, mark_rows_secret
from tableside.rules.sheet.purchases import quote_purchase
from tableside.rules.sheet.validation import validate_sheet
from tableside.rules.text import format_count, normalize_name, parse_name
from tableside.rules.views.secret_rows import get_seat_builder

_NO_EFFECT = "none"


def _read_moved_ki(form: Form, row: TechniqueEffect, cost: int, suffix: str) -> frozendict[str, int]:
    options = [Option(pool, pool, f"+{surcharge} Ki") for pool, surcharge in row.surcharges.items()]
    pools = form.select_options(f"pools{suffix}", "Move to", options, max_count=cost)[:cost]
    moved_ki: dict[str, int] = {}
    for index, pool in enumerate(pools, 1):
        maximum = cost - sum(moved_ki.values()) - (len(pools) - index)
        default = min(maximum, max(1, cost // (len(pools) + 1)))
        moved_ki[pool] = form.read_number(f"{pool.lower()}{suffix}", pool, 1, maximum, default)
    return frozendict(moved_ki)


def _format_effect_hint(row: TechniqueEffect) -> str:
    return f"{row.pool}, applied by the GM" if row.step.startswith("note") else row.pool


def _read_effect(form: Form, rows: Sequence[TechniqueEffect], level: int, number: int) -> ChosenEffect | None:
    is_primary, suffix = number == 1, "" if number == 1 else str(number)
    options = [Option(row.name, row.name, _format_effect_hint(row)) for row in rows]
    label = "Effect" if is_primary else f"Effect {number}"
    name = form.select_option(
        f"effect{suffix}", label, options if is_primary else [_NO_EFFECT, *options], None, is_primary
    )
    if not (row := next((row for row in rows if row.name == name), None)):
        return None
    grade = form.select_item(
        f"value{suffix}",
        "by",
        list_grades(row, level),
        lambda each: Option(
            str(each.value),
            f"{'+' if '+N' in row.step and not row.variants else ''}{each.value}{' m' if 'N m' in row.step else ''}",
            f"{each.mk} MK, {each.primary if is_primary else each.secondary} Ki",
        ),
    )
    variant = None
    if variants := [each for each in row.variants if each.level <= level]:
        variant = form.select_named(f"kind{suffix}", "Kind", variants, lambda each: f"+{each.mk} MK, +{each.ki} Ki")
        grade = grade.add_variant(variant)
    moved_ki = _read_moved_ki(form, row, grade.primary if is_primary else grade.secondary, suffix)
    return ChosenEffect(row, grade, moved_ki, variant)


def _read_disadvantages(form: Form, rulebook: Rules) -> list[tuple[TechniqueDisadvantage, int]]:
    rows, disadvantages = rulebook.technique_disadvantages, []
    options = [Option(name, name, f"-{'/'.join(map(str, row.mk))} MK") for name, row in rows.items()]
    names = form.select_options("disadvantages", "Disadvantages", options)
    for row in map(rows.__getitem__, names):
        key = normalize_name(row.name).replace(" ", "_")
        disadvantages.append((row, int(form.select_option(key, f"{row.name} MK", map(str, row.mk)))))
    return disadvantages


def _read_design(form: Form, rulebook: Rules) -> TechniqueDesign:
    options = [Option(str(level), str(level), f"{low}–{high} MK") for level, (low, high) in MK_RANGES.items()]
    level = int(form.select_option("level", "Level", options))
    rows = [row for row in rulebook.technique_effects.values() if list_grades(row, level)]
    effects: list[ChosenEffect] = []
    while (rows or not effects) and (effect := _read_effect(form, rows, level, len(effects) + 1)):
        effects.append(effect)
        rows.remove(effect.row)
    is_maintained = form.read_flag("maintained", "Maintained")
    return TechniqueDesign(level, effects, is_maintained, _read_disadvantages(form, rulebook))


def _format_price(design: TechniqueDesign, profile: Profile) -> str:
    costs, upkeep = design.compute_costs(), design.compute_upkeep()
    turn_counts = [ceil(cost / max(1, profile[f"Accumulation {KI_POOL_KEYS[key]}"])) for key, cost in costs.items()]
    parts = [
        f"{design.compute_mk()} MK",
        f"Ki {format_amounts(costs)}",
        format_count(max(turn_counts, default=0), "turn"),
    ]
    return " · ".join([*parts, f"upkeep {format_amounts(upkeep)}"] if upkeep else parts)


def _teach_technique(context: GameContext, character: Character, name: str, row: object, price: str) -> None:
    # A player who only asks is not told of a secret row. The GM's approval then is.
    rulebook = (
        get_seat_builder(context.campaign, context.seat).rulebook if needs_approval(context) else context.rulebook
    )
    if normalize_name(name) in map(normalize_name, [*rulebook.powers, *rulebook.martial_arts]):
        raise RuleError(f"There is already a power called “{name}”.", "Choose another name.", code="duplicate_row")
    key, log_length = f"powers.{name}", len(context.log.parts)
    apply_overrides(context, {key: coerce_rule_value(Rules, key, row)})
    del context.log.parts[log_length:]  # the public "House rule" message would disclose a secret character's technique
    if context.campaign.is_secret(character):
        mark_rows_secret(context, [key])
    validation = validate_sheet(context.campaign.builder, context.campaign.get_sheet(character))
    quote = quote_purchase(context.campaign.builder, validation, validation.traits[f"power:{name}"], 1)
    context.require_rule(not quote.objections, quote.rejection_message, code=quote.rejection_code)
    context.campaign.put_entity(SHEETS, character.id, quote.build_sheet())
    details = redact_text(character, f" learns {name}: {price}", " learns a technique")
    context.log.add_message(character, details, ".", origin="public")


def grant_technique(context: GameContext, character: Character, request: Request) -> None:
    row = msgspec.json.decode(request.detail)
    _teach_technique(context, character, request.values["name"], row, request.values["price"])


def design_technique(context: GameContext) -> None:
    with context.prompter.open_form("design", "Design a technique") as form:
        character = form.select_character(label="Character")
        profile = context.campaign.get_profile(character)
        free_mk = profile["Martial Knowledge"] - sum(power.mk for power in profile.powers)
        name = form.read_text("name", "Name", required=True)
        design = _read_design(form, context.rulebook)
        note = form.read_text("note", "Note")
        price = _format_price(design, profile)
        form.title = f"Technique ({free_mk} MK free) · {price}"
    name, row, part_count = parse_name(name), design.build_row(note), len(context.log.parts)
    for violation in design.iter_violations():
        context.require_rule(False, violation, code="illegal_technique")
    with context.campaign.create_savepoint():
        _teach_technique(context, character, name, row, price)
        if not needs_approval(context):
            return
        context.discard_changes(part_count)  # it is legal, but it adds a row to the campaign's rules
    effects_text = "; ".join(filter(None, [*row["steps"], row["note"].rstrip(".")]))
    summary = f"the technique {name} for {context.seat.get_display_name(character)}: {price} ({effects_text})"
    detail = msgspec.json.encode(row).decode()
    submit_request(context, "design", summary, character.id, detail=detail, name=name, price=price)
