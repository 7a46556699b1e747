"""Charm costs, Combo rules, and spending and regaining motes and Willpower."""

from collections.abc import Sequence

from tableside.rules.engine.command_log import CommandLog, Event, redact_text
from tableside.rules.engine.entities import SHEETS, Character
from tableside.rules.engine.events import PowerUsed
from tableside.rules.engine.form import Form
from tableside.rules.engine.log_entry import TextSegment
from tableside.rules.engine.prompts import Option
from tableside.rules.games.exalted import action_economy, combos, damage
from tableside.rules.games.exalted.charms import ONCE_PER_TURN_TYPES, CharmUse, KnownCharm
from tableside.rules.games.exalted.combatant import Combatant, GameContext, get_combatant
from tableside.rules.games.exalted.profile import MOTE_POOLS
from tableside.rules.games.exalted.state import Flurry
from tableside.rules.serialization import replace
from tableside.rules.text import format_count, format_list


class MotesSpent(Event, frozen=True):
    character: Character
    subject: str | Sequence[CharmUse]
    personal: int
    peripheral: int

    def write_to(self, log: CommandLog) -> None:
        character, subject = self.character, self.subject
        subject_text: TextSegment = subject if isinstance(subject, str) else _format_charm_uses(character, subject)
        costs = zip((self.personal, self.peripheral), MOTE_POOLS, strict=True)
        cost_text = ", ".join([format_count(motes, f"{pool} mote") for motes, pool in costs if motes])
        log.add_message(character, " uses ", subject_text, redact_text(character, cost_text and f" ({cost_text})"), ".")


def _format_charm_uses(character: Character, uses: Sequence[CharmUse]) -> TextSegment:
    details = [f"{use.charm.name} ×{use.units}" if use.units > 1 else use.charm.name for use in uses]
    return redact_text(character, format_list(details, "and"), format_list([use.charm.name for use in uses], "and"))


def ask_mote_source(form: Form, combatant: Combatant, can_hide: bool = True) -> str:
    sources = [
        Option(pool, f"{pool} first", f"{combatant.get_remaining_motes(pool)} left", pool) for pool in MOTE_POOLS
    ]
    if can_hide and (caste := combatant.profile.caste) and caste.power == "hide":
        sources.append(Option("hidden", "hidden", "peripheral at double cost; no banner"))
    return form.select_option("motes", "Motes", sources)


def _split_mote_cost(combatant: Combatant, motes: int, mote_source: str) -> tuple[int, int]:
    """Return the personal and the peripheral motes that pay for `motes`."""
    if mote_source == "personal":
        personal = min(motes, combatant.personal_motes)
        return personal, motes - personal
    rate = 2 if mote_source == "hidden" else 1
    peripheral_motes = min(motes, combatant.get_remaining_motes("peripheral") // rate)
    return motes - peripheral_motes, peripheral_motes * rate


def get_mote_error(combatant: Combatant, subject: str, motes: int, mote_source: str = "personal") -> str:
    """Return why `subject` cannot be paid for, or "" if it can."""
    personal, peripheral = _split_mote_cost(combatant, motes, mote_source)
    remaining_personal, remaining_peripheral = map(combatant.get_remaining_motes, MOTE_POOLS)
    if personal <= remaining_personal and peripheral <= remaining_peripheral:
        return ""
    cost_text = format_count(personal + peripheral, "mote")
    return f"{subject} costs {cost_text}, with {remaining_personal + remaining_peripheral} left."


def _find_combo(combatant: Combatant, uses: Sequence[CharmUse]) -> str | None:
    """Return the Combo that `uses` activate: "" if none is needed, None if no Combo contains them."""
    if not uses or (len(uses) == 1 and combatant.turn.charms in ((), (uses[0].charm.name,))):
        return ""
    used_names, names = combatant.turn.charms, _list_turn_charms(combatant, uses)
    if len(names) < 2 or names == used_names:
        return ""
    combo_name = combos.find_smallest_combo(combatant.profile.combos, names)
    return "" if combo_name and len(used_names) > 1 else combo_name


def is_combo_open(combatant: Combatant) -> bool:
    return len(combatant.turn.charms) > 1


def _is_repeatable(combatant: Combatant, charm: KnownCharm) -> bool:
    if charm.type == "simple":
        return is_combo_open(combatant) and combatant.turn.is_unsplit
    return charm.type not in ONCE_PER_TURN_TYPES and "once a turn" not in charm.effects


def _count_unspent_experience(combatant: Combatant) -> int:
    sheet = combatant.profile.sheet
    return sheet.earned_experience - sum([purchase.price for purchase in sheet.ledger])


def _compute_willpower_cost(combo: str | None, uses: Sequence[CharmUse]) -> int:
    return bool(combo) + sum([use.willpower for use in uses])


def _is_plainly_affordable(combatant: Combatant, use: CharmUse) -> bool:
    """Decide the usual case with no message: `use` costs only motes, and is of the turn's only Charm."""
    charm, used_names = use.charm, combatant.turn.charms
    if used_names and not (used_names == (charm.name,) and _is_repeatable(combatant, charm)):
        return False
    return use.motes <= combatant.remaining_motes and not (use.willpower or use.health or charm.row.xp)


def can_afford(combatant: Combatant, use: CharmUse) -> bool:
    used_names = combatant.turn.charms
    if use.motes > combatant.remaining_motes or (
        used_names and not combatant.profile.combos and use.charm.name not in used_names
    ):
        return False
    return _is_plainly_affordable(combatant, use) or not get_charm_error(combatant, (use,))


def get_charm_error(
    combatant: Combatant, uses: Sequence[CharmUse], mote_source: str = "personal", willpower: int = 0
) -> str:
    """Return why `uses` and `willpower` further points cannot be paid for now, or "" if they can."""
    if len(uses) == 1 and not willpower and mote_source == "personal" and _is_plainly_affordable(combatant, uses[0]):
        return ""
    if (combo := _find_combo(combatant, uses)) is None:
        names = format_list(_list_turn_charms(combatant, uses), "and")
        return f"One Charm a turn: no Combo holds {names}."
    for use in uses:
        charm = use.charm
        if charm.name in combatant.turn.charms and not _is_repeatable(combatant, charm):
            return f"{charm.name} works once a turn."
        if charm.row.xp and charm.row.xp > _count_unspent_experience(combatant):
            return f"{charm.name} costs {charm.row.xp} experience, with {_count_unspent_experience(combatant)} left."
    levels, motes = sum([use.health for use in uses]), sum([use.motes for use in uses])
    willpower += _compute_willpower_cost(combo, uses)
    if willpower and willpower > combatant.remaining_willpower:
        error_message = f" costs {willpower} Willpower, with {combatant.remaining_willpower} left."
    elif levels and levels > combatant.health.remaining_levels:
        error_message = f" costs {format_count(levels, 'health level')}, with {combatant.health.remaining_levels} left."
    else:
        error_message = get_mote_error(combatant, "", motes, mote_source) if motes else ""
    return error_message and (format_list([use.charm.name for use in uses], "and") or "That") + error_message


def _list_turn_charms(combatant: Combatant, uses: Sequence[CharmUse]) -> tuple[str, ...]:
    names = combatant.turn.charms
    for use in uses:
        if use.charm.name not in names:
            names += (use.charm.name,)
    return names


def simulate_payment(combatant: Combatant, uses: Sequence[CharmUse], mote_source: str) -> Combatant:
    """Return `combatant` as `pay_charms` would leave it, for the odds."""
    uses = [use for use in uses if not use.is_paid]
    personal, peripheral = _split_mote_cost(combatant, sum([use.motes for use in uses]), mote_source)
    state = combatant.state.with_motes_paid(personal, peripheral)
    willpower = state.spent_willpower + _compute_willpower_cost(_find_combo(combatant, uses), uses)
    turn = replace(state.turn, charms=_list_turn_charms(combatant, uses))
    return combatant.with_state(replace(state, spent_willpower=willpower, turn=turn))


def spend_motes(
    context: GameContext, character: Character, subject: str | Sequence[CharmUse], motes: int, mote_source: str
) -> tuple[int, int]:
    """A `subject` of Charms is also recorded as used this turn."""
    combatant = get_combatant(context.campaign, character)
    personal, peripheral = _split_mote_cost(combatant, motes, mote_source)
    personal, peripheral = min(personal, combatant.personal_motes), min(peripheral, combatant.peripheral_motes)
    banner_motes = 0 if mote_source == "hidden" else peripheral
    state = combatant.state.with_motes_paid(personal, peripheral, banner_motes)
    if combatant.is_in_fight and not isinstance(subject, str):
        state = replace(state, turn=replace(state.turn, charms=_list_turn_charms(combatant, subject)))
    context.campaign.set_state(character, state)
    context.emit_event(MotesSpent(character, subject, personal, peripheral))
    if (
        peripheral
        and (stage := get_combatant(context.campaign, character).banner_stage)
        and stage is not combatant.banner_stage
    ):
        context.log.add_message(character, f"'s anima flares: {stage.name}. {stage.note}".rstrip(), origin=stage.origin)
    return personal, peripheral


def drain_motes(context: GameContext, character: Character, motes: int) -> int:
    """Remove up to `motes`, personal first, and return their number. The anima does not flare."""
    combatant = get_combatant(context.campaign, character)
    motes = min(motes, combatant.remaining_motes)
    if motes > 0:
        state = combatant.state.with_motes_paid(*_split_mote_cost(combatant, motes, "personal"))
        context.campaign.set_state(character, state)
        context.log.add_message(character, " loses ", redact_text(character, format_count(motes, "mote"), "motes"), ".")
    return max(0, motes)


def spend_willpower(context: GameContext, character: Character, points: int, purpose: str) -> None:
    if points:
        combatant = get_combatant(context.campaign, character)
        remaining = max(0, combatant.remaining_willpower - points)
        context.campaign.set_state(
            character, replace(combatant.state, spent_willpower=combatant["Willpower"] - remaining)
        )
        context.log.add_detail(
            character, f" spends {points} Willpower {purpose}", redact_text(character, f" ({remaining} left)"), "."
        )


def pay_charms(
    context: GameContext, character: Character, uses: Sequence[CharmUse], mote_source: str, emits_events: bool = True
) -> tuple[int, int]:
    """Pay for `uses`, which passed `get_charm_error`. Return the personal and peripheral motes spent."""
    if not (uses := [use for use in uses if not use.is_paid]):
        return 0, 0
    combatant = get_combatant(context.campaign, character)
    if combo := _find_combo(combatant, uses):
        spend_willpower(context, character, 1, f"on the Combo {combo}")
    motes = willpower = levels = experience = 0
    for use in uses:
        motes, willpower, levels = motes + use.motes, willpower + use.willpower, levels + use.health
        experience += use.charm.row.xp
        if emits_events:
            context.emit_event(PowerUsed(character, use.charm.name))
    pool_costs = spend_motes(context, character, uses, motes, mote_source)
    if willpower:
        spend_willpower(context, character, willpower, "on it")
    if levels:
        damage.mark_levels(context, character, levels, combatant.settings.charm_health_cost, "pays")
    if experience:
        sheet = context.campaign.get_sheet(character)
        sheet = replace(sheet, earned_experience=max(0, sheet.earned_experience - experience))
        context.campaign.put_entity(SHEETS, character.id, sheet)
        context.log.add_message(character, f" spends {experience} experience.")
    for use in uses:
        for note in use.charm.definition.notes:
            context.log.add_message(redact_text(character, f"{use.charm.name}: {note}"), origin=use.charm.origin)
    return pool_costs


def apply_action_rules(context: GameContext, character: Character, uses: Sequence[CharmUse], action_count: int) -> None:
    """Refuse a split with a Simple or Extra Action Charm, and grant the actions of the latter."""
    turn = context.campaign.get_state(character).turn
    for use in uses:
        if use.charm.type in ONCE_PER_TURN_TYPES:
            is_unsplit = action_count == 1 or turn.is_unsplit
            context.require_rule(is_unsplit, f"{use.charm.name} cannot be used with a split pool.", code="split_pool")
        if "actions" in use.amounts:
            action_economy.require_undeclared(context, character, use.charm.name)
            flurry = Flurry(use.charm.name) if "attacks" in use.amounts else None
            granted_turn = replace(turn.with_granted_actions(use.amounts["actions"]), flurry=flurry)
            action_economy.set_turn(context, character, granted_turn)


def regain_motes(
    context: GameContext, character: Character, motes: int, reason: str = "", pools: Sequence[str] = MOTE_POOLS
) -> None:
    """Restore up to `motes` to `pools` in order. Motes committed to sustained Charms stay spent."""
    combatant, gained = get_combatant(context.campaign, character), 0
    for pool in pools if combatant.is_exalted else ():
        spent = combatant.profile.max_motes[pool] - combatant.get_remaining_motes(pool)
        restored = min(motes - gained, spent - combatant.get_committed_motes(pool))
        if restored > 0:
            context.campaign.set_state(
                character, context.campaign.get_state(character).with_spent_motes(pool, spent - restored)
            )
            gained += restored
    if gained:
        context.log.add_message(
            character, " regains ", redact_text(character, format_count(gained, "mote"), "motes"), f"{reason}."
        )


def regain_willpower(context: GameContext, character: Character, points: int, reason: str = "") -> None:
    combatant = get_combatant(context.campaign, character)
    spent = combatant["Willpower"] - combatant.remaining_willpower
    if gained := min(points, spent):
        context.campaign.set_state(character, replace(combatant.state, spent_willpower=spent - gained))
        context.log.add_message(character, " regains ", redact_text(character, f"{gained} "), f"Willpower{reason}.")
