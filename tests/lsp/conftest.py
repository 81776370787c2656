import pytest

from tests.lsp.editor import Editor


@pytest.fixture(scope="session")
def editor():
    editor = Editor()
    yield editor
    assert editor.quit() == 0


@pytest.fixture
def opened(editor, tmp_path):
    """Opens a file whose text has `;` for each line break."""
    buffers = []

    def open_file(text):
        buffers.append(editor.open(tmp_path / f"{len(buffers)}.world", text.replace("; ", "\n")))
        return buffers[-1]

    yield open_file
    for buffer in buffers:
        buffer.close()
