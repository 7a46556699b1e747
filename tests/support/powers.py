"""House powers in any game, and random ones from the whole step grammar."""

import re
from functools import cache
from typing import NamedTuple

from support.play import CampaignDriver
from tableside.rules.powers.step_parser import TRIGGERS


class GameTerms(NamedTuple):
    table: str
    fields: str
    """What makes a row of `table` a power that `use` activates."""
    resource: str
    trait: str
    difficulty: int
    """One that a save of `trait` can both pass and fail."""
    stat: str
    damage_scale: int = 1


GAME_TERMS = {
    "randomanime": GameTerms("gimmicks", "gp=1", "mp", "Dodge", 11, "attack rolls"),
    "anima": GameTerms("powers", "kind=technique", "fatigue", "PhR", 90, "attack", 10),
    "exalted": GameTerms("charms", "type=simple", "motes", "Stamina", 2, "attack dice"),
    "late-legends": GameTerms("skills", "", "reactions", "STR", 14, "power", 4),
    "anomaly": GameTerms("feats", "", "work", "Athletics", 10, "attacks"),
}


def format_power_lines(game, name, steps, *owner_names):
    """Return the lines that add the power `name` to the game's own table, and give it to `owner_names`."""
    terms = GAME_TERMS[game]
    rule_line = f"rule add {terms.table} {name} {terms.fields} steps='{'; '.join(steps)}'"
    return [rule_line, *(f'set "{owner}" {name} 1' for owner in owner_names)]


def start_fight(game, *setup_lines, is_started=True):
    """Return a fight in which the hero Ann acts before Bo, a foe with the same template and public numbers."""
    template = next(iter(_get_campaign(game).builder.get_templates()))
    lines = [f"create Ann from={template}", f"create Bo from={template} role=ally", "side Bo foes", "lock Ann"]
    lines += ["lock Bo", *setup_lines]
    return CampaignDriver(game, *lines, *(["init Ann 20", "init Bo 10", "start"] if is_started else []))


def start_with_power(steps, *setup_lines, is_started=True):
    """Return a RandomAnime fight in which Ann and Bo have the power Zap, which takes no action.

    Each has 29 HP, 12 MP, Dodge 4, Melee DT 13 and a soak of 4, and attacks at 6 + 2d6 for 9 + Result.
    """
    lines = [f"rule add gimmicks Zap gp=1 action=N steps='{steps}'", "set Ann Zap 1", "set Bo Zap 1"]
    return start_fight("randomanime", *lines, *setup_lines, is_started=is_started)


@cache
def _get_campaign(game):
    return CampaignDriver(game).campaign


def get_vocabulary(game):
    campaign = _get_campaign(game)
    return campaign.game.power_rules.get_vocabulary(campaign.rulebook)


class StepGenerator:
    """Generates valid steps for `game` with `rng`."""

    def __init__(self, game, rng):
        self.terms, self.vocabulary, self.rng = GAME_TERMS[game], get_vocabulary(game), rng

    def choose(self, *options):
        return self.rng.choice(options)

    def generate_optional(self, text, chance=0.3):
        return text if self.rng.random() < chance else ""

    def generate_formula(self):
        trait = self.choose(*self.vocabulary.traits)
        return self.choose("1", "2", "3", "0", "40", trait, f"2*{trait}", f"{trait}/2 - 3", "units", "damage + 1")

    def generate_amount(self):
        return self.choose(
            "1d4", "2d6-3", "(units)d4", f"1d4 + {self.generate_formula()}", *[self.generate_formula()] * 4
        )

    def generate_duration(self):
        timed = ("for 1 round", "for 2 rounds", "for 1d4 rounds", "for 6 seconds", "for 2 days")
        fixed = ("for the fight", "for the scene", "until a rest", "until removed", "until the user falls")
        return self.choose(*timed, *fixed, "for one roll", "for one attack")

    def generate_lifetime(self):
        return self.generate_optional(" (2)") + self.generate_optional(f" {self.generate_duration()}", 0.5)

    def generate_resource(self):
        return self.choose(*[self.terms.resource] * 12, *self.vocabulary.meters)

    def generate_operation(self, is_triggered):
        vocabulary, amount = self.vocabulary, self.generate_amount()
        condition = self.choose(*(name for name, _ in vocabulary.conditions.values()), "Glowing")
        kind = self.generate_optional(f" {self.choose(*vocabulary.damage_kinds.values())}")
        instant = [f"damage {amount}{kind}{self.generate_optional(' less armor')}"] * 4
        instant += [f"heal {amount}", f"{self.choose('regain', 'lose')} {amount} {self.generate_resource()}"]
        instant += ["extra action", "attack", f"clear {self.choose(condition, 'Zap')}"]
        instant += ["counterattack", "counterattack", "end", "accumulate 2"] if is_triggered else []
        stat = self.choose(self.terms.stat, "health", self.choose(*(key for key, _ in vocabulary.stats.values())))
        lasting = [f"shield {amount}", f'"{condition}"', *[f"{stat} {self.choose('+', '-')}{amount}"] * 2]
        lasting += [self.choose("deny defence", "ignore armor", "multiply damage by 2")]
        return self.choose(*instant, *(text + self.generate_lifetime() for text in lasting))

    def generate_step(self, is_triggered=False):
        condition = self.generate_optional(self.choose("if hit ", "if damaged "), 0.15)
        recipients = ("self ", "target ", "attacker ", "source ") if is_triggered else ("self ",)
        recipient = self.generate_optional(self.choose(*recipients))
        if not is_triggered and self.rng.random() < 0.45:
            trigger = self.choose(*TRIGGERS)
            return f"{condition}{recipient}{trigger}{self.generate_lifetime()}: {self.generate_step(True)}"
        operation = self.generate_operation(is_triggered)
        if operation == "attack" and recipient == "self ":
            recipient = ""
        if self.rng.random() < 0.75:
            return f"{condition}{recipient}{operation}"
        save = f"save {self.terms.trait}{self.generate_optional(f' vs {self.terms.difficulty}', 0.7)}"
        if re.match(r"damage [^-+]", operation) and self.rng.random() < 0.5:
            return f"{condition}{save} for half: {recipient}{operation}"
        return f"{condition}{save}: {recipient}{operation}" + self.generate_optional(" else damage 1")

    def generate_steps(self):
        resource, optional = self.generate_resource(), self.generate_optional
        interruption = f"interrupted by damage{optional(f' unless {self.terms.trait} vs damage')}"
        properties = [
            optional(f"cost 1 {resource}{optional(' per unit')}", 0.4),
            optional("units up to 3", 0.2),
            optional(f"commit 1 {resource}", 0.15),
            optional(f"upkeep 1 {resource} a {self.choose('turn', 'day')}", 0.2),
            optional(f"cost 2 {resource}; gather 1 a turn; {interruption}", 0.1),
            optional(self.choose("targets self", "targets 2 enemies", "targets all allies", "area 5 m"), 0.4),
            optional(self.choose("push 2", "pull 1d4", "range 9 m"), 0.15),
            optional(f"lasts {self.generate_duration()}", 0.2),
            optional("note Smells of [b]smoke", 0.2),
        ]
        return [*filter(None, properties), *(self.generate_step() for _ in range(self.rng.randint(1, 4)))]

    def generate_attack_steps(self):
        """Return damage steps around at most one attack, with few enough dice to enumerate."""
        terms, scale = self.terms, self.terms.damage_scale

        def generate_damage(conditions):
            amount = self.choose(f"{2 * scale}", f"{5 * scale}", f"1d4*{scale}")
            save = f"save {terms.trait} vs {terms.difficulty}"
            damage = f"damage {amount}{self.generate_optional(' less armor')}"
            step = self.choose(
                damage, f"{save}: {damage}", f"{save} for half: {damage}", f"{save}: {damage} else damage 1"
            )
            return self.choose(*conditions) + step

        before = [generate_damage([""]) for _ in range(self.rng.randint(0, 1))]
        modifiers = (f"self {terms.stat} +1d4", "self ignore armor", "self multiply damage by 2", "self deny defence")
        attack = [self.generate_optional(self.choose(*modifiers), 0.5), "attack"] if self.rng.random() < 0.6 else []
        after = [generate_damage(["", "if hit ", "if damaged "]) for _ in range(self.rng.randint(1, 2))]
        return [*before, *filter(None, attack), *after]
