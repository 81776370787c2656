"""Where the bundled grammar and worlds are, and where this user's cache is."""

from pathlib import Path

from qldsl.support.extras import optional


def bundled(folder: str) -> Path:
    """`grammars` or `worlds`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def cache_file(name: str) -> Path | None:
    """A path in the user's own cache folder, or None if that cannot be made."""
    if not (platformdirs := optional("platformdirs")):
        return None
    try:
        folder = platformdirs.user_cache_path("qldsl")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return folder / name
