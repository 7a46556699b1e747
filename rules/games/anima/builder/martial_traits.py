"""The traits and the validation of martial arts and Damage Resistance."""

from collections.abc import Iterator
from functools import lru_cache

from tableside.rules.games.anima.costs import DAMAGE_RESISTANCE_KEY, format_art_module
from tableside.rules.games.anima.martial_arts import ART_PREFIX, POINTS_PER_ART, RECKLESS_DEFENSE_PENALTY
from tableside.rules.games.anima.martial_schema import MartialArt
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import Rules
from tableside.rules.sheet.model import TRAIT_CACHE_SIZE, Problem, Sheet, Trait
from tableside.rules.text import format_count, format_list

_BONUS_TEXTS = {
    "attack": "Attack {:+}",
    "block": "Block {:+}",
    "dodge": "Dodge {:+}",
    "better defence": "the better defence {:+}",
    "initiative": "Initiative {:+}",
    "critical": "critical level {:+}",
    "penetration": "the target's AT is {} lower",
    "soft penetration": "AT without hard armor is {} lower",
    "extra attack": "each extra attack costs {} less",
    "kick": "one more attack, a kick, at -{}",
    "total defence": "total defence {:+}",
    "counter damage": "a counterattack adds {} × the foe's STR modifier",
    "counter bonus": "a counterattack's bonus is added {} more time",
    "focus": "“style” adds {} to one number",
    "reckless": f"“style” trades Attack {{:+}} for defence {RECKLESS_DEFENSE_PENALTY}",
}


@lru_cache(TRAIT_CACHE_SIZE)
def _format_art_note(art: MartialArt) -> str:
    scale = "" if art.factor == 1 else f"{art.factor} × "
    details = [
        f"Damage {art.damage:+}" if art.advanced else f"Damage {art.damage} + {scale}{art.characteristic} modifier",
        format_list(art.types, "or") if art.types else "",
        *(_BONUS_TEXTS[key].format(amount) for key, amount in art.bonuses.items() if key in _BONUS_TEXTS),
        f"{art.mk} MK",
    ]
    needs = [*art.requires, *(f"{name} {minimum}" for name, minimum in art.minimums.items())]
    sentences = [f"{', '.join(filter(None, details))}.", f"Needs {'; '.join(needs)}." if needs else "", art.note]
    return " ".join(filter(None, sentences))


def iter_art_traits(profile: Profile) -> Iterator[Trait]:
    history, rulebook = profile.class_history, profile.rulebook
    for name, art in rulebook.martial_arts.items():
        # A campaign's own power of that name takes precedence, so that the name stays unambiguous.
        if name not in rulebook.powers or profile.sheet[ART_PREFIX + name]:
            price = history.get_price(format_art_module(name), history.current_class)
            annotation = "" if profile.is_quick else f"{price} DP"
            note = _format_art_note(art)
            yield Trait(ART_PREFIX + name, name, "Martial arts", annotation=annotation, note=note, origin=art.origin)


def build_damage_resistance_trait(section: str) -> Trait:
    note = "For a creature that never defends or counterattacks, and has an AT and Life Points by its Size."
    return Trait(DAMAGE_RESISTANCE_KEY, "Damage Resistance", section, note=note, origin="public", is_creation_only=True)


def adjust_copied_mk(rulebook: Rules, before: Sheet, after: Sheet) -> Sheet:
    """The MK copied from paper includes that of the arts, so one that is learned in play adds to it."""
    key = "final:Martial Knowledge"
    if not (after.is_locked and after[key]):
        return after
    old_mk, new_mk = (
        sum(art.mk for art in sheet.list_owned_rows(ART_PREFIX, rulebook.martial_arts)) for sheet in (before, after)
    )
    return after.with_rating(key, after[key] + new_mk - old_mk)


def validate_martial_traits(profile: Profile) -> Iterator[Problem]:
    arts, defense = profile.martial_arts, max(profile["Block"], profile["Dodge"])
    max_count = max(0, profile["Attack"] + defense) // POINTS_PER_ART
    if (excess := len(arts) - max_count) > 0:
        message = (
            f"Attack and the better defence allow {format_count(max_count, 'martial art')}, "
            f"one for each {POINTS_PER_ART}."
        )
        yield Problem("martial arts", message, excess=excess)
    for art in arts:
        for name, minimum in art.minimums.items():
            if (shortfall := minimum - (defense if name == "defence" else profile[name])) > 0:
                yield Problem(
                    ART_PREFIX + art.name, f"{art.name} needs {name} {minimum}.", rule_id=name, excess=shortfall
                )
    purchases = profile.class_history.purchases
    if profile.has_damage_resistance and (points := purchases.get("Block", 0) + purchases.get("Dodge", 0)):
        yield Problem(DAMAGE_RESISTANCE_KEY, "A creature with Damage Resistance buys no defence.", excess=points)
