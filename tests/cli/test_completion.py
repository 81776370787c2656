import os

import pytest

from tests.support import GALLERY, process


def completions(line):
    words = {"_QLDSL_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    return [each.partition(",")[2] for each in process(env=os.environ | words).stdout.splitlines()]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("qldsl ex", ["export", "example"]),
        ("qldsl solve --wa", ["--watch"]),
        ("qldsl run --method s", ["sarsa"]),
        ("qldsl example hou", ["house", "house-continuing"]),
        ("qldsl example ", sorted(path.stem for path in GALLERY)),
    ],
)
def test_the_shell_completes(line, expected):
    assert completions(line) == expected


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_gets_its_script(shell):
    assert (
        f"_QLDSL_COMPLETE={shell}_complete" in process(env=os.environ | {"_QLDSL_COMPLETE": f"{shell}_source"}).stdout
    )
