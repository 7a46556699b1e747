"""The character sheet, and the value types that character builders return."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import msgspec

from tableside.rules.modifiers import ModifierTotal
from tableside.rules.serialization import Origin, Stored, replace

CreationMethod = Literal["built", "paper", "quick"]

TRAIT_CACHE_SIZE = 8192
"""Exceeds the rows of any table, since each validation lists every trait and would cycle a smaller cache."""


class TraitKey(NamedTuple):
    """A parsed trait key: "skill:Melee" has the category "skill" and the name "Melee"; "level" has no name."""

    category: str
    name: str

    @classmethod
    def parse(cls, key: str) -> TraitKey:
        category, _, name = key.partition(":")
        return cls(category, name)


class Purchase(Stored, frozen=True, array_like=True):
    """One rating step bought with experience, and the price paid."""

    trait_key: str
    rating: int
    price: int


def _set_or_remove[T](mapping: frozendict[str, T], key: str, value: T) -> frozendict[str, T]:
    """Return `mapping` with `key` set to `value`, or without `key` if `value` is falsy."""
    if value:
        return mapping | {key: value}
    return frozendict({other_key: item for other_key, item in mapping.items() if other_key != key})


class Sheet(Stored, frozen=True):
    """A player's choices for a character. The game derives all other values from them."""

    creation_method: CreationMethod = msgspec.field(default="built", name="making")
    ratings: frozendict[str, int] = frozendict()
    """Ratings by trait key. An owned or checked trait is 1; a rating of 0 is omitted."""
    choices: frozendict[str, str] = frozendict()
    is_locked: bool = msgspec.field(default=False, name="locked")
    """Whether creation is complete, so that purchases are priced as advancement."""
    earned_experience: int = msgspec.field(default=0, name="earned")
    ledger: tuple[Purchase, ...] = ()
    waived_problems: frozendict[str, int] = msgspec.field(default=frozendict(), name="waived")
    """The permitted `Problem.excess` of each problem that the GM has forced, by `Problem.id`."""
    forgiven_overspend: frozendict[str, int] = msgspec.field(default=frozendict(), name="forgiven")
    """The overspend of each budget at the time a paper sheet was locked."""

    def __getitem__(self, key: str) -> int:
        return self.ratings.get(key, 0)

    def list_owned_rows[T](self, prefix: str, rows: Mapping[str, T]) -> list[T]:
        """Return the rows with a positive rating under `prefix`, such as "skill:", in table order."""
        owned_names = {name for name, rating in self.get_ratings_by_prefix(prefix).items() if rating > 0}
        return [rows[name] for name in filter(owned_names.__contains__, rows)] if owned_names else []

    def get_ratings_by_prefix(self, prefix: str) -> dict[str, int]:
        """Return the ratings whose keys start with `prefix`, such as "skill:", keyed without the prefix."""
        return {key.removeprefix(prefix): value for key, value in self.ratings.items() if key.startswith(prefix)}

    def with_rating(self, key: str, value: int) -> Sheet:
        return replace(self, ratings=_set_or_remove(self.ratings, key, value))

    def with_choice(self, key: str, value: str) -> Sheet:
        return replace(self, choices=_set_or_remove(self.choices, key, value))

    def without_advancement(self) -> Sheet:
        """Return the unlocked sheet with the purchases in `ledger` reverted."""
        ratings = dict(self.ratings)
        for purchase in self.ledger:
            ratings[purchase.trait_key] = ratings.get(purchase.trait_key, 0) - 1
        nonzero_ratings = {key: value for key, value in ratings.items() if value}
        return replace(self, ratings=frozendict(nonzero_ratings), ledger=(), is_locked=False)


class Trait(msgspec.Struct, frozen=True):
    """An editable rating, choice or text of a sheet, displayed as one cell of the builder."""

    key: str
    label: str
    section: str
    minimum: int = 0
    maximum: int = 1
    """A rating from 0 to 1 is displayed as a checkbox."""
    kind: Literal["rating", "choice", "text", "new"] = "rating"
    """A "new" trait prompts for a name, and adds the rating `key + name`."""
    options: tuple[str, ...] = ()
    """The valid values of a choice. Include "" if it is optional."""
    step: int = 1
    annotation: str = ""
    """Short text displayed beside the rating, such as the final ability or the rank."""
    note: str = ""
    origin: Origin | None = None
    is_creation_only: bool = False
    final_stat: DerivedStat | None = None
    """The stat that results from a rating of points bought. Summaries list it instead of the rating."""
    result: tuple[str, str] | None = None
    """The text between the rating and the number that it gives, and that number: ("+30 =", "100")."""
    facts: tuple[str, ...] = ()
    """Short phrases for a power's card, such as its duration and its minimum ratings."""
    is_granted: bool = False
    """Whether another trait gives this power, so that it is known without a rating."""

    @property
    def is_checkbox(self) -> bool:
        return self.kind == "rating" and (self.minimum, self.maximum) == (0, 1)


class Budget(msgspec.Struct, frozen=True):
    name: str
    spent: int
    total: int
    is_limit: bool = False
    """Whether `total` is only a spending cap, so that an unspent remainder causes no warning."""
    decimal_places: int = 0
    """With 1, `spent` and `total` are in tenths."""
    unit_name: str = ""
    """What a price counts, such as "Ability dot", if `name` does not read as a unit."""

    def format_amount(self, value: int) -> str:
        return f"{value / 10**self.decimal_places:.15g}" if self.decimal_places else str(value)

    @property
    def remaining_text(self) -> str:
        return self.format_amount(self.total - self.spent)

    def format_price(self, value: int) -> str:
        amount = self.format_amount(value)
        if self.unit_name:
            return f"{amount} {self.unit_name}{'' if abs(value) == 1 else 's'}"
        name = self.name.replace(" pts", " points")
        is_singular = amount in ("1", "-1") and name.lower().endswith((" points", "credits"))
        return f"{amount} {name[:-1] if is_singular else name}"


class Problem(msgspec.Struct, frozen=True):
    trait_key: str
    """The key of the invalid trait, or a short name for a rule about the whole sheet."""
    message: str
    severity: Literal["illegal", "unfinished", "warning", "waived"] = "illegal"
    """The value "illegal" blocks purchases and locking; "unfinished" blocks only locking."""
    rule_id: str = ""
    """Distinguishes problems with the same `trait_key`."""
    excess: int = 1
    """The size of the violation. A purchase that increases it is blocked."""
    remedy_trait_keys: tuple[str, ...] = ()
    """The traits that help to fix the problem. It never blocks their purchase."""

    @property
    def id(self) -> str:
        return f"{self.trait_key}/{self.rule_id}"


class DerivedStat(msgspec.Struct, frozen=True):
    """A value computed from a sheet, with its breakdown."""

    label: str
    text: str
    breakdown: ModifierTotal = ModifierTotal()
    origin: Origin | None = None
    long_label: str = ""
    """The unabbreviated name, if `label` is shortened."""
    meter_key: str = ""
    """The key of the meter whose maximum this is, if their labels differ."""
    is_abbreviation: bool = False
    """Whether it only abbreviates other values of the same list."""

    @property
    def full_label(self) -> str:
        return self.long_label or self.label

    @classmethod
    def from_total(cls, label: str, total: ModifierTotal, origin: Origin | None = None) -> DerivedStat:
        return cls(label, str(total.total), total, origin)
