"""A driver for Anomaly campaigns, with Ash and Bo, the characters of the worked examples."""

from icepool import d10

from support.play import CampaignDriver
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine import executor
from tableside.rules.engine.command import Action, Command
from tableside.rules.engine.entities import RULE_OVERRIDES, SHEETS, RuleOverride
from tableside.saves.storage.change_records import write_changes

PISTOL = {"gear:Pistol": 1}
MISS = [1, 1, 1, 9, 9]
"""The faces with which an attack with two good dice misses a defence with one."""

ATTRIBUTES = ["Strength", "Constitution", "Dexterity", "Quickness", "Intellect", "Instinct", "Presence", "Willpower"]
POOLS = ["blood", "endurance", "nerve", "stamina", "swiftness", "work"]
SHARED_RATINGS = {"background:Melee": 2, "background:Defense": 1, "gear:Sword": 1}
EXAMPLE_CHARACTERS = {
    "Ash": (
        [3] * 8,
        {"skill:Melee": 1, "skill:Ranged Weaponry": 1, "skill:Defense": 1, "gear:Light armor": 1},
        "Normal",
    ),
    "Bo": ([6, 4, 3, 2, 1, 3, 0, 5], {"skill:Melee": 3, "trait:Wings": 1, "gear:Medium armor": 1}, "Big"),
}


class AnomalyDriver(CampaignDriver):
    def run(self, *lines, dice=None):
        return super().run(*lines, dice=None if dice is None else " ".join(map(str, dice)))

    def put_entity(self, entity_type, entity_id, entity):
        """Store `entity` without the validation that a command would run."""
        session = self.session
        context = executor.create_context(session.campaign, Action(Command("note")), create_random_source(0))
        context.campaign.put_entity(entity_type, entity_id, entity)
        write_changes(session.file, context.campaign.list_changes())
        session.campaign = session.campaign.with_changes(context.campaign.list_changes(), session.campaign.version)
        self.run("note changed")

    def override_rule(self, key, value):
        self.put_entity(RULE_OVERRIDES, key, RuleOverride(value))

    def create_character(self, name, example_name=None, ratings=None, **choices):
        points, example_ratings, size = EXAMPLE_CHARACTERS[example_name or name]
        self.run(f"create {name}")
        builder = self.campaign.builder
        sheet = blank = builder.create_blank_sheet()
        attributes = {f"attribute:{key}": rating for key, rating in zip(ATTRIBUTES, points, strict=True)}
        for key, value in (attributes | SHARED_RATINGS | example_ratings | (ratings or {})).items():
            sheet = sheet.with_rating(key, value)
        sheet = builder.reconcile_edit(blank, sheet)
        for key, value in ({"size": size, "weapon": "Sword"} | choices).items():
            sheet = sheet.with_choice(key, value)
        self.put_entity(SHEETS, self.get_character(name).id, sheet)
        return self

    def start_fight(self, *names):
        """Start a fight with `names` in turn order."""
        self.run(*(f"init {name} {30 - index}" for index, name in enumerate(names)), "start")
        return self

    def format_pools(self, name):
        return "/".join(str(self.get_meters(name)[pool]) for pool in POOLS)

    def list_tags(self, name):
        return self.view.get_character(self.get_character(name).id).tags

    def get_card(self, name):
        return {value.label: value.text for value in self.view.list_card_stats(self.get_character(name).id)}

    def preview_roll(self, line):
        """Return the bonus and the net extra dice of the first roll of `line`."""
        preview = self.preview_line(line)
        assert preview.roll, preview.refusal
        return preview.roll.term.bonus, preview.roll.term.count_extra_dice()

    def format_errors(self, name):
        return " ".join(error.message for error in self.validate_sheet(name).errors)


def build_feat_ratings(*names):
    return {f"feat:{name}": names.count(name) for name in names}


def build_oracle_roll(extra_dice, bonus):
    """Return a check's total as an icepool die. Negative `extra_dice` are bad dice."""
    pool = d10.pool(1 + abs(extra_dice))
    return (pool.highest(1) if extra_dice > 0 else pool.lowest(1)).sum() + bonus
