"""The game and the plug-ins of the docs, as the files that a reader would save."""

from tests.acceptance.manual import blocks

SMUGGLER, METHODS = "smuggler.py:Smuggler", "mine.py"


def save_smuggler(folder):
    (path := folder / "smuggler.py").write_text(blocks("first-game", "python")[0])
    return path


def save_methods(folder):
    parts = [block for block in blocks("methods", "python") if block.startswith(f"# {METHODS}")]
    (path := folder / METHODS).write_text("\n\n".join(parts))
    return path
