"""Small base models travel to workers, so that one in a run's folder needs no shared disk."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

MOST_BYTES = 64 * 2**20


@dataclass(frozen=True, repr=False)
class BaseFiles:
    name: str
    files: dict[str, bytes]

    @classmethod
    def of(cls, model: str) -> "BaseFiles":
        """A model on the Hub, or a large one, goes by its name alone."""
        paths = [path for path in Path(model).glob("*") if path.is_file()]
        small = sum(path.stat().st_size for path in paths) <= MOST_BYTES
        return cls(model, {path.name: path.read_bytes() for path in paths if small})

    def unpacked(self) -> AbstractContextManager[str]:
        """Gives what to load."""
        return temporary_folder(self.files) if self.files else nullcontext(self.name)


@contextmanager
def temporary_folder(files: dict[str, bytes]) -> Iterator[str]:
    with TemporaryDirectory(prefix="rt-model") as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        yield folder
