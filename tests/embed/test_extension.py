"""The Python-Markdown extension: alone, in Zensical, and in MkDocs without the plug-in."""

import subprocess
import sys

import pytest
from markdown import markdown

import qldsl
from tests.embed.documents import EVERY_FENCE, FALSE, FENCES, GOOD, SECRET, SNIPPETS, fence, write
from tests.support import cli

EXTENSIONS = "admonition, def_list, footnotes, md_in_html, pymdownx.details, pymdownx.snippets, pymdownx.superfences"
TOOLS = ["zensical", "mkdocs"]


def build(tool, folder, files, extension="qldsl"):
    config = f"site_name: Test\nmarkdown_extensions: [{extension}, {EXTENSIONS}, pymdownx.tabbed]\n"
    write(folder, files if (folder / "mkdocs.yml").exists() else {"mkdocs.yml": config, **files})
    done = subprocess.run([sys.executable, "-m", tool, "build"], capture_output=True, encoding="utf-8", timeout=300)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize("tool", TOOLS)
def test_a_build_finds_what_check_finds(tool, here):
    assert build(tool, here, {"docs/index.md": EVERY_FENCE, **SNIPPETS}).returncode == 0
    html = (here / "site" / "index.html").read_text(encoding="utf-8")
    assert html.count('class="qldsl-world"') == FENCES and html.count(".qldsl-title {") == 1 and "```" not in html


@pytest.mark.parametrize("tool", TOOLS)
def test_a_change_to_an_included_file_is_seen_by_the_next_build(tool, here):
    write(here.parent, {"shared/a.world": GOOD})
    page = {"docs/in/page.md": "---\ntitle: T\n---\n\n" + fence("", "file=../../../shared/a.world")}
    assert build(tool, here, page, "{qldsl: {roots: [../shared]}}").returncode == 0
    write(here.parent, {"shared/a.world": FALSE})
    done = build(tool, here, {})
    assert done.returncode == 1 and "docs/in/page.md:5:1: error" in done.stderr and "a.world:4:" in done.stderr


def test_it_needs_no_site_and_no_mkdocs(here):
    converted = f"markdown.markdown({fence(GOOD)!r}, extensions=['qldsl'])"
    code = f"import markdown, sys; print({converted}, 'mkdocs' in sys.modules)"
    printed = subprocess.run([sys.executable, "-Xutf8", "-c", code], capture_output=True, encoding="utf-8").stdout
    assert 'class="qldsl-world"' in printed and printed.endswith(" False\n")
    write(here.parent, {"secret": SECRET})
    with pytest.raises(qldsl.WorldError) as raised:
        markdown(fence(FALSE) + fence("", "file=../secret"), extensions=["qldsl"])
    assert [each.line for each in raised.value.diagnostics] == [5, 7] and "hunter2" not in str(raised.value)


@pytest.mark.parametrize("config", [{"root": []}, {"roots": "/"}, {"budget": 0}, {"budget": "much"}])
def test_a_wrong_setting_is_named(config):
    with pytest.raises(SystemExit, match=f"`{min(config)}`"):
        markdown("", extensions=["qldsl"], extension_configs={"qldsl": config})


def test_lines_are_numbered_and_marked(here):
    html = markdown(fence(GOOD, 'linenums="9" hl_lines="2 4-999999999"'), extensions=["qldsl"])
    assert html.count('<span class="linenos">') == 4 and html.count('<span class="hll">') == 2
    assert '<span class="hll"><span class="linenos">10</span>' in html


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("page.qmd", f'::: {{.callout-note collapse="true"}}\n{fence(FALSE)}:::\n'),
        ("page.mdx", f"<Tabs>\n  <TabItem>\n\n{fence(FALSE, margin='    ')}\n  </TabItem>\n</Tabs>\n"),
        ("page.md", '--8<-- "part.txt"\n'),
    ],
)
def test_check_finds_a_false_claim(name, page, here):
    write(here, {f"docs/{name}": page, "docs/part.txt": fence(FALSE)})
    assert cli("check", "docs", status=1).stdout == "1 world, 1 expectation: 1 error\n"


def test_snippets_stay_in_the_roots_and_within_limits(here):
    write(here.parent, {"secret": SECRET})
    (here / "link").symlink_to(here.parent / "secret")
    doubling = {f"{n}.txt": f'--8<-- "{n + 1}.txt"\n' * 2 for n in range(40)}
    write(here, {"a.md": fence('--8<-- "link"\n'), "b.md": '--8<-- "0.txt"\n', **doubling})
    errors = cli("check", "a.md", "b.md", status=1).stderr
    assert "outside the folder" in errors and "past the limit" in errors and "hunter2" not in errors


def test_without_answers_they_are_still_checked(here):
    def converted(text):
        return markdown(text, extensions=["qldsl"], extension_configs={"qldsl": {"answers": False}})

    claims = 'EXPECT best at "<b>hall" = garden,\n  garden  # the way out\ndiscount 0.5\n'
    html = converted(fence(GOOD + claims, "show=none") + fence(GOOD, "answer") + f"```{{.world .answer}}\n{GOOD}```\n")
    assert html.count('class="qldsl-world"') == 1 and "discount" in html
    assert "expect" not in html.lower() and "way out" not in html
    with pytest.raises(qldsl.WorldError):
        converted(fence(FALSE, "answer"))


def test_a_fence_shows_a_trace_a_comparison_or_a_named_policy(here):
    def shown(head, more=""):
        return markdown(
            fence("rooms a, b, c\ndoor a <-> b <-> c\ngoal c reward 10\n" + more, head), extensions=["qldsl"]
        )

    assert "Q(a, b) ← 0 + 0.9 × 10 = 9" in shown("route=b,c route=a,b")
    assert "rate 0.25" in shown("compare seeds=2 episodes=5 vary=rate=0.25,1 plot=steps")
    assert "Verdict: not optimal" in shown("policy=back", "policy back {\n  a at b\n}\n")
    for head, cause in [
        ("compare trace", "one thing"),
        ("seeds=3", "for a fence with `compare`"),
        ("compare show=q", "would ignore"),
        ("compare seeds=1e6", "budget"),
        ("compare episodes=1 vary=initial=../secret.csv", "outside the folder"),
    ]:
        with pytest.raises(qldsl.WorldError, match=cause):
            shown(head)
