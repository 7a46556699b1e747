"""A whole evening: the GM hosts from the app, and three players use the OpenSSH client."""

import re
import tomllib

from support.ssh import CODE_PATTERN, JOINED_MARKER, HostedCampaign, find_processes, wait_until
from support.terminal import TABLESIDE

ESCAPE = "\x03"
"""ctrl+c acts as escape, and cannot merge with the next key into an alt sequence."""
SIZE = (120, 40)


class AppHostedCampaign(HostedCampaign):
    def start(self):
        self.gm = self.open_client([TABLESIDE, self.path], size=SIZE, env={"TABLESIDE_HOME": f"{self.directory}/home"})
        self.server, self._used_codes = self.gm.process, set()
        self.gm.wait_for(JOINED_MARKER)
        self.gm.send("Jp0\rs")
        self.gm.wait_for("The table is open")
        self.port = int(re.search(r"ssh -p (\d+) 127\.0\.0\.1", self.gm.text)[1])

    def _find_new_codes(self):
        return {*CODE_PATTERN.findall(self.gm.text)} - self._used_codes

    def invite(self, name, role=None, *characters):
        self.gm.send(f"i{name}\r")
        # A frame may arrive in several reads, so the new title can appear above the previous code.
        self.gm.wait_until(lambda text: f"Invitation for {name}" in text and self._find_new_codes())
        [code] = self._find_new_codes()
        self._used_codes.add(code)
        self.gm.send("\r")
        return code


def run_line(client, line, expected_text):
    client.send(f":{line}\r")
    client.wait_for(expected_text)


def close_dialog(client, dialog_text):
    """Escape also abandons an operation that waits for the lock, so it is sent only after the dialog is drawn."""
    client.wait_until(lambda text: dialog_text in text and "Waiting for another program" not in text)
    client.send(ESCAPE)
    client.wait_until(lambda text: dialog_text not in text)


def test_gm_and_three_players_join_build_talk_fight_read_drop_and_reconnect(tmp_path):
    with AppHostedCampaign(tmp_path) as hosted:
        gm, driver = hosted.gm, hosted.driver
        assert "Only this computer can connect" in gm.text
        ana, bo, cy = (hosted.submit_invitation(name, size=SIZE) for name in ("Ana", "Bo", "Cy"))
        gm.wait_until(lambda text: text.count("● on") == 3)
        close_dialog(gm, "─ Players")

        # Two pick a character, and the third builds one.
        for client, name in ((ana, "Kaede"), (bo, "Jiro")):
            client.wait_for(f"Play {name}")
            client.send(re.search(rf"(\d) Play {name}", client.text)[1])
        cy.wait_until(lambda text: "Ana plays Kaede." in text and "Bo plays Jiro." in text)
        cy.send(re.search(r"(\d) Build a character", cy.text)[1] + "Zed\r")
        cy.send(":buy Zed Strength +1\r")
        cy.wait_until(lambda _: hosted.read_log()[-1].startswith("Zed: Strength"))

        ana.send(";Ready when you are\r\t\tFlank left\r")
        bo.wait_for("Ana whispers to Bo: Flank left")
        close_dialog(ana, "─ Chat")
        cy.wait_for("1 unread")
        bo.wait_until(lambda _: b"\x07" in bo.raw and b"A whisper - tableside" in bo.raw)
        bo.send(";")
        close_dialog(bo, "─ Chat")

        run_line(gm, "ask Jiro,Zed Strength vs 9", "Bo (roll) and Cy (roll)")
        for client in (bo, cy):
            client.wait_for("ctrl+y roll")
            client.send("\x19")
        gm.wait_until(lambda text: "Waiting for Ana (turn)" in text and "(roll)" not in text)

        for line in ("map new 12 8 grid=square", "place Kaede 4,1", "place b1 6,1"):
            gm.send(f":{line}\r")
        ana.wait_for("Bandit 1 is placed at 6,1")
        run_line(ana, "move to=5,1", "Kaede moves")
        ana.send(":attack b1\rn")
        bo.wait_for("Your turn: Jiro")
        assert "Kaede attacks Bandit 1" in hosted.read_log()[-2]

        run_line(gm, "journal kind=handout Letter The duke has **fled**.", "is written")
        run_line(gm, "share Letter Bo", "shares")
        bo.wait_for("Shared with you: Letter")
        bo.send("6")
        bo.wait_until(lambda text: "The duke has fled." in text and "shared with you" in text)

        bo.send(":money Jiro 40\r")
        gm.wait_for("Bo asks: 40 in money for Jiro")
        bo.kill()
        gm.wait_until(lambda _: len(hosted.seat_pids) == 2)
        gm.send("\x19:whisper to=Bo Welcome back\r")
        gm.wait_for("Welcome back")
        bo = hosted.connect("Bo", size=SIZE)
        bo.wait_until(
            lambda text: all(each in text for each in ("Your turn: Jiro", "Welcome back", "The duke has fled."))
        )

        exit_code, output = hosted.run_client(hosted.build_argv("export", key="Bo"))
        assert (exit_code, tomllib.loads(output)["name"], tomllib.loads(output)["belongings"]["money"]) == (
            0,
            "Jiro",
            40,
        )
        assert "<html" in hosted.run_client(hosted.build_argv("export", "jiro.html", key="Bo"))[1]
        for argv, expected_message in (
            (hosted.build_argv("export", "Kaede", key="Bo"), "No character of yours"),
            (hosted.build_argv("export"), "needs the SSH key"),
        ):
            exit_code, output = hosted.run_client(argv)
            assert (exit_code, expected_message in output) == (1, True)

        gm.send("q2")
        assert [client.wait_for_exit() for client in (gm, ana, bo, cy)] == [0, 1, 1, 1]
        assert b"closed the table" in bo.raw
        assert not re.search(rb"Flank|duke", cy.raw)
        wait_until(lambda: not find_processes(str(hosted.path)))
        driver.session.poll_changes()
        assert driver.view.map.tokens[driver.get_character("Kaede").id].tile == (5, 1)
        assert "Traceback" not in (tmp_path / "home/hosting.log").read_text()
