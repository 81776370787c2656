"""The protocol's own rules: the order of messages, and editors that understand little."""

import pytest

from tests.lsp.editor import Editor, Refusal

ANYWHERE = {"textDocument": {"uri": "file:///a.world"}, "position": {"line": 0, "character": 0}}


def test_requests_out_of_turn_are_refused(tmp_path):
    editor = Editor(starts=False)
    editor.open(tmp_path / "early.world", "rooms")
    with pytest.raises(Refusal, match="-32002"):
        editor.request("textDocument/hover", **ANYWHERE)
    editor.initialize()
    with pytest.raises(Refusal, match="-32600"):
        editor.initialize()
    editor.request("shutdown")
    with pytest.raises(Refusal, match="-32600"):
        editor.request("textDocument/hover", **ANYWHERE)
    assert editor.exit() == 0
    assert not [message for message in editor.received if "early.world" in str(message)]


@pytest.mark.parametrize("starts", [False, True])
def test_an_exit_without_a_shutdown_is_a_failure(starts):
    assert Editor(starts=starts).exit() == 1


def test_a_plain_editor_gets_only_what_it_understands(tmp_path):
    editor = Editor(starts=False)
    editor.initialize(workspace={"applyEdit": True})
    buffer = editor.open(tmp_path / "a.world", "param n = 2\nvar lamp = off, on\nrooms hall\n‸goal hal\n")
    hover = buffer.at_cursor("hover")["contents"]
    assert hover["kind"] == "plaintext" and hover["value"].startswith("goal: ") and "```" not in hover["value"]
    outline = buffer.ask("documentSymbol")
    assert all("location" in each and each["kind"] <= 18 for each in outline)
    assert {each["name"]: each.get("containerName") for each in outline}["off"] == "lamp"
    [error] = buffer.diagnostics()
    [fix] = buffer.ask("codeAction", range=error["range"], context={"diagnostics": []})
    editor.request("workspace/executeCommand", command=fix["command"], arguments=fix["arguments"])
    edit = editor.take(lambda message: message.get("method") == "workspace/applyEdit")["params"]["edit"]
    assert buffer.after(edit["changes"][buffer.uri]).endswith("goal hall\n")
    for text in ("param n = 2\ndiscount ‸", "‸"):
        buffer.type(text)
        items = buffer.at_cursor("completion")
        assert items and all(each["kind"] <= 18 and isinstance(each.get("documentation", ""), str) for each in items)
    assert editor.quit() == 0
