"""Seat management in the app and on the command line, without SSH connections."""

import asyncio
import json
from argparse import Namespace
from socket import create_server, gethostname

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.app import run_app, split_keys
from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.ssh import CODE_PATTERN
from support.terminal import TIMEOUT_SECONDS
from tableside.saves.session.campaign_session import Session
from tableside.saves.session.invitations import AccessStore
from tableside.tui.cli import main
from tableside.tui.cli.hosting import get_public_address
from tableside.tui.hosting.host_key import load_host_key
from tableside.tui.hosting.rate_limits import RateLimiter


@pytest.fixture
def driver(tmp_path):
    return CampaignDriver(ALL_GAMES[0], demo=True, path=tmp_path / "ford.tableside")


async def test_seat_list_invites_assigns_and_revokes(driver):
    access_store, hero = AccessStore(driver.session.file), driver.view.get_name(driver.view.character_ids[0])
    async with run_app(driver) as gm:
        await gm.press("J", "i", "enter")
        assert "A name cannot be blank" in gm.text
        await gm.press(*split_keys("Ana [b]"), "enter", "c")
        [code] = CODE_PATTERN.findall(gm.text)
        assert gm.app.clipboard == f"ssh -p 2222 127.0.0.1\nCode: {code}"
        assert access_store.redeem_code(code, "key").seat.name == "Ana [b]"
        await gm.press("enter", "c", "1")
        assert driver.get_character(hero).owner_id == access_store.find_seat_by_key("key").id
        await gm.press("c", "1", "r", "2", "d", "enter")
        assert (driver.get_character(hero).owner_id, access_store.find_seat_by_key("key").role) == (None, "spectator")
        await gm.press("d", "2")
        assert "Nobody has a seat yet" in gm.text
        assert access_store.find_seat_by_key("key") is None


async def test_seat_list_for_a_player_has_no_invitation(driver):
    driver.run("seat Ana")
    [ana] = AccessStore(driver.session.file).read_seats().values()
    driver.session = Session.open(str(driver.path), ana)
    async with run_app(driver) as player:
        await player.press("J")
        assert "Ana has no character yet" in player.text
        assert "invite" not in player.text


async def test_seat_list_in_the_demo_requires_a_file():
    async with run_app(CampaignDriver(ALL_GAMES[0], demo=True)) as gm:
        await gm.press("J")
        assert "kept in a file" in gm.text


def test_invite_with_unknown_character_creates_no_seat(driver, capsys):
    assert main(["invite", str(driver.path), "Ana", "--character", "Nobody"]) == 1
    assert main(["seats", str(driver.path), "--json"]) == 0
    out, err = capsys.readouterr()
    assert (json.loads(out), "Nobody" in err) == ({"seats": []}, True)


def test_export_omits_access_credentials(driver, capsys, tmp_path):
    main(["invite", str(driver.path), "Ana"])
    access_store = AccessStore(driver.session.file)
    access_store.redeem_code(CODE_PATTERN.search(capsys.readouterr().out)[0], "SHA256:anas")
    main(["invite", str(driver.path), "Bo"])
    [(digest,)] = driver.session.file.execute("SELECT digest FROM codes")
    output_path = tmp_path / "out.json"
    assert main(["export", str(driver.path), "-o", str(output_path)]) == 0
    exported = output_path.read_text()
    assert [text in exported for text in ("Ana", digest, "SHA256:anas")] == [True, False, False]


@pytest.mark.parametrize("flag", ["--port=65536", "--public-host=a;b", "--public-host=a:22"])
def test_serve_with_invalid_address_is_a_usage_error(flag):
    with pytest.raises(SystemExit, match="2"):
        main(["serve", "missing.tableside", flag])


@pytest.mark.parametrize(
    ("host", "public_host", "expected_host"),
    [("0.0.0.0", None, gethostname()), ("::1", None, "::1"), ("::", "a.example", "a.example")],
)
def test_public_address_replaces_a_wildcard_host(host, public_host, expected_host):
    address = get_public_address(Namespace(host=host, public_host=public_host, public_port=40))
    assert address.ssh_command == f"ssh -p 40 {expected_host}"


def test_host_key_is_reused_and_rejected_if_readable_by_others(tmp_path):
    assert load_host_key().get_fingerprint() == load_host_key().get_fingerprint()
    (tmp_path / "home" / "ssh_host_key").chmod(0o644)
    with expect_error("host_key_exposed", "chmod 600"):
        load_host_key()


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(1, 9))))
def test_rate_limiter_counts_only_usage_within_the_window(steps):
    now, history = 0, []
    limiter = RateLimiter(20, 10, lambda: now)
    for delay, amount in steps:
        now += delay
        limiter.record_usage(amount)
        history.append((now, amount))
        assert limiter.is_exhausted == (sum(usage for timestamp, usage in history if now - timestamp < 10) >= 20)


async def test_hosting_on_a_port_in_use_names_the_cause(driver):
    with create_server(("127.0.0.1", 0)) as occupied:
        async with run_app(driver) as gm:
            await gm.press("J", "p", *str(occupied.getsockname()[1]), "enter", "s")
            async with asyncio.timeout(TIMEOUT_SECONDS):
                while "Cannot listen on 127.0.0.1" not in gm.text:
                    await asyncio.sleep(0.1)
            assert "s opens it" in gm.text


async def test_hosting_settings_state_the_reach_and_refuse_an_invalid_address(driver):
    async with run_app(driver) as gm:
        await gm.press("J", "w", "2")
        assert "Any computer that reaches this one will be able to connect" in gm.text
        await gm.press("a", *"a;b", "enter")
        assert "not a name or an IP address" in gm.text
