"""The rules that a sheet can break."""

from collections.abc import Iterator

from tableside.rules.games.randomanime.combatant import Combatant
from tableside.rules.games.randomanime.profile import Profile, build_profile, format_focus_key, format_pick_key
from tableside.rules.games.randomanime.schema import Gimmick, Rules
from tableside.rules.games.randomanime.state import State
from tableside.rules.sheet.model import Problem, Sheet

_TIERS = ("start", "1", "2", "3", "limit")


def _validate_picks(profile: Profile) -> Iterator[Problem]:
    for name, owned in profile.gimmicks.items():
        for number, pick in enumerate(owned.picks, 1):
            key = format_pick_key(name, number)
            if pick and pick in owned.picks[: number - 1]:
                yield Problem(key, f"{name} is already bought for {pick}.", "unfinished")
            elif pick and owned.gimmick.pick == "weapon" and pick not in profile.weapons:
                yield Problem(key, f"{name} is for a weapon not owned: {pick}.", "warning")


def find_problems(rulebook: Rules, sheet: Sheet) -> Iterator[Problem]:
    profile = build_profile(rulebook, sheet)
    gimmicks = [owned.gimmick for owned in profile.gimmicks.values()]
    for gimmick in gimmicks:
        yield from validate_prerequisites(rulebook, sheet, gimmick, gimmicks)
    yield from _validate_picks(profile)
    stats = Combatant(rulebook, profile, State()).stats
    for class_name in dict.fromkeys(gimmick.klass for gimmick in gimmicks if not stats.is_gimmick_enabled(gimmick)):
        yield Problem(format_focus_key(class_name), f"{class_name} gimmicks need the {class_name} focus.", "warning")
    if sheet.creation_method == "built" and not sheet.is_locked:
        max_weapons = rulebook.settings.starting_weapons
        if (excess := len(profile.weapons) - max_weapons) > 0:
            yield Problem(
                "weapons", f"A new character has {max_weapons} weapons; the Narrator grants more.", excess=excess
            )
        if profile.armor and not profile.armor.starting:
            yield Problem("armor", f"{profile.armor.name} armor is the Narrator's to grant.", rule_id="granted")


def validate_prerequisites(
    rulebook: Rules, sheet: Sheet, gimmick: Gimmick, owned_gimmicks: list[Gimmick]
) -> Iterator[Problem]:
    name, class_row = gimmick.name, rulebook.classes.get(gimmick.klass)
    key = f"gimmick:{name}"
    if class_row is None or gimmick.tier == "general":
        return
    is_from_creation = sheet[key] > sum(purchase.trait_key == key for purchase in sheet.ledger)
    tiers = {other.tier for other in owned_gimmicks if other.klass == class_row.name}
    if gimmick.tier == "start":
        if not is_from_creation and not sheet[f"training:{class_row.name}"]:
            yield Problem(key, f"{name} needs {class_row.name} training.", rule_id="training")
        return
    tier_index = _TIERS.index(gimmick.tier)
    if (previous_tier := _TIERS[tier_index - 1]) not in tiers:
        tier_text = "the starting" if previous_tier == "start" else f"a tier {previous_tier}"
        yield Problem(key, f"{name} needs {tier_text} {class_row.name} gimmick.", rule_id="tier")
    level = rulebook.settings.tier_skill[tier_index - 1]
    if (shortfall := level - sheet[f"skill:{class_row.skill}"]) > 0:
        yield Problem(key, f"{name} needs {class_row.skill} {level}.", rule_id="skill", excess=shortfall)
    if gimmick.tier == "limit" and is_from_creation and sheet.creation_method == "built":
        yield Problem(key, "A Limit cannot be bought at creation.", rule_id="quest")
    elif gimmick.tier == "limit" and not sheet[f"quest:{class_row.name}"]:
        yield Problem(key, f"{name} needs the {class_row.name} quest completed.", rule_id="quest")
