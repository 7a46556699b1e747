"""Builds a campaign with 200 characters, 50 of them in the fight, and a long log."""

from tableside.rules.dice.random_source import create_random_source
from tableside.saves.session.campaign_session import Session


def build_large_campaign(game, entry_count):
    session = Session.create_in_memory(game, "", demo=True, dice_source=create_random_source(1))
    view = session.view
    active_name, foe_id = view.get_name(view.active_id), next(id for id in view.order if not view.is_hero(id))
    session.run_line(f"add Soldier x{50 - len(view.order)} init -99")
    template = next(iter(session.campaign.builder.get_templates()))
    for number in range(200 - len(session.view.character_ids)):
        session.run_line(f'create "Villager {number}" from="{template}" role=ally')
    first_number = session.campaign.version + 1
    for _ in range(25):
        for line in (f'attack "{view.get_name(foe_id)}"', "undo", f"note {active_name} looks around.", "roll 4d6kh3"):
            session.run_line(line)
    # Fill the log with copies of these 100 entries, which together leave the campaign unchanged.
    while (last_number := session.file.fetch_value("SELECT max(number) FROM log")) < entry_count:
        offset = last_number - first_number + 1
        session.file.execute(
            "INSERT INTO log SELECT number + ?1, seat, topic, standing, words, "
            "json_set(body, '$.number', number + ?1), changes, random() FROM log "
            "WHERE number >= ?2 ORDER BY number LIMIT ?3",
            *(offset, first_number, -(-(entry_count - last_number) // 4) * 4),
        )
    session.file.execute("UPDATE log SET standing = 'dropped' WHERE standing = 'undone'")
    return Session(session.file)
