"""No secret appears in the bytes that a player's terminal receives."""

import re

import pytest

from support.play import ALL_GAMES
from support.seats import open_seat
from support.ssh import JOINED_MARKER, HostedCampaign, wait_until

SIZE = (120, 40)
UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")
NUMBER_VARIANTS = [(0, ""), (0, ","), (1, ""), (1, ",")]
"""(damage, thousands separator): the ways in which a concealed number could be printed."""
# By game: trait values that appear nowhere else on screen, and the text that they produce in the GM's log.
FOES = {
    "randomanime": ({"hp": 873, "rf": 467, "dodge_dt": 652, "melee_dt": 652}, "652"),
    "anima": ({'"Life Points"': 8731, "Block": 6529, "Dodge": 4673}, "6529"),
    "exalted": ({"base": 29, "pool": 27}, "Buff Jacket 3"),
    "late-legends": ({"health": 8731, "physical_armor": 4673, "physical_block": 6529}, "6529"),
    "anomaly": ({"blood": 873, "endurance": 873, "skill": 652, "toughness": 467}, "652"),
}


@pytest.fixture(params=ALL_GAMES)
def hosted(request, tmp_path):
    with HostedCampaign(tmp_path, request.param) as hosted:
        yield hosted
        assert "Traceback" not in hosted.stderr_text


def visit_pages(client):
    """Open every page that shows characters or the log, and the command bar's completions on each."""
    for keys, title in [("1", "─ Party"), ("2", "in play"), ("4", "─ Log"), ("6", "─ Journal"), ("3", "─ Order")]:
        client.send(f"{keys}:attack ")
        client.wait_until(lambda text, title=title: title in text and ": attack" in text)
        client.send("\x03")
        client.wait_until(lambda text: ": attack" not in text)


def visit_dialogs(client):
    """Open the chat, the table, the palette's journal pages and the completions of the table's commands."""
    for keys, expected_text in [
        (";", "To everyone"),
        ("J", "Bo plays"),
        ("xhandout", "Notice"),
        (":share ", "Diary"),
        (":deny ", "Rope"),
        ("xzy", "› zy"),
        ("xqop", "› qop"),
        ("?", "─ Help"),
    ]:
        client.send(keys)
        client.wait_for(expected_text)
        client.send("\x03")


def visit_map(client):
    """Move the map's cursor over the hidden token at 2,2, and over the unrevealed door and label."""
    client.wait_for("─ Map")
    client.send("m")
    for keys, tile in [
        (UP * 8 + LEFT * 12 + DOWN + RIGHT, "2,2"),
        (DOWN * 5 + RIGHT * 9, "11,7"),
        (DOWN + RIGHT, "12,8"),
    ]:
        client.send(keys)
        client.wait_for(tile)
    client.send("\x03")


def write_table_secrets(driver, other):
    """Write chat, pages, requests and map content that are not Ana's. Each has a word that begins with "Qoph"."""
    driver.run("whisper to=Bo Qophwhisper", "journal kind=handout Qophtitle Qophtext", "journal Qophshared Qophbody")
    driver.run("share Qophshared Bo")
    bo = open_seat(driver, "Bo")
    bo.run("whisper Qophaside", "journal Qophdiary Qophentry", f"give {other} Qophitem", f"give {other} Qophdenied")
    driver.run("deny 2", "label 12,8 Qophlabel", "terrain door 11,7", "place Zyx 1,1", "place Zyx 2,2")


def get_text_outside_log(client):
    """Return the screen text above and to the left of the log panel."""
    rows = client.text.splitlines()
    y, x = next((y, row.index("╭─ Log")) for y, row in enumerate(rows) if "╭─ Log" in row)
    return rows[:y] + [row[:x] for row in rows[y:]]


def wait_for_note(hosted, client, text):
    """Log the note `text`, and wait until the whole frame that shows it has arrived.

    A frame may arrive in several reads, so only the start of the next one proves it complete.
    """
    for note in (text, f"{text} again"):
        hosted.driver.run(f"note {note}")
        client.wait_for(note)


def run_line(hosted, client, line):
    """Type `line` at `client`, and return the GM's text of the resulting entry."""
    count = len(hosted.read_log())
    client.send(f":{line}\r")
    return wait_until(lambda: (client.read(0), hosted.read_log()[count:])[1])[0]


def roll_blind(hosted, client):
    """Return the total of a blind roll that differs from every number in the roll's preview.

    The command bar paints the range and the mean if the enter key arrives late.
    """
    while True:
        text = run_line(hosted, client, "blind roll 1d1000+555000")
        total = re.findall(r"55[56],?\d{3}", text)[-1]
        if 10 < int(total.replace(",", "")) % 500 < 490:
            return total


def test_player_terminal_receives_no_secret(hosted):
    driver, hero = hosted.driver, hosted.driver.turn
    numbers, gm_text = FOES[driver.view.game.key]
    other = next(each.name for each in driver.campaign.list_characters() if each.is_hero and each.name != hero)
    driver.run("seat Bo", f"assign {other} Bo", "map new 12 8", "map hide 10,6 12,8")
    ana = hosted.join_seat("Ana", "player", hero, size=SIZE)
    start_offset = len(ana.raw)  # her code and the host's key may hold any digits

    # Adding or removing a hidden foe, or giving it the turn, changes no row. Nor do other seats' secrets.
    ana.send("3")  # closes the welcome
    ana.wait_until(lambda text: "Welcome" not in text)
    wait_for_note(hosted, ana, "before")
    before = get_text_outside_log(ana)
    driver.run("add Zyxwraith hidden=yes", "undo", "redo", "init Zyx 16", "go Zyx", "secret note Qoph")
    write_table_secrets(driver, other)
    wait_for_note(hosted, ana, "after")
    assert get_text_outside_log(ana) == before
    assert any(hero in row for row in before[2:])
    assert all(text in "".join(before) for text in ("─ Map", " ? ", f"▶{hero[:2]}"))  # the fog, and her token
    assert re.search(r"before again.*\n.*after", ana.text)
    ana.send(":attack zyx\r")
    ana.wait_for("✗")
    ana.send("\x03")

    # A blind roll, and a foe whose numbers are concealed.
    driver.run("add Ogre init 1", f"go {hero}")
    driver.run(*(f"buy Ogre {trait} {number}" for trait, number in numbers.items()))
    driver.run("damage Ogre 1", "orders Ogre auto", f"orders {hero} auto")
    total = roll_blind(hosted, ana)
    ana.wait_for("Ana (blind): rolled unseen")
    driver.run("place Ogre 5,4", f"place {hero} 4,4")
    # A fumble may end the attack before the foe's numbers count.
    while gm_text not in run_line(hosted, ana, "attack Ogre"):
        driver.session.poll_changes()
        driver.run(f"undo {driver.campaign.version}")
    open_seat(driver, "Ana").run("journal Diary Mine", f"give {hero} Rope")
    driver.run("journal kind=handout Notice Public", "share Notice", "say at last")
    ana.wait_for("at last")
    visit_pages(ana)
    visit_dialogs(ana)
    visit_map(ana)
    reconnected = hosted.connect("Ana", size=SIZE)
    reconnected.wait_for(JOINED_MARKER)
    reconnected.send("3")  # the page is saved when the seat is idle, so any visited page may reopen
    reconnected.wait_for("at last")
    visit_pages(reconnected)

    received = re.sub(rb"\x1b\[[0-9;?<>$]*[a-zA-Z]", b"", ana.raw[start_offset:] + reconnected.raw).decode()
    large_numbers = [
        f"{number - damage:{separator}}"
        for number in numbers.values()
        if number > 99
        for damage, separator in NUMBER_VARIANTS
    ]
    for secret in ("Zyx", "Qoph", *large_numbers, gm_text, total, str(hosted.directory)):
        assert secret not in received
    # Odds would disclose the foe's numbers, so each percentage must be one that the hero's own card shows.
    assert set(re.findall(r"\d+%", received)) <= set(re.findall(r"\d+%", "\n".join(before)))
