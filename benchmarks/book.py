"""Times each figure of docs/book.md as a whole process, after a run that warms the caches. It redraws them too.

python -m benchmarks.book
"""

import os
import subprocess
from functools import partial

from benchmarks import tasks
from tests.book import COMMANDS, IMAGES
from tests.support import WORLDS, command_line


def main() -> None:
    print("| figure | seconds | CPU seconds |\n|---|--:|--:|")
    for name, arguments in COMMANDS.items():
        command = command_line(*arguments, "-o", IMAGES / f"{name}.svg")
        draw = partial(subprocess.run, command, cwd=WORLDS, check=True, capture_output=True)
        draw()
        before = os.times()
        seconds, after = tasks.timed(draw)[0], os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        print(f"| {name.replace('-', ' ', 1).replace('-', '.')} | {seconds:.1f} | {cpu:.1f} |", flush=True)


if __name__ == "__main__":
    main()
