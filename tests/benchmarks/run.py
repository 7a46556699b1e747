"""Runs every benchmark in sequence: `python tests/benchmarks/run.py`.

Arguments are passed to app.py, the slowest: `--rounds 3` shortens it most.
"""

import subprocess
import sys
from pathlib import Path

from tableside.rules.games import GAME_TITLES

COMMANDS = [
    ["app.py", *sys.argv[1:]],
    ["powers.py"],
    ["battle_map.py"],
    *(["ssh.py", game, "--seats", seat_count] for game in GAME_TITLES for seat_count in ("6", "12")),
    ["notation.py"],
    ["checks.py"],
    ["exalted_attack.py"],
    ["late_legends_attack.py"],
    ["forecast.py"],
    ["files.py"],
    ["imports.py"],
]

failed_commands = []
for script, *arguments in COMMANDS:
    print(f"\n## {' '.join([script, *arguments])}\n", flush=True)
    if subprocess.run([sys.executable, Path(__file__).with_name(script), *arguments]).returncode:
        failed_commands.append(" ".join([script, *arguments]))
sys.exit(f"A target was missed in: {', '.join(failed_commands)}" if failed_commands else 0)
