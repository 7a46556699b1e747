import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.errors import expect_error
from support.play import CampaignDriver
from tableside.saves.session.campaign_session import Session
from tableside.saves.session.invitations import AccessStore, ServerAddress
from tableside.saves.session.seat_management import SeatManager

SECONDS_PER_DAY = 86_400


class AccessFixture:
    def __init__(self, path=None):
        self.driver, self.now = CampaignDriver("randomanime", "seat Ana", "seat Bo", path=path), 1e9
        self.store = AccessStore(self.driver.session.file, lambda: self.now)
        self.ana, self.bo = self.store.read_seats().values()

    @property
    def statuses(self):
        return [status for _, status in self.store.list_seat_statuses()]


@pytest.fixture
def access(tmp_path):
    return AccessFixture(tmp_path / "ford.tableside")


def test_invitation_code_is_single_use_and_stores_key(access):
    code = access.store.create_invitation_code(access.ana.id)
    admission = access.store.redeem_code(code, "key")
    assert (admission.seat, admission.return_code) == (access.ana, "")
    assert access.store.redeem_code(code, "another") is None
    assert (access.store.find_seat_by_key("key"), access.store.find_seat_by_key("another")) == (access.ana, None)


@pytest.mark.parametrize(
    ("elapsed_seconds", "is_valid"), [(7 * SECONDS_PER_DAY - 1, True), (7 * SECONDS_PER_DAY, False)]
)
def test_invitation_code_expires_after_7_days(access, elapsed_seconds, is_valid):
    code = access.store.create_invitation_code(access.ana.id)
    access.now += elapsed_seconds
    assert bool(access.store.redeem_code(code, "key")) is is_valid


def test_new_invitation_invalidates_only_same_seats_code(access):
    old, other_seat_code, new = (
        access.store.create_invitation_code(seat.id) for seat in (access.ana, access.bo, access.ana)
    )
    assert [bool(access.store.redeem_code(code, None)) for code in (old, other_seat_code, new)] == [False, True, True]


def test_return_code_expires_only_when_unused(access):
    code = access.store.redeem_code(access.store.create_invitation_code(access.ana.id), None).return_code
    for _ in range(3):
        access.now += 89 * SECONDS_PER_DAY
        assert access.store.redeem_code(code, None).seat == access.ana
    access.now += 90 * SECONDS_PER_DAY
    assert access.store.redeem_code(code, None) is None


@given(st.sampled_from(["", " ", "-", " - "]), st.booleans(), st.sampled_from(["01", "OI", "ol"]))
def test_redeem_code_ignores_case_separators_and_homoglyphs(separator, is_lower_case, digits):
    access = AccessFixture()
    input_code = access.store.create_invitation_code(access.ana.id).replace("-", separator)
    input_code = input_code.translate(str.maketrans("01", digits))
    assert (
        access.store.redeem_code(f" {input_code.lower() if is_lower_case else input_code} ", "key").seat == access.ana
    )


def test_campaign_file_contains_no_plain_code(access):
    used, unused = (
        access.store.create_invitation_code(access.ana.id),
        access.store.create_invitation_code(access.bo.id),
    )
    codes = used, unused, access.store.redeem_code(used, None).return_code
    file_bytes = access.driver.path.read_bytes().upper().replace(b"-", b"")
    assert not [code for code in codes if code.replace("-", "").encode() in file_bytes]


def test_revoke_deletes_all_credentials_irreversibly(access):
    access.store.redeem_code(access.store.create_invitation_code(access.ana.id), "key")
    return_code = access.store.redeem_code(access.store.create_invitation_code(access.ana.id), None).return_code
    unused = access.store.create_invitation_code(access.ana.id)
    access.driver.run("revoke Ana", "seat Ana")
    with expect_error("nothing_to_undo"):
        access.driver.run("undo")
    assert access.store.find_seat_by_key("key") is None
    assert [access.store.redeem_code(code, None) for code in (return_code, unused)] == [None, None]


def test_role_change_keeps_key(access):
    access.store.redeem_code(access.store.create_invitation_code(access.ana.id), "key")
    access.driver.run("seat Ana spectator")
    assert access.store.find_seat_by_key("key").role == "spectator"


def test_presence_expires_without_heartbeat(access):
    code = access.store.create_invitation_code(access.ana.id)
    assert access.statuses == ["invited", "not invited"]
    access.store.redeem_code(code, "key")
    access.store.write_heartbeat(ServerAddress(), [access.ana.id])
    assert (access.statuses[0], access.store.is_served()) == ("on", True)
    access.now += 30
    assert (access.statuses[0], access.store.is_served()) == ("away", False)


def test_seat_manager_refuses_non_gm_seat(access):
    access.driver.run("seat Ana gm")
    seat_manager = SeatManager(Session.open(str(access.driver.path), access.ana))
    assert seat_manager.create_invitation(access.bo).code
    access.driver.run("seat Ana player")
    for operation in (
        lambda: seat_manager.create_invitation(access.bo),
        lambda: seat_manager.ensure_seat("Bo"),
        seat_manager.list_seats,
    ):
        with expect_error("gm_only"):
            operation()
