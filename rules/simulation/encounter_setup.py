"""The participants of a forecast: the current fight, a prepared encounter, and changes to the number of foes."""

from collections.abc import Mapping

import msgspec

from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine import character_lifecycle, encounters, turn_order
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.encounters import MAX_ADDED_COUNT, build_bestiary_sheet
from tableside.rules.engine.entities import ENCOUNTERS, Character, Encounter, EncounterMember
from tableside.rules.errors import RuleError
from tableside.rules.simulation.simulation_context import create_simulation_context
from tableside.rules.text import format_list, match_name, normalize_name


class FoeGroup(msgspec.Struct, frozen=True):
    """The active foes that share a base name."""

    member: EncounterMember
    count: int = 0

    @property
    def name(self) -> str:
        return self.member.name


class EncounterSetup(msgspec.Struct, frozen=True):
    encounter: Encounter | None = None
    changes: tuple[tuple[EncounterMember, int], ...] = ()
    """Each member with the number of copies to add, or to remove if negative."""

    def get_count_change(self, group: FoeGroup) -> int:
        return sum([count_change for member, count_change in self.changes if member.name == group.name])

    def with_count(self, group: FoeGroup, count: int) -> EncounterSetup:
        if not 0 <= count <= max(group.count, MAX_ADDED_COUNT):
            raise RuleError(
                f"The forecast takes 0 to {MAX_ADDED_COUNT} of {group.name}, not {count:,}.",
                f"The fight has {group.count}." if count < 0 else "",
                code="out_of_range",
            )
        others = [change for change in self.changes if change[0].name != group.name]
        own_changes = [(group.member, count - group.count)] if count != group.count else []
        return EncounterSetup(self.encounter, (*others, *own_changes))

    @property
    def change_summary(self) -> str:
        return ", ".join([f"{member.name} {count_change:+}" for member, count_change in self.changes])

    def apply_to(self, context: AnyContext) -> None:
        """Set up the fight as the commands “encounter”, “add” and “remove” would."""
        if self.encounter:
            encounters.add_encounter(context, self.encounter, replaces_map=not context.campaign.fight.round)
        # Add before removing: a removal can pass the turn and create effects, which would shift the new ids.
        for member, count_change in sorted(self.changes, key=lambda change: change[1] < 0):
            if count_change > 0:
                turn_order.join_fight(context, encounters.spawn_members(context, [member] * count_change))
            else:
                turn_order.leave_fight(
                    context, _group_foes_by_name(context.campaign)[normalize_name(member.name)][count_change:]
                )


def _group_foes_by_name(campaign: AnyCampaignState) -> Mapping[str, list[Character]]:
    groups: dict[str, list[Character]] = {}
    for character in campaign.list_characters():
        if (
            character.side == "foes"
            and campaign.get_slot(character)
            and campaign.game.get_status(campaign, character) == "up"
        ):
            groups.setdefault(normalize_name(character_lifecycle.strip_number(character.name)), []).append(character)
    return groups


def list_foe_groups(campaign: AnyCampaignState, encounter: Encounter | None) -> list[FoeGroup]:
    context = create_simulation_context(campaign, RandomSource(0))
    EncounterSetup(encounter).apply_to(context)
    return [
        FoeGroup(
            EncounterMember(
                character_lifecycle.strip_number(characters[0].name), context.campaign.get_sheet(characters[0])
            ),
            len(characters),
        )
        for characters in _group_foes_by_name(context.campaign).values()
    ]


def list_available_foes(campaign: AnyCampaignState, encounter: Encounter | None) -> list[FoeGroup]:
    """Return the foes in the fight, then the campaign's other foes, the bestiary and the quick NPC grades."""
    foes = [character for character in campaign.list_characters() if character.side == "foes"]
    members = [
        *(
            EncounterMember(character_lifecycle.strip_number(character.name), campaign.get_sheet(character))
            for character in foes
        ),
        *(EncounterMember(name, build_bestiary_sheet(row)) for name, row in campaign.rulebook.bestiary.items()),
        *(
            EncounterMember(grade, campaign.builder.create_quick_sheet(grade))
            for grade in campaign.builder.get_npc_grades()
        ),
    ]
    groups: dict[str, FoeGroup] = {}
    for group in (*list_foe_groups(campaign, encounter), *map(FoeGroup, members)):
        groups.setdefault(normalize_name(group.name), group)
    return list(groups.values())


def list_encounters(campaign: AnyCampaignState) -> list[Encounter]:
    return [encounter for _, encounter in sorted(campaign.get_entities(ENCOUNTERS).items())]


def find_encounter(campaign: AnyCampaignState, input_text: str) -> Encounter:
    return match_name(input_text, list_encounters(campaign), lambda each: (each.name,), "prepared encounter")


def format_no_foes_message(campaign: AnyCampaignState) -> str:
    titles = format_list([encounter.name for encounter in list_encounters(campaign)], "and")
    return "No foe is standing in this fight." + (f" Prepared: {titles}." if titles else "")
