"""The server and its seats after a sync tool renames a copy over the campaign file."""

from contextlib import suppress
from os import getpid
from pathlib import Path

from support.cli import run_cli
from support.ssh import HostedCampaign, wait_until


def is_unlinked_file_open_elsewhere(path):
    """Always false where there is no /proc."""
    for descriptor in Path("/proc").glob("[0-9]*/fd/*"):
        with suppress(OSError):
            if descriptor.parts[2] != str(getpid()) and str(descriptor.readlink()) == f"{path} (deleted)":
                return True
    return False


def test_server_and_seats_after_rename_over_file_use_the_new_file(tmp_path):
    with HostedCampaign(tmp_path) as hosted:
        ana, bob = hosted.join_seat("Ana"), hosted.join_seat("Bob")
        bob.send("\x03")  # closes the welcome
        copy = tmp_path / "copy"
        hosted.driver.session.file.save_as(str(copy))
        copy.replace(hosted.path)
        # A transaction still running on the old file would share the new file's journal path.
        wait_until(lambda: not is_unlinked_file_open_elsewhere(hosted.path))
        run_cli("do", hosted.path, "revoke Ana", "note The old mill")
        ana.wait_for("revoked")
        bob.wait_for("The old mill")
        hosted.join_seat("Cy")
        assert "Traceback" not in hosted.stderr_text
