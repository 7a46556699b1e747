"""Trait checks and initiative."""

from collections.abc import Sequence

import msgspec

from tableside.rules.engine.entities import Character, TurnSlot
from tableside.rules.engine.form import Form
from tableside.rules.engine.game_interface import CheckFactory
from tableside.rules.engine.prompts import Continuation, Option, RollRequest
from tableside.rules.games.exalted import (
    action_economy,
    charm_steps,
    enhancement_form,
    essence,
    holdings,
    roll_enhancements,
)
from tableside.rules.games.exalted.combatant import Combatant, GameContext, GameState, get_combatant
from tableside.rules.games.exalted.dice_terms import DEFAULT_DIFFICULTY, InitiativeRoll, PoolResult
from tableside.rules.games.exalted.profile import VIRTUES
from tableside.rules.games.exalted.roll_enhancements import NO_ENHANCEMENT, RollEnhancement, RollPurpose
from tableside.rules.games.exalted.schema import ATTRIBUTE_GROUPS, ATTRIBUTES
from tableside.rules.modifiers import Modifier, sum_modifiers
from tableside.rules.serialization import replace
lazy from tableside.rules.games.exalted import virtues

MAX_ROLL_OFFS = 4


def _compute_stealth_modifier(
    context: GameContext, character: Character, combatant: Combatant, is_magical: bool
) -> Modifier:
    """Return the Stealth difficulty added by the anima banner."""
    stage = combatant.banner_stage
    if stage is None:
        return Modifier("anima banner", 0)
    subject = f"{character.name}'s anima ({stage.name})"
    context.require_rule(not stage.no_stealth, f"{subject} makes Stealth impossible.")
    context.require_rule(not (is_magical and stage.stealth), f"{subject} defeats magical stealth.")
    return Modifier("anima banner", stage.stealth, stage.origin)


class CheckDeclaration(msgspec.Struct, frozen=True):
    character: Character
    trait: str
    pool_traits: tuple[str, ...]
    purpose: RollPurpose
    difficulty: int | None
    """None in an opposed roll."""
    applies_mobility: bool
    is_intimidation: bool
    action_count: int | None
    """The size of the split, if the roll takes an action."""
    enhancement: RollEnhancement
    modifier: Modifier


def _build_trait_options(context: GameContext, character: Character, names: Sequence[str]) -> list[Option]:
    combatant, shows_ratings = get_combatant(context.campaign, character), context.seat.knows_numbers(character)
    return [Option(name, name, str(combatant[name]) if shows_ratings else "") for name in names]


def ask_trait(context: GameContext, form: Form, character: Character, key: str = "trait", label: str = "Trait") -> str:
    sheet = context.campaign.get_sheet(character)
    crafts = holdings.get_crafts(sheet) if context.seat.knows_numbers(character) else ()
    names = [*context.rulebook.abilities, *crafts, *ATTRIBUTES, *VIRTUES, "Willpower", "Essence"]
    return form.select_option(key, label, _build_trait_options(context, character, names), required=True)


def declare_check(
    context: GameContext,
    form: Form,
    character: Character,
    trait: str,
    is_opposed: bool = False,
    is_resisting: bool = False,
) -> CheckDeclaration:
    """Add the fields that follow the choice of `trait`. A roll that `is_resisting` never takes an action."""
    combatant, ability = get_combatant(context.campaign, character), trait
    if trait.startswith(f"{holdings.CRAFT}: "):
        ability = holdings.CRAFT
    traits, purpose = [trait], RollPurpose("check", trait)
    if row := context.rulebook.abilities.get(ability):
        options = _build_trait_options(context, character, ATTRIBUTES)
        traits.insert(0, form.select_option("with" if is_resisting else "attribute", "With", options, row.attribute))
        purpose = RollPurpose("check", traits[0], ability)
    difficulty = None
    if not is_opposed:
        difficulty = (
            form.read_optional_number("difficulty", "Difficulty", 1, 99, DEFAULT_DIFFICULTY) or DEFAULT_DIFFICULTY
        )
    applies_mobility = trait == "Dodge" or (trait == "Athletics" and form.read_flag("body", "Whole body", True))
    has_resonance = combatant.profile.character_type.track == "Resonance" and traits[0] in ATTRIBUTE_GROUPS["Social"]
    is_intimidation = has_resonance and form.read_flag("intimidate", "Intimidates the living")
    is_active = context.campaign.fight.active_id == character.id and not is_resisting
    takes_action = is_active and form.read_flag("action", "Takes an action")
    return CheckDeclaration(
        character,
        trait,
        tuple(traits),
        purpose,
        difficulty,
        applies_mobility,
        is_intimidation,
        action_economy.ask_action_count(context, form, character) if takes_action else None,
        enhancement_form.ask_enhancement(form, combatant, purpose),
        form.read_modifier("guard") if is_resisting else form.read_modifier(),
    )


def build_check_roll(context: GameContext, check: CheckDeclaration) -> RollRequest[PoolResult]:
    """Pay for `check`, and return its roll. In an opposed roll, each point of added difficulty is two dice."""
    character, trait, modifiers = check.character, check.trait, [check.modifier]
    roll_enhancements.require_affordable(context, character, check.enhancement)
    if check.action_count:
        essence.apply_action_rules(context, character, check.enhancement.charm_uses, check.action_count)
        modifiers += filter(None, [action_economy.spend_action(context, character, check.action_count)])
    enhancement, _ = charm_steps.start_charms(context, character, check.enhancement, "check")
    roll_enhancements.pay_enhancement(context, character, enhancement)
    combatant = get_combatant(context.campaign, character)
    stats, difficulty = combatant.stats, sum_modifiers(Modifier("base", check.difficulty or 0))
    if trait == "Stealth":
        charm_uses = [*enhancement.charm_uses, *stats.list_charm_uses("dice"), *stats.list_charm_uses("successes")]
        is_magical = any(use.charm.ability == trait for use in charm_uses)
        difficulty = difficulty.add_modifiers(_compute_stealth_modifier(context, character, combatant, is_magical))
    elif trait in VIRTUES:
        difficulty = difficulty.add_modifiers(virtues.get_virtue_difficulty(combatant))
    if check.difficulty is None:
        modifiers += [Modifier(part.reason, -2 * part.amount, "house") for part in difficulty.parts]
    elif trait == "Stealth" or difficulty.total != check.difficulty:
        context.explain_total("Difficulty", difficulty, character)
    total = stats.compute_pool(*check.pool_traits).add_modifiers(
        *(stats.list_mobility_modifiers() if check.applies_mobility else ()), *modifiers
    )
    if combatant.state.limit and check.pool_traits[0] in ATTRIBUTE_GROUPS["Social"] and not check.is_intimidation:
        total = total.add_modifiers(virtues.compute_resonance_penalty(combatant, total))
    required = check.difficulty and difficulty.total
    term, total = roll_enhancements.build_enhanced_pool(stats, total, check.purpose, enhancement, required)
    return RollRequest(character, trait, term, total, f"difficulty {required}" if required else "")


def prepare_check(context: GameContext, form: Form, primary_character: Character) -> CheckFactory:
    primary_check = declare_check(context, form, primary_character, ask_trait(context, form, primary_character))

    def build_check(character: Character) -> Continuation[None]:
        check = primary_check
        if character.id != primary_character.id:
            check = replace(check, character=character, action_count=None, enhancement=NO_ENHANCEMENT)
        request = build_check_roll(context, check)

        def apply_result(result: PoolResult) -> None:
            if request.term.get_verdict(result).outcome == "success":
                roll_enhancements.grant_stunt_reward(context, character, check.enhancement)

        return Continuation(request, apply_result)

    return build_check


def create_slot(campaign: GameState, character: Character, initiative: int, roll_off: int = 0) -> TurnSlot:
    """The sort key ends with the negated id of the roller, which a shared initiative has in common."""
    base = campaign.get_profile(character).base_initiative.total
    return TurnSlot(character.id, initiative, (initiative, base, roll_off, -int(character.id)))


def roll_initiative(context: GameContext, characters: Sequence[Character]) -> list[TurnSlot]:
    """Roll once per character, or per group that shares an initiative. Incapacitated characters go last."""
    group_keys = {each.character_id: each.sort_key[-1] for each in context.campaign.fight.order if each.sort_key}
    groups: dict[int, list[Character]] = {}
    incapacitated_slots, rolls = [], []
    for character in characters:
        combatant = get_combatant(context.campaign, character)
        if combatant.status != "up":
            incapacitated_slots.append(TurnSlot(character.id))
            continue
        group = groups.setdefault(group_keys.get(character.id, -int(character.id)), [])
        group.append(character)
        if len(group) == 1:
            total = combatant.stats.initiative
            rolls.append(RollRequest(character, "initiative", InitiativeRoll(total.total), total))
    leaders = [group[0] for group in groups.values()]
    slots = [create_slot(context.campaign, *each) for each in zip(leaders, context.roller.roll_all(rolls), strict=True)]
    slots = _break_ties(context, leaders, slots)
    pairs = zip(groups.values(), slots, strict=True)
    return [
        replace(turn_slot, character_id=character.id) for group, turn_slot in pairs for character in group
    ] + incapacitated_slots


def _break_ties(context: GameContext, characters: Sequence[Character], slots: list[TurnSlot]) -> list[TurnSlot]:
    """Roll off tied slots. Extras on one side do not, since their order has no effect."""
    for remaining_rolls in reversed(range(MAX_ROLL_OFFS)):
        ties: dict[tuple[int, ...], list[int]] = {}
        for index, turn_slot in enumerate(slots):
            ties.setdefault(turn_slot.sort_key[:-1], []).append(index)
        requests: dict[int, RollRequest[int]] = {}
        for tie in ties.values():
            tied_characters = [characters[index] for index in tie]
            rivals = {
                character.side if context.campaign.get_profile(character).is_extra else character.id
                for character in tied_characters
            }
            if len(rivals) > 1:
                # A public roll-off would disclose a hidden foe.
                hidden_character = next(
                    (character for character in tied_characters if context.campaign.is_secret(character)), None
                )
                requests |= {
                    index: RollRequest(characters[index], "roll-off", InitiativeRoll(0), opponent=hidden_character)
                    for index in tie
                }
        if not requests:
            break
        faces = context.roller.roll_all(list(requests.values()))
        for index, face in zip(requests, faces, strict=True):
            total, _, tiebreaker, _ = slots[index].sort_key
            # Each further die is a less significant digit, so it orders only the slots that are still tied.
            slots[index] = create_slot(
                context.campaign, characters[index], total, tiebreaker + face * 11**remaining_rolls
            )
    return slots
