"""`include`: what it brings in, what the includer replaces, and where it may read."""

from pathlib import Path

import pytest

import qldsl
from qldsl.api.loading import load_file
from qldsl.compiler.compile import Overrides
from qldsl.source.files import Files
from qldsl.support import limits
from tests.embed.documents import fence, outcome

LINE = "rooms a, b, c; door a <-> b <-> c; start a; goal c"
GRID = "grid 3 x 1; start (0, 0); goal (2, 0)"


@pytest.fixture
def write(tmp_path):
    def write(**files):
        """Each name's `__` is a folder's end. Returns the first file's path."""
        paths = [tmp_path / f"{name.replace('__', '/')}.world" for name in files]
        for path, lines in zip(paths, files.values()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(lines.replace("; ", "\n"), encoding="utf-8")
        return paths[0]

    return write


def errors(path):
    with pytest.raises(qldsl.WorldError) as caught:
        qldsl.load(path)
    return caught.value.diagnostics


@pytest.mark.parametrize(
    ("base", "own", "value"),
    [
        (f"{LINE}; discount 0.9", "discount 0.5", -1.5),
        (f"{LINE}; reward -2 per step", "reward -3 per step", -6),
        (f"{LINE}; horizon 2", "horizon 3; reward -1 leaving a; reward -4 leaving b", -5),
        (LINE, "start b", -1),
        (LINE, "goal b", -1),
        (f"{LINE}; param cost = 1; reward -cost per step", "param cost = 4", -8),
        (f"{LINE}; param cost = 1; param twice = 2 * cost; reward -twice per step", "param cost = 4", -16),
        (f"{LINE}; var n = 1..3; start n = 2; reward -n per step", "start n = 3", -6),
        (f"{LINE}; reward -5 entering b", "reward -2 entering b", -8),
        (f"{GRID}; slip 0.5 stuck", "slip 0.75 stuck", -8),
        (f"{GRID}; slip 0.5 stuck in (0, 0)", "slip 0.75 stuck", -6),
        (f"{GRID}; moves left; bump stay", "moves right; bump forbid", -2),
        ("map {; S.G; }", "goal (1, 0)", -1),
        ("map {; A.B.C; }; start A; goal C; floor B", "start B", -2),
    ],
)
@pytest.mark.parametrize("order", ['include "base.world"; {}', '{}; include "base.world"'])
def test_the_includer_replaces_only_what_a_world_has_one_of(write, base, own, value, order):
    world = qldsl.load(write(main=order.format(own), base=base))
    assert [world.solve().value(start) for start in world.starts] == [pytest.approx(value)]


def test_its_statements_stand_in_the_lines_place(write):
    path = write(
        main='rooms a; action go at a -> b; include "base.world"; rooms c', base="rooms b; action go at a -> c"
    )
    world = qldsl.load(path)
    assert world.states == ["a", "b", "c"]
    assert list(world.to_networkx()["a"]) == ["c"]


def test_its_title_counts_but_not_its_learners_or_claims(write):
    base = f'world "Base"; {LINE}; learn sarsa; expect value at a = 99'
    world = qldsl.load(write(main='include "base.world"', base=base))
    assert (world.title, world.learners, world.check()) == ("Base", [], [])
    assert qldsl.load(write(main='include "base.world"; world "Own"')).title == "Own"


def test_paths_are_relative_to_the_file_that_names_them(write, tmp_path):
    path = write(main='include "sub/one.world"', sub__one='include "two.world"', sub__two='map "floor.txt"')
    (tmp_path / "sub" / "floor.txt").write_text("S..G\n", encoding="utf-8")
    assert qldsl.load(path).solve().value((0, 0)) == -3


def test_a_file_counts_once_however_it_is_reached(write):
    path = write(
        main='include "left.world"; include "sub/right.world"',
        left='include "base.world"',
        sub__right='include "../base.world"',
        base=f"{LINE}; reward -5 entering b",
    )
    assert qldsl.load(path).solve().value("a") == -6


def test_an_override_reaches_an_included_parameter(write):
    path = write(main='include "base.world"', base=f"{LINE}; param cost = 1; reward -cost per step")
    assert qldsl.load(path, {"cost": 3}).solve().value("a") == -6


def test_a_circle_is_named(write):
    [error] = errors(write(main=f'{LINE}; include "one.world"', one='include "two.world"', two='include "one.world"'))
    assert "one.world → two.world → one.world" in error.message
    assert (Path(error.file).name, error.line) == ("two.world", 1)


@pytest.mark.parametrize("mistake", ["door a -> z", "door a => b", "var n = 0..1; each step sets n = n + 1"])
def test_an_error_shows_its_own_line_and_who_included_it(write, mistake):
    [error] = errors(write(main='# top; include "one.world"', one='include "two.world"', two=f"{LINE}; {mistake}"))
    assert (Path(error.file).name, error.line) == ("two.world", 5 + mistake.count(";"))
    assert "one.world:1" in str(error)
    assert "main.world:2" in str(error)


@pytest.mark.parametrize("name", ["absent.world", "notes.txt", "", "folder.world", "nul\0.world"])
def test_a_file_that_cannot_be_read_is_the_only_error(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.world").mkdir()
    with pytest.raises(qldsl.WorldError) as caught:
        qldsl.loads(f'include "{name}"\nblock lobby at stairs\ngoal lab needs key\neach step sets n = n\n')
    [error] = caught.value.diagnostics
    assert (error.line, error.message[:14]) == (1, "cannot include")


def test_a_long_chain_is_refused(write):
    chain = {f"f{n}": f'include "f{n + 1}.world"' for n in range(limits.INCLUDES + 5)}
    [error] = errors(write(**chain))
    assert f"past the limit of {limits.INCLUDES}" in error.message


def test_files_that_each_include_the_next_twice_are_read_once_each(write):
    chain = {f"f{n}": f'include "f{n + 1}.world"; include "f{n + 1}.world"' for n in range(30)}
    assert qldsl.load(write(**chain, f30=LINE)).states == ["a", "b", "c"]


@pytest.mark.parametrize("way", ["../secret.world", "{}/secret.world", "link.world", "inner.world"])
def test_includes_stay_inside_the_roots(write, tmp_path, way):
    path = write(
        site__main=f'include "{way.format(tmp_path.as_posix())}"',
        site__inner='include "../secret.world"',
        secret="rooms hidden",
    )
    (tmp_path / "site" / "link.world").symlink_to(tmp_path / "secret.world")
    assert qldsl.load(path).states == ["hidden"]
    with pytest.raises(qldsl.WorldError, match="outside the folder") as caught:
        load_file(path, Overrides(), Files([tmp_path / "site"]))
    assert "hidden" not in str(caught.value)


def test_a_fence_pays_for_what_it_includes_and_stays_inside_its_roots(write, tmp_path, monkeypatch):
    write(site__small=LINE, site__long=LINE + "; door a -> b" * 100_000, secret=LINE)
    monkeypatch.chdir(site := tmp_path / "site")
    assert outcome(fence('include "small.world"\n'), site).ready
    for name, why in (("long", "budget"), ("../secret", "outside the folder")):
        [error] = outcome(fence(f'include "{name}.world"\n'), site).diagnostics
        assert why in error.message
