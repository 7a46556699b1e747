"""Imports Anathema's character files (.ecg), which are XML."""

import re
from xml.etree.ElementTree import Element

from tableside.rules.errors import RuleError
from tableside.rules.games.exalted.importers import common
from tableside.rules.games.exalted.importers.common import Draft, format_id
from tableside.rules.games.exalted.profile import MAX_CHARM_PURCHASES
from tableside.rules.importing.report import NO_FIELD_HEADING
from tableside.rules.importing.source import ImportSource, parse_number
from tableside.rules.sheet.model import Purchase
from tableside.rules.text import parse_integer, sanitize_text

FORMAT_NAME = "an Anathema character"
IS_CHARACTER = True

_MAX_RATING = 99


def detect_format(source: ImportSource) -> bool:
    return source.xml is not None and source.xml.tag == "ExaltedCharacter"


def _get_text(parent: Element, path: str, attribute: str = "") -> str:
    element = parent.find(path)
    return "" if element is None else sanitize_text(element.get(attribute, "") if attribute else element.text or "")


def _has_data(element: Element) -> bool:
    return any(
        (each.text or "").strip() or {*each.attrib.values()} - {"0", "false"} for each in element.iterfind("*//*")
    )


class _StatisticsReader:
    def __init__(self, statistics: Element, draft: Draft) -> None:
        self.statistics, self.draft = statistics, draft
        self.learned_counts: dict[str, int] = {}
        """The steps of each rating that experience bought."""

    def _get_rating(self, element: Element, attribute: str = "experiencedValue") -> int:
        creation_rating = parse_integer(element.get("creationValue", "0"), element.tag, 0, _MAX_RATING)
        # Anathema writes a negative value for a trait that experience has not changed.
        rating = parse_integer(element.get(attribute, "-1"), element.tag, -_MAX_RATING, _MAX_RATING)
        return rating if rating >= 0 and self.draft.is_locked else creation_rating

    def _record_gain(self, key: str, element: Element) -> None:
        gain = self._get_rating(element) - self._get_rating(element, "creationValue")
        self.learned_counts[key] = self.learned_counts.get(key, 0) + gain

    def read_traits(self) -> None:
        draft = self.draft
        for tag in ("Essence", "Willpower"):
            if (element := self.statistics.find(tag)) is None:
                raise RuleError(f"It has no {tag}.", "Save it again in Anathema.", code="missing_field")
            draft.ratings[tag.lower()] = self._get_rating(element)
            self._record_gain(tag.lower(), element)
        for path in ("Attributes/*/*", "Virtues/*", "Abilities/*"):
            for element in self.statistics.iterfind(path):
                key = common.set_trait(draft, element.tag, self._get_rating(element))
                self._record_gain(key, element)
                if element.get("favored") == "true" and key.startswith("ability:"):
                    draft.ratings[key.replace("ability:", "favoured:")] = 1
                for craft in filter(self._get_rating, element.iterfind("subTrait")):
                    key = f"craft:{draft.fit_name(_get_text(craft, 'traitName') or element.tag)}"
                    draft.ratings[key] = self._get_rating(craft)
                    self._record_gain(key, craft)
                for specialty in element.iter("Specialty"):
                    name = sanitize_text(specialty.get("name", ""))
                    self._record_gain(
                        common.add_specialty(draft, element.tag, name, self._get_rating(specialty)), specialty
                    )
        for element in self.statistics.iterfind("Backgrounds/Background"):
            common.add_background(draft, _get_text(element, "."), "", self._get_rating(element))

    def _resolve_charm(self, element: Element, group: str) -> tuple[str, str]:
        type_text, _, name = _get_text(element, ".", "name").partition(".")
        return common.resolve_charm(self.draft, type_text, group, format_id(name or type_text))

    def read_powers(self) -> None:
        draft = self.draft
        for group in self.statistics.iterfind("Charms/CharmGroup"):
            for element in group.iterfind("Charm"):
                if categories := element.findall("Special/Categories/*"):
                    self._read_ox_body(categories)
                    continue
                effects = [each for each in element.iterfind("Special/Subeffects/*") if "true" in each.attrib.values()]
                draft.report.add_items("Skipped", "Variants of Charms", *(each.get("id", "") for each in effects))
                counter = element.find("Special/LearnCount")
                count = 1 if counter is None else self._get_rating(counter)
                key = common.add_charm(draft, *self._resolve_charm(element, group.get("name", "")), count)
                if counter is not None:
                    self._record_gain(key, counter)
                elif element.get("experienceLearned") == "true":
                    self.learned_counts[key] = self.learned_counts.get(key, 0) + 1
        for element in self.statistics.iterfind("Spells/Spell"):
            key = common.add_spell(draft, _get_text(element, ".", "name"))
            self.learned_counts[key] = int(element.get("experienceLearned") == "true")
        for combo in self.statistics.iterfind(".//Combos/Combo"):
            known_keys = set(draft.ratings)
            common.add_combo(
                draft, _get_text(combo, "Name"), [self._resolve_charm(each, "")[0] for each in combo.iter("Charm")]
            )
            if combo.get("experienceLearned") == "true":
                self.learned_counts |= {key: 1 for key in draft.ratings if key not in known_keys}

    def _read_ox_body(self, categories: list[Element]) -> None:
        """A category's tag lists its levels: "Category.-1-2x2" is one -1 and two -2."""
        for category in categories:
            levels = re.findall(r"(-[0-4])(?:x([1-9]))?", category.tag)
            penalties = [int(penalty) for penalty, count in levels for _ in range(int(count or 1))]
            keys = [
                common.add_ox_body(self.draft, penalties)
                for _ in range(min(self._get_rating(category), MAX_CHARM_PURCHASES + 1))
            ]
            self._record_gain(keys[0] if keys else "", category)

    def read_models(self) -> None:
        draft = self.draft
        for model in self.statistics.iterfind("AdditionalModels/Model"):
            template_id = model.get("templateId", "")
            if (flaw := model.find("Content/VirtueFlaw")) is not None:
                common.set_flaw(draft, _get_text(flaw, "RootVirtue", "name"), _get_text(flaw, "Name"))
            elif template_id == "Equipment":
                for item in model.iterfind("Content/item"):
                    self._read_item(_get_text(item, "templateId"), _get_text(item, "material"))
            elif colleges := model.findall("Content/Colleges/*"):
                ratings = {format_id(each.tag): self._get_rating(each) for each in colleges}
                draft.choices["note:Colleges"] = ", ".join(f"{name} {dots}" for name, dots in ratings.items() if dots)
            elif shapes := model.findall("Content/HeartsBlood/AnimalForm"):
                draft.choices["note:Shapes"] = ", ".join(_get_text(each, ".", "name") for each in shapes)
                draft.report.add_items("Skipped", "The Strength and Stamina of shapes", draft.choices["note:Shapes"])
            elif _has_data(model):
                draft.report.add_items("Skipped", NO_FIELD_HEADING, template_id)

    def _read_item(self, name: str, material: str) -> None:
        for table_name in ("weapons", "armor", "shields"):
            if row := self.draft.find_row(table_name, name):
                common.equip_item(self.draft, table_name, row.name, material)
                self.draft.report.add_items("Read", table_name.capitalize(), row.name)
                return
        if not name.startswith("Natural"):
            self.draft.add_item(name)
            self.draft.report.add_items("Differs", "The file has no numbers for these, so they are only carried", name)

    def read_experience(self) -> None:
        """Anathema stores awards but no prices, so the ledger is rebuilt at the campaign's prices."""
        draft = self.draft
        entries = self.statistics.iterfind("Experience/Entry")
        draft.earned_experience = sum(parse_number(entry.get("points", "0"), "Experience") for entry in entries)
        builder, sheet = draft.create_builder(), draft.build_sheet()
        for key, count in self.learned_counts.items() if draft.is_locked else ():
            for rating in range(sheet[key] - count + 1, sheet[key] + 1) if key else ():
                draft.ledger.append(Purchase(key, rating, builder.get_step_price(sheet, key, rating) or 0))
        if draft.ledger:
            spent = f"{sum(purchase.price for purchase in draft.ledger)} of {draft.earned_experience}"
            draft.report.add_items("Differs", "Experience spent, at the campaign's prices", spent)


def read_source(source: ImportSource, draft: Draft) -> None:
    root = source.xml
    assert root is not None
    if (statistics := root.find("Statistics")) is None:
        raise RuleError("It has a description but no statistics.", "Add them in Anathema.", code="missing_field")
    rule_set = _get_text(statistics, "Rules/RuleSet", "name")
    if rule_set not in ("", "CoreRules", "PowerCombat") or statistics.find("Abilities/Integrity") is not None:
        raise RuleError(*common.SECOND_EDITION_ERROR, code="wrong_edition")
    if rule_set and (rule_set == "PowerCombat") != draft.rulebook.settings.power_combat:
        draft.report.add_items("Differs", "The campaign's setting power_combat stands; the file uses", rule_set)
    draft.character_name = _get_text(root, "Description/CharacterName") or _get_text(root, ".", "repositoryPrintName")
    draft.is_locked = statistics.get("experienced") == "true"
    type_text, subtype = _get_text(statistics, "CharacterType"), _get_text(statistics, "CharacterType", "subtype")
    common.set_identity(draft, type_text, subtype, _get_text(statistics, "CharacterConcept/Caste", "type"))
    draft.choices["concept"] = _get_text(statistics, "CharacterConcept/Concept")
    draft.choices["nature"] = _get_text(statistics, "CharacterConcept/Nature", "type") or _get_text(
        statistics, "CharacterConcept/Nature"
    )
    for element in root.iterfind("Description/*"):
        if element.tag != "CharacterName" and _get_text(element, "."):
            draft.report.add_items("Skipped", NO_FIELD_HEADING, format_id(element.tag))
    reader = _StatisticsReader(statistics, draft)
    reader.read_traits()
    reader.read_powers()
    reader.read_models()
    common.finish_character(draft)
    reader.read_experience()
