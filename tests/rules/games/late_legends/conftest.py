import pytest

from support.play import CampaignDriver
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine import entities


class BattleDriver(CampaignDriver):
    def run(self, *lines, dice=None):
        return super().run(*lines, dice=None if dice is None else " ".join(map(str, dice)))

    def run_for_entry(self, line, dice=None):
        """Return the unformatted log entry of `line`."""
        self.session.dice_source = (
            create_random_source(0) if dice is None else create_random_source(faces=" ".join(map(str, dice)))
        )
        return self.session.run_line(line)

    def create_quick_character(self, name, role="foe", **ratings):
        self.run(f"create {name} from=quick role={role}")
        self.run(*(f"buy {name} {key} ={value}" for key, value in ratings.items()))
        if role != "hero":
            self.run(f"join {name}")

    def override_rule(self, key, value):
        """Apply a house rule directly to the session's campaign, without a log entry."""
        change = entities.EntityChange(entities.RULE_OVERRIDES.name, key, None, entities.RuleOverride(value))
        self.session._set_campaign(self.campaign.with_changes([change], self.campaign.version))

    def get_stacks(self, name):
        return {effect.label: effect.stack_count for effect in self.campaign.list_effects(self.get_character(name))}

    def get_health_and_shield(self, name):
        meters = self.get_meters(name)
        return meters["health"], meters["shield"]

    def finish_round(self):
        """Pass turns until the next round, and return the names of those who had one."""
        round_number, names = self.campaign.fight.round, []
        while self.campaign.fight.round == round_number:
            names.append(self.turn)
            self.run("next")
        return names

    def teach_bran_skill(self, **row):
        self.override_rule("skills.Trick", {"class": "Vanguard", **row})
        self.run("force buy Bran Trick 1")


@pytest.fixture
def battle():
    return lambda *lines: BattleDriver("late-legends", *lines)


@pytest.fixture
def duel(battle):
    """The two sides of the worked attacks. It is Ash's turn, and Bo has two reactions."""
    play = battle()
    play.create_quick_character("Ash", "hero", health=100, power=24, critical_chance=40)
    play.create_quick_character("Bo", "hero", health=100, physical_armor=6, physical_block=45, block_bonus=8, dodge=35)
    play.run("start")
    return play


@pytest.fixture
def bran(battle):
    """The level 1 Vanguard, on his turn against an ordinary NPC."""
    return battle("create Bran from=Vanguard", "add Thug", "start")


@pytest.fixture
def veteran(battle):
    """A level 5 legend called Vet, on their turn against three thugs who cannot react."""

    def create_battle(role):
        lines = [f'create Vet from="Veteran {role}"', "add Thug x3", "start"]
        return battle(*lines, "set thug* reactions 0")

    return create_battle
