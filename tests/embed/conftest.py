import pytest


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty current folder, which has a parent of its own."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder
