"""Measures subcommands on a large campaign: `python tests/benchmarks/files.py [ENTRY_COUNT...]`.

Prints each process's processor time and peak memory, and their ratios to the same subcommand on the demo.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.measurement import measure_process
from support.terminal import TABLESIDE

GAME = "randomanime"
CREATE_SCRIPT = """
import sys
from support.large import build_large_campaign
from tableside.saves.session.campaign_session import Session
game, entry_count = sys.argv[1], int(sys.argv[2])
session = build_large_campaign(game, entry_count) if entry_count else Session.create_in_memory(game, "", demo=True)
session.file.save_as("c.tableside")
"""
BACKUP_SCRIPT = "from tableside.saves.storage.backups import back_up_campaign; back_up_campaign('c.tableside')"
COMMANDS = {
    "open and show": [TABLESIDE, "show", "c.tableside"],
    # Must precede `do`, which would otherwise make its periodic backup.
    "backup": [sys.executable, "-c", BACKUP_SCRIPT],
    "damage and undo": [TABLESIDE, "do", "c.tableside", "damage Captain 1", "undo"],
    "export JSON": [TABLESIDE, "export", "c.tableside", "-o", "c.json"],
    "import JSON": [TABLESIDE, "import", "d.tableside", "c.json"],
    "export CSV": [TABLESIDE, "export", "c.tableside", "-o", "c.csv"],
    "export recap": [TABLESIDE, "export", "c.tableside", "-o", "c.md"],
}


def measure_commands(entry_count):
    """An `entry_count` of 0 selects the demo."""
    with tempfile.TemporaryDirectory() as directory:
        options = {"cwd": directory, "env": os.environ | {"TABLESIDE_HOME": directory, "PYTHONPATH": sys.path[0]}}
        subprocess.run([sys.executable, "-c", CREATE_SCRIPT, GAME, str(entry_count)], check=True, **options)
        return {name: measure_process(argv, **options) for name, argv in COMMANDS.items()}


if __name__ == "__main__":
    demo = measure_commands(0)
    for entry_count in map(int, sys.argv[1:] or ["100000", "1000000"]):
        print(f"{entry_count:,} entries")
        for name, (seconds, megabytes) in measure_commands(entry_count).items():
            time_ratio, memory_ratio = seconds / demo[name].seconds, megabytes / demo[name].megabytes
            print(
                f"  {name:16}{seconds:7.2f} s {time_ratio:6.1f}× {megabytes:5.0f} MB {memory_ratio:4.1f}×", flush=True
            )
