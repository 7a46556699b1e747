"""Sheet validation beyond trait ranges and budgets."""

from collections.abc import Iterator

from tableside.rules.games.exalted import holdings
from tableside.rules.games.exalted.builder.charm_purchases import validate_charms, validate_combos
from tableside.rules.games.exalted.builder.spells import validate_spells
from tableside.rules.games.exalted.profile import (
    VIRTUES,
    compute_mote_pools,
    find_caste,
    get_character_type,
    get_specialties,
    split_specialty,
)
from tableside.rules.games.exalted.schema import Caste, CharacterType, Rules
from tableside.rules.sheet.model import Problem, Sheet
from tableside.rules.text import format_list

MAX_SPECIALTY_DOTS = 3
MAX_STARTING_WILLPOWER = 8


def is_in_creation(sheet: Sheet) -> bool:
    return sheet.creation_method == "built" and not sheet.is_locked


def list_problems(rulebook: Rules, sheet: Sheet) -> list[Problem]:
    character_type = get_character_type(rulebook, sheet)
    validators = (
        _validate_abilities,
        _validate_advantages,
        validate_charms,
        validate_spells,
        validate_combos,
        _validate_equipment,
    )
    return [problem for validate in validators for problem in validate(rulebook, sheet, character_type)]


def get_ability_minimums(character_type: CharacterType, caste: Caste | None) -> dict[str, int]:
    pairs = [*character_type.minimums.items(), *(caste.minimums.items() if caste else ())]
    return {names: max([dots for key, dots in pairs if key == names]) for names, _ in pairs}


def _validate_abilities(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Problem]:
    caste, abilities = find_caste(rulebook, sheet), holdings.get_ability_ratings(sheet)
    for name in character_type.always_favoured if is_in_creation(sheet) else ():
        if not sheet[f"favoured:{name}"]:
            yield Problem(f"favoured:{name}", f"Every {character_type.name} favours {name}.", "unfinished", "always")
    for name in sheet.get_ratings_by_prefix("favoured:"):
        key, dots = f"favoured:{name}", abilities.get(name, 0)
        if caste and name in caste.abilities:
            yield Problem(key, f"{name} is a {caste.name} Ability already. Favour another.")
        elif not dots:
            yield Problem(key, f"{name} is favoured, so it needs a dot.", "unfinished", "dot")
        if character_type.favoured_leads and (excess := sum([max(0, rating - dots) for rating in abilities.values()])):
            message = f"No Ability may be above the favoured {name}."
            yield Problem(key, message, "illegal" if sheet.is_locked else "unfinished", "leads", excess)
    for names, minimum in get_ability_minimums(character_type, caste).items() if is_in_creation(sheet) else ():
        alternatives = names.split(" or ")
        if max([abilities.get(name, 0) for name in alternatives]) < minimum:
            is_of_caste = minimum > character_type.minimums.get(names, 0)
            subject = f"The {caste.name} caste" if caste and is_of_caste else f"A {character_type.name}"
            message = f"{subject} starts with {format_list(alternatives, 'or', 9)} {minimum}."
            yield Problem(f"ability:{alternatives[0]}", message, "unfinished", "minimum")
    for ability, specialties in get_specialties(rulebook, sheet).items():
        if ability and (excess := sum(specialties.values()) - MAX_SPECIALTY_DOTS) > 0:
            keys = [
                trait_name
                for trait_name in sheet.get_ratings_by_prefix("specialty:")
                if split_specialty(rulebook, trait_name)[0] == ability
            ]
            message = f"{ability} has at most {MAX_SPECIALTY_DOTS} dots of specialties."
            yield Problem(f"specialty:{min(keys)}", message, rule_id="most", excess=excess)


def _validate_advantages(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Problem]:
    for key, name, dots in holdings.list_backgrounds(rulebook, sheet):
        row = rulebook.backgrounds.get(name)
        if row and row.types and character_type.name not in row.types:
            yield Problem(key, f"A {character_type.name} cannot have {name}.", excess=dots)
        elif row and row.magical and not character_type.exalted:
            yield Problem(key, f"A mortal needs the Storyteller's leave for {name}.", excess=dots)
    excess = sheet["willpower"] - MAX_STARTING_WILLPOWER
    if is_in_creation(sheet) and excess > 0 and sum([sheet[f"virtue:{virtue}"] >= 4 for virtue in VIRTUES]) < 2:
        message = f"Willpower starts above {MAX_STARTING_WILLPOWER} only with two Virtues at 4 or more."
        yield Problem("willpower", message, rule_id="virtues", excess=excess)
    if character_type.limit and not sheet.choices.get("flaw"):
        yield Problem("flaw", "Name a Virtue Flaw.", "warning")


def _validate_equipment(rulebook: Rules, sheet: Sheet, character_type: CharacterType) -> Iterator[Problem]:
    equipment = holdings.list_attunable_items(rulebook, sheet)
    resources = max(holdings.list_background_dots(rulebook, sheet, "Resources"), default=0)
    artifact_dots = sum(holdings.list_background_dots(rulebook, sheet, holdings.ARTIFACT))
    for item in equipment:
        key = f"attune:{item.name}"
        if is_in_creation(sheet) and item.resources > resources:
            message = f"{item.name} costs Resources {item.resources}."
            yield Problem("background:Resources", message, "warning", item.name)
        if sheet.choices.get(key) and not character_type.exalted:
            yield Problem(key, f"A mortal has no motes to attune {item.name} with.")
        elif item.attune and not sheet.choices.get(key):
            yield Problem(key, f"{item.name} is not attuned.", "warning")
    if is_in_creation(sheet) and (dots := sum([item.artifact for item in equipment])) > artifact_dots:
        message = f"The gear comes to Artifact {dots}."
        yield Problem("background:Artifact", message, "warning", "gear")
    if (shortfall := -sum([min(0, pool.total) for pool in compute_mote_pools(rulebook, sheet).values()])) > 0:
        yield Problem("attunement", f"{shortfall} more motes are committed than there are.", excess=shortfall)
