"""The fields that enhance a roll: Charms and their units, a stunt, Willpower and specialties."""

from collections.abc import Iterator, Sequence

from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.games.exalted import essence, formatting
from tableside.rules.games.exalted.charms import CharmUse
from tableside.rules.games.exalted.combatant import Combatant
from tableside.rules.games.exalted.profile import VIRTUES, Profile
from tableside.rules.games.exalted.roll_enhancements import (
    RollEnhancement,
    RollPurpose,
    compute_max_units,
    list_compulsory_charms,
    list_default_specialties,
    waive_repeat_cost,
)
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace

MAX_STUNT_DICE = 3


def ask_units(form: Form, default_uses: Sequence[CharmUse], dice_cap: int | None = None) -> list[CharmUse]:
    """Add a field for the unit count of each Charm in `default_uses` that is priced per unit."""
    uses, field_count = [], 0
    for use in default_uses:
        if (charm := use.charm).has_units:
            key = f"units-{chr(ord('a') + field_count)}" if field_count else "units"
            unit = (not charm.row.steps and formatting.format_charm_effect(charm)) or charm.row.unit.capitalize()
            label, maximum = (
                "Motes paid" if charm.row.variable else f"{unit or charm.name} ×",
                compute_max_units(charm, dice_cap),
            )
            use = charm.get_use(form.read_number(key, label, charm.min_units, maximum, use.units))
            field_count += 1
        uses.append(use)
    return uses


def _ask_specialties(form: Form, profile: Profile, purpose: RollPurpose) -> tuple[Modifier, ...]:
    specialties = profile.specialties.get(purpose.ability) if purpose.ability else None
    if not specialties:
        return ()
    default_names = [modifier.reason for modifier in list_default_specialties(profile, purpose)]
    options = [Option(name, name, f"+{dots}") for name, dots in specialties.items()]
    names = form.select_options("specialty", "Specialty", [*options, Option("none", "none")], default_names)
    return tuple([Modifier(name, specialties[name]) for name in names if name in specialties])


def _list_willpower_options(combatant: Combatant) -> Iterator[Option]:
    yield Option("no", "no")
    yield Option("success", "success", "+1, and no botch")
    for name in VIRTUES:
        yield Option(
            name,
            name,
            f"+{combatant[name]} {'die' if combatant[name] == 1 else 'dice'}, "
            f"{combatant[name] - combatant.state.channeled_virtues.count(name)} left",
        )


def ask_charms(
    form: Form,
    combatant: Combatant,
    purpose: RollPurpose,
    preselected_uses: Sequence[CharmUse] = (),
    default_uses: Sequence[CharmUse] = (),
) -> RollEnhancement:
    """`preselected_uses` were chosen in an earlier field. `default_uses` are the defaults of this one."""
    offered = {
        name: charm.get_use()
        for name, charm in combatant.profile.charms.items()
        if purpose.can_offer_charm(charm) and (charm.duration == "instant" or name not in combatant.effect_labels)
    }
    defaults = {use.charm.name: use for use in default_uses if use.charm.name in offered}
    options = [Option(name, name, formatting.format_charm_hint(use.charm)) for name, use in offered.items()]
    combo_parts = {
        combo: parts
        for combo, members in combatant.profile.combos.items()
        if len(parts := [name for name in members if name in offered and offered[name].charm.type != "reflexive"]) > 1
        and combo not in offered
    }
    options += [Option(combo, combo, f"Combo: {', '.join(parts)}") for combo, parts in combo_parts.items()]
    # An answer joins its ids with commas, which a name can contain.
    options = [replace(option, id=option.id.replace(",", "")) for option in options]
    default_ids = [option.id for option in options if option.label in defaults]
    ids = form.select_options("charms", "Charms", options, default_ids) if options else []
    names = [option.label for id in ids for option in options if option.id == id]
    names = [part for name in names for part in combo_parts.get(name, [name])]
    chosen_names = [*[use.charm.name for use in preselected_uses], *names]
    offered_charms = [use.charm for use in offered.values()]
    names += [charm.name for charm in list_compulsory_charms(combatant, purpose, chosen_names, offered_charms)]
    # Repeating the first attack of a flurry continues it.
    flurry_name = combatant.turn.flurry and combatant.turn.flurry.charm
    selected_uses = [(offered | defaults)[name] for name in dict.fromkeys(names) if name != flurry_name]
    dice_cap = purpose.compute_dice_cap(combatant.stats, selected_uses)
    uses = (*preselected_uses, *[waive_repeat_cost(combatant, use) for use in ask_units(form, selected_uses, dice_cap)])
    mote_source = essence.ask_mote_source(form, combatant) if any(use.motes for use in uses) else "personal"
    return RollEnhancement(uses, mote_source)


def ask_enhancement(
    form: Form,
    combatant: Combatant,
    purpose: RollPurpose,
    charm_enhancement: RollEnhancement | None = None,
    min_stunt_dice: int = 0,
) -> RollEnhancement:
    """`charm_enhancement` is the result of an earlier `ask_charms`. If it is None, the Charms are asked here."""
    charm_enhancement = charm_enhancement or ask_charms(form, combatant, purpose)
    if not purpose.attribute:
        return charm_enhancement
    stunt = form.read_number("stunt", "Stunt", min_stunt_dice, MAX_STUNT_DICE, min_stunt_dice)
    rewards = ["motes", "Willpower"] if combatant.is_exalted else ["Willpower"]
    rewards_willpower = stunt > 1 and form.select_option("reward", "Reward", rewards) == "Willpower"
    willpower = form.select_option("willpower", "Willpower", _list_willpower_options(combatant))
    specialties = _ask_specialties(form, combatant.profile, purpose)
    return RollEnhancement(
        charm_enhancement.charm_uses, charm_enhancement.mote_source, stunt, rewards_willpower, willpower, specialties
    )
