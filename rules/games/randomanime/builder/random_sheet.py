"""Generating a random legal character."""

from random import Random

from tableside.rules.games.randomanime.profile import SHIELD, format_focus_key
from tableside.rules.games.randomanime.schema import Rules
from tableside.rules.sheet.builder import CharacterBuilder
from tableside.rules.sheet.model import Sheet
from tableside.rules.sheet.purchases import spend_at_random


def generate_random_sheet(builder: CharacterBuilder[Rules], rng: Random) -> Sheet:
    rulebook, sheet = builder.rulebook, builder.create_blank_sheet()
    class_row = rng.choice(list(rulebook.classes.values()))
    weapon = rng.choice([each for each in rulebook.weapons.values() if each.kind != "heavy"])
    gear_keys = [f"gear:{weapon.name}", *([format_focus_key(class_row.name)] if class_row.focus else [])]
    gear_keys += [f"gear:{SHIELD}"] if weapon.hands == 1 and rng.random() < 0.5 else []
    for key in gear_keys:
        sheet = builder.reconcile_edit(sheet, sheet.with_rating(key, 1))
    starting_armors = [name for name, armor in rulebook.armor.items() if armor.starting]
    sheet = sheet.with_choice("armor", rng.choice(starting_armors or [""]))
    main_skills = [class_row.skill, weapon.skill, "Dodge"]
    other_skills = rng.sample(list(rulebook.skills), min(4, len(rulebook.skills)))
    sheet = sheet.with_rating(f"skill:{class_row.skill}", rulebook.settings.tier_skill[0])
    weights = {f"attribute:{name}": rng.uniform(1, 3) for name in rulebook.attributes}
    weights |= {f"skill:{name}": 4 if name in main_skills else 2 for name in main_skills + other_skills}
    sheet = spend_at_random(builder, sheet, rng, weights | {"hp": 3, "mp": 2, "mr": 0.3})
    for tier in ("start", "1", "2", "general"):
        gimmicks = [row for row in rulebook.gimmicks.values() if row.tier == tier and row.klass in (class_row.name, "")]
        weights = {f"gimmick:{gimmick.name}": 1 for gimmick in gimmicks}
        sheet = spend_at_random(builder, sheet, rng, weights, max_steps=1, table_name="gimmicks")
    return spend_at_random(builder, sheet, rng, {f"skill:{name}": 1 for name in rulebook.skills})
