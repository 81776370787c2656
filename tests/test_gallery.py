import pytest

from tests.support import GALLERY, cli

each_world = pytest.mark.parametrize("path", GALLERY, ids=lambda path: path.stem)


@each_world
def test_says_what_it_teaches_and_its_claims_hold(path):
    text = path.read_text(encoding="utf-8")
    assert text.startswith("# ")
    assert "\nexpect " in text
    result = cli("check", path)
    assert result.stdout.endswith(": ok\n")
    assert not result.stderr
