"""The builder's traits, apart from equipment."""

from collections.abc import Iterator
from functools import cached_property
from typing import get_args

from tableside.rules.games.anomaly.builder.equipment_traits import (
    MAX_RATING,
    EquipmentTraitFactory,
    format_deltas,
    join_sentences,
)
from tableside.rules.games.anomaly.profile import (
    ATTRIBUTE_TRACKING,
    PAIR_TRACKING,
    Profile,
    build_pick_key,
    build_specialization_key,
    compute_points_for_rank,
    get_heritage,
    uses_attribute_pairs,
)
from tableside.rules.games.anomaly.roll_modifiers import MAX_PROFICIENCY_DICE
from tableside.rules.games.anomaly.schema import POOLS, VITALS, Feat, FeatType, Rules
from tableside.rules.serialization import Origin, replace
from tableside.rules.sheet.model import DerivedStat, Sheet, Trait
from tableside.rules.sheet.trait_catalog import TraitCatalog

MAX_FEAT_COPIES = 9

_QUICK_NPC_LABELS = {
    "skill": "Any skill roll",
    "good": "Good dice",
    "damage": "Damage",
    "toughness": "Toughness",
    "initiative": "Initiative",
    "rank": "Any attribute rank",
    "profile": "Profile",
    "range": "Gun range (m)",
}
_QUICK_NPC_OVERRIDES = (
    ("fight", "Fight", "Any skill roll", -99, MAX_RATING),
    ("shoot", "Shoot", "Any skill roll", -99, MAX_RATING),
    ("parry", "Parry", "Any skill roll", -99, MAX_RATING),
    ("dodge", "Dodge", "Any skill roll", -99, MAX_RATING),
    ("gun_damage", "Shot Damage", "Damage", -99, MAX_RATING),
    ("move", "Move (m)", "the usual Move", 0, MAX_RATING),
    ("attacks", "Attacks a turn", "the setting", 0, 4),
    ("actions", "Actions a turn", "the setting", 0, 9),
)
"""The key, label, default and limits of each number for which 0 means its default."""
_QUICK_NPC_TRAITS = (
    *(Trait(pool, pool.title(), "Quick NPC", 1 if pool in VITALS else 0, MAX_RATING) for pool in POOLS),
    *(
        Trait(key, label, "Quick NPC", 0 if key in ("good", "rank", "range") else -99, MAX_RATING)
        for key, label in _QUICK_NPC_LABELS.items()
    ),
    Trait("armor", "Armor", "Stat block", 0, MAX_RATING, note="The part of Toughness that “ignore armor” removes."),
    *(
        Trait(key, label, "Stat block", minimum, maximum, note=f"0 uses {default}.")
        for key, label, default, minimum, maximum in _QUICK_NPC_OVERRIDES
    ),
)


def _get_feat_category(feat: Feat) -> str:
    categories = {
        "negation": feat.negates or feat.picks_penalty,
        "action": feat.frees or feat.charges,
        "gamble": feat.gamble,
        "impact": feat.impact,
    }
    return next((name for name, is_match in categories.items() if is_match), "")


def _describe_feat(feat: Feat) -> str:
    return join_sentences(
        feat.note,
        format_deltas(feat.deltas),
        "; ".join(feat.steps),
        feat.cost_text and f"Burns {feat.cost_text}",
        "Expended until a breather" if feat.is_expendable else "",
        feat.not_with and f"Not with {feat.not_with} weapons",
    )


class TraitFactory:
    """Traits that do not depend on the sheet are cached."""

    def __init__(self, rulebook: Rules) -> None:
        self.rulebook, self.settings = rulebook, rulebook.settings
        self._equipment_traits = EquipmentTraitFactory(rulebook)
        self._are_feats_fixed = not rulebook.settings.feats_per_level

    def list_traits(self, profile: Profile) -> list[Trait]:
        return [
            *self._list_concept_traits(profile.sheet),
            *self._list_attribute_traits(profile),
            *self._list_skill_traits(profile),
            *self._background_traits,
            *(trait for kind in get_args(FeatType) for trait in self._list_feat_traits(profile.sheet, kind)),
            *self._specialization_traits,
            *self._list_quirk_traits(profile.sheet),
            *self._equipment_traits.list_traits(profile),
        ]

    @cached_property
    def quick_npc_traits(self) -> list[Trait]:
        return [
            *_QUICK_NPC_TRAITS,
            *(
                Trait(f"rank:{name}", name, "Stat block", 0, MAX_RATING, note="Its rank. 0 uses Any attribute rank.")
                for name in self.rulebook.attributes
            ),
            *(
                replace(trait, section="Feats and spells", is_creation_only=False)
                for feat, trait in self._rulebook_feat_traits
                if not (feat.picks_penalty or feat.carry_percent)
            ),
            *(replace(trait, section="Feats and spells") for trait in self._list_spell_traits()),
        ]

    def _list_concept_traits(self, sheet: Sheet) -> Iterator[Trait]:
        rulebook, race = self.rulebook, sheet.choices.get("race")
        average_size, racial_features = get_heritage(rulebook, sheet)

        def build_choice_trait(key: str, label: str, options: tuple[str, ...], note: str) -> Trait:
            return Trait(key, label, "Concept", kind="choice", options=options, note=note, is_creation_only=True)

        yield build_choice_trait(
            "race",
            "Race",
            tuple(rulebook.races),
            join_sentences(average_size and f"{race} averages {average_size} size", ", ".join(racial_features)),
        )
        ethnicities = [name for name, row in rulebook.ethnicities.items() if row.race == race]
        if ethnicities or "ethnicity" in sheet.choices:
            yield build_choice_trait("ethnicity", "Ethnicity", ("", *ethnicities), "Changes traits, and perhaps size.")
        note = f"Within a step of {average_size or 'the average'}. It adds to melee, and costs Dodge."
        if size := rulebook.sizes.get(sheet.choices.get("size", "")):
            note = f"From {size.metres:g} m, modifier {size.modifier:+}. {note}"
        yield build_choice_trait("size", "Size", tuple(rulebook.sizes), note)
        yield build_choice_trait(
            "tracking", "Attributes as", (ATTRIBUTE_TRACKING, PAIR_TRACKING), "A pair point is a point in both halves."
        )
        note = "Sets the starting credits. Later levels come with “award”."
        yield Trait("level", "Starting level", "Concept", 1, 99, note=note, origin="text", is_creation_only=True)

    def _format_rank_progress(self, profile: Profile, name: str) -> str:
        rank, points = profile.ranks[name], profile.points[name]
        return f"rank {rank}, {compute_points_for_rank(self.settings, rank + 1) - points} more for rank {rank + 1}"

    def _build_rated_trait(
        self, profile: Profile, key: str, section: str, maximum: int, note: str, origin: Origin, *names: str
    ) -> Trait:
        """`names` are the attributes or skill whose ranks the points give."""
        label = key.partition(":")[2]
        progress = [f"{name}: {self._format_rank_progress(profile, name)}" for name in names]
        # Rolls use the rank. The points include those from race, feats and gear.
        ranks, points = (
            "/".join(dict.fromkeys([str(values[name]) for name in names])) for values in (profile.ranks, profile.points)
        )
        final_stat = DerivedStat(label, f"rank {ranks} ({points} pt)")
        note = join_sentences(*progress, note)
        return Trait(
            key, label, section, 0, maximum, note=note, origin=origin, final_stat=final_stat, result=("→", ranks)
        )

    def _list_attribute_traits(self, profile: Profile) -> Iterator[Trait]:
        rows, max_points = self.rulebook.attributes, self.settings.attribute_cap or MAX_RATING
        if not uses_attribute_pairs(profile.sheet):
            for name, row in rows.items():
                yield self._build_rated_trait(
                    profile, f"attribute:{name}", "Attributes", max_points, row.note, row.origin, name
                )
            return
        for pair in self.rulebook.pairs:
            names = [name for name in rows if rows[name].pair == pair]
            yield self._build_rated_trait(profile, f"pair:{pair}", "Attributes", max_points, "", "house", *names)

    def _list_skill_traits(self, profile: Profile) -> Iterator[Trait]:
        for kind, rows in self.rulebook.skill_tables.items():
            for name, row in rows.items():
                note = join_sentences(f"With {row.attribute}: {', '.join(row.specializations)}", row.note)
                yield self._build_rated_trait(
                    profile, f"{kind}:{name}", f"{kind.title()}s", MAX_RATING, note, row.origin, name
                )

    @cached_property
    def _background_traits(self) -> list[Trait]:
        note = "A good die a point, unless panic takes it. Place 2, 1, 1, 1, 1 on {}s."
        return [
            Trait(
                f"background:{name}",
                f"{name} background",
                f"{kind.title()} backgrounds",
                0,
                MAX_PROFICIENCY_DICE,
                note=note.format(kind),
                origin="text",
                is_creation_only=True,
            )
            for kind, rows in self.rulebook.skill_tables.items()
            for name in rows
        ]

    def _build_feat_trait(
        self, key: str, label: str, kind: str, annotation: str, note: str, origin: Origin = "house"
    ) -> Trait:
        return Trait(
            key,
            label,
            f"{kind.title()} feats",
            0,
            MAX_FEAT_COPIES,
            annotation=annotation,
            note=note,
            origin=origin,
            is_creation_only=self._are_feats_fixed,
        )

    @cached_property
    def _rulebook_feat_traits(self) -> list[tuple[Feat, Trait]]:
        return [
            (
                feat,
                self._build_feat_trait(
                    f"feat:{name}", name, feat.type, _get_feat_category(feat), _describe_feat(feat), feat.origin
                ),
            )
            for name, feat in self.rulebook.feats.items()
        ]

    @cached_property
    def _boost_traits(self) -> list[tuple[str, Trait]]:
        attribute_boost, pair_boost = self.settings.attribute_boost, self.settings.pair_boost
        notes = dict.fromkeys(self.rulebook.attributes, f"{attribute_boost:+} effective points.")
        notes |= dict.fromkeys(self.rulebook.pairs, f"{pair_boost:+} effective to each half of the pair.")
        return [
            (name, self._build_feat_trait(f"boost:{name}", f"{name} boost", "attribute", "", note))
            for name, note in notes.items()
        ]

    @cached_property
    def _feat_catalogs(self) -> dict[str, TraitCatalog]:
        return {
            kind: TraitCatalog(trait for feat, trait in self._rulebook_feat_traits if feat.type == kind)
            for kind in get_args(FeatType)
        }

    def _list_feat_traits(self, sheet: Sheet, kind: FeatType) -> Iterator[Trait]:
        picks = {
            f"feat:{feat.name}": [
                Trait(
                    build_pick_key(feat.name, number),
                    f"{feat.name} {number}",
                    f"{kind.title()} feats",
                    kind="choice",
                    options=tuple(self.rulebook.penalties),
                    is_creation_only=self._are_feats_fixed,
                )
                for number in range(1, min(count, MAX_FEAT_COPIES) + 1)
            ]
            for name, count in sheet.get_ratings_by_prefix("feat:").items()
            if (feat := self.rulebook.feats.get(name)) and feat.picks_penalty
        }
        yield from self._feat_catalogs[kind].list_traits(picks)
        for name, trait in self._boost_traits if kind == "attribute" else ():
            if sheet[trait.key] or not (uses_attribute_pairs(sheet) and name in self.rulebook.attributes):
                yield trait

    @cached_property
    def _specialization_traits(self) -> list[Trait]:
        note = "A good die in {} that panic cannot take; masters Complex items. One {} feat."
        return [
            Trait(
                build_specialization_key(name, specialization),
                specialization,
                f"{kind.title()} specializations",
                0,
                MAX_PROFICIENCY_DICE,
                annotation=name.partition(" ")[0],
                note=note.format(name, kind),
                origin="text",
                is_creation_only=self._are_feats_fixed,
            )
            for kind, rows in self.rulebook.skill_tables.items()
            for name, row in rows.items()
            for specialization in row.specializations
        ]

    def _list_quirk_traits(self, sheet: Sheet) -> Iterator[Trait]:
        racial_features = get_heritage(self.rulebook, sheet)[1]
        for kind, rows in self.rulebook.quirk_tables.items():
            for name, row in rows.items():
                annotation = f"{kind}, by race" if name in racial_features else kind
                note = join_sentences(format_deltas(row.deltas), row.note)
                yield Trait(
                    f"{kind}:{name}", name, "Perks and spells", annotation=annotation, note=note, origin=row.origin
                )
        yield from self._spell_traits

    @cached_property
    def _spell_traits(self) -> list[Trait]:
        return list(self._list_spell_traits())

    def _list_spell_traits(self) -> Iterator[Trait]:
        for name, spell in self.rulebook.spells.items():
            effect = ", ".join(filter(None, [spell.system, spell.shape, spell.function, spell.cost_text]))
            note = join_sentences(
                effect, format_deltas(spell.modifiers | spell.deltas), "; ".join(spell.steps), spell.note
            )
            yield Trait(f"spell:{name}", name, "Perks and spells", annotation="spell", note=note, origin=spell.origin)
