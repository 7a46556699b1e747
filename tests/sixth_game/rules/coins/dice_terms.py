"""The only roll of Coins: 1d6 + Might against a fixed difficulty."""

from tableside.rules.dice.term import Term, Verdict, get_die_faces, parse_announced_number

DIFFICULTY = 5
USAGE = ("brawl 2",)


class Brawl(Term[int], frozen=True):
    might: int

    def roll_dice(self, draw):
        return draw(1, get_die_faces(6))[0] + self.might

    def compute_chances(self):
        return {face + self.might: 1 / 6 for face in get_die_faces(6)}

    def list_outcomes(self):
        return ("failure", "success")

    def get_verdict(self, value):
        return Verdict(value, self.list_outcomes()[value >= DIFFICULTY])

    def parse_announced(self, text):
        return parse_announced_number(text)

    def format_dice(self):
        return "1d6"

    def format_description(self):
        return f"1d6 {self.might:+} against {DIFFICULTY}"


def parse_check(line):
    check_name, _, might = line.partition(" ")
    return Brawl(int(might)) if check_name == "brawl" and might.isdecimal() else None
