"""What a job takes to the cluster: the config, the files that it names, and code that the cluster may lack."""

import json
import site
from collections.abc import Iterator
from importlib.metadata import Distribution, entry_points
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import tomli_w

from rt_core import InputError, plugins
from rt_core.players.registry import GAMES, PLAYERS
from rt_league import Config, Run
from rt_league.config.run_kind import Kind
from rt_league.runs.atomic_io import files_in
from rt_league.runs.sources import is_run, open_source
from rt_league.runs.versions import PACKAGE, installed

CONFIG = "config.toml"
MAX_BYTES = 100 * 2**20
"""What Ray's dashboard takes in one upload."""
OWN_PACKAGES = ("rt_app", "rt_core", "rt_league", "rt_llm")

Contents = dict[str, Path | bytes]


def pack(archive: Path, contents: Contents) -> None:
    sizes = {name: len(each) if isinstance(each, bytes) else each.stat().st_size for name, each in contents.items()}
    if (total := sum(sizes.values())) > MAX_BYTES:
        largest = max(sizes, key=sizes.__getitem__)
        raise InputError(
            f"the job's files come to {total / 2**20:.0f} MiB, and Ray takes {MAX_BYTES // 2**20}; the largest is "
            f"{largest}. Put such files on the cluster, and name them by their paths there"
        )
    with ZipFile(archive, "w", ZIP_DEFLATED) as zipped:
        for name, each in contents.items():
            zipped.writestr(name, each if isinstance(each, bytes) else each.read_bytes())


def config_and_files(config: Config, kind: Kind) -> Contents:
    """A path that does not exist here is left as it is, for the cluster. So is a base model's."""
    contents: Contents = {}
    numbers: dict[Path, int] = {}

    def include(path: Path) -> str:
        run, member = open_source(str(path)) if is_run(str(path)) else (None, None)
        origin = run.folder if run else path
        if not origin.exists() or str(path) == config.llm.model:
            return str(path)
        place = Path("files", str(numbers.setdefault(origin, len(numbers))), origin.name)
        files = _files_of(run) if run else files_in(origin) if origin.is_dir() else [origin]
        contents.update({str(place / file.relative_to(origin)): file for file in files})
        if run:
            contents[str(place / CONFIG)] = run.public().config_file()
        return str(place) + (f":{member}" if member else f"@{run.round}" if run and run.round else "")

    tree = Config(**config.tree(kind.keys)).with_paths(include).tree(kind.keys)
    return contents | {CONFIG: tomli_w.dumps(tree).encode()}


def code() -> Contents:
    """Each package that adds a game or a kind of player, with its entry points. Ours goes only from a checkout."""
    contents: Contents = {}
    points = [point for group in (GAMES, PLAYERS) for point in entry_points(group=group)]
    for name, dist in {point.dist.name: point.dist for point in points if point.dist}.items():
        modules = {point.module.partition(".")[0] for point in points if point.dist and point.dist.name == name}
        if modules & set(OWN_PACKAGES):
            if not _is_checkout(dist):
                continue
            modules = set(OWN_PACKAGES)
        contents |= {place: file for module in sorted(modules) for place, file in _module(module)}
        info = f"{name.replace('-', '_')}-{dist.version}.dist-info"
        contents[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: {name}\nVersion: {dist.version}\n".encode()
        if name == PACKAGE:  # as pip would record it, so that the run can
            contents[f"{info}/direct_url.json"] = json.dumps({"vcs_info": {"commit_id": installed().commit}}).encode()
        contents[f"{info}/entry_points.txt"] = (dist.read_text("entry_points.txt") or "").encode()
    return contents


def trusted_code() -> tuple[Contents, list[str]]:
    """The files and modules that the user has trusted, but for installed libraries, and what the job is to trust."""
    contents: Contents = {}
    sources = []
    libraries = [*site.getsitepackages(), site.getusersitepackages()]
    for source in plugins.trusted():
        if file := plugins.file_of(f"{source}:"):
            sources.append(f"code/{file[0].name}")
            contents[sources[-1]] = file[1]
            continue
        sources.append(source)
        if (package := source.partition(".")[0]) not in OWN_PACKAGES and plugins.find_module(package):
            contents |= {
                place: path for place, path in _module(package) if not any(map(path.is_relative_to, libraries))
            }
    return contents, sources


def _files_of(run: Run) -> list[Path]:
    """Enough to play its members."""
    sums, standings, _ = run.checkpoints.files(run.checkpoints.standings().round)
    kept = [path for path in run.lasting_files() if path.parent.name != "rounds" or int(path.stem) == run.round]
    return [*kept, sums, standings]


def _is_checkout(dist: Distribution) -> bool:
    return bool(json.loads(dist.read_text("direct_url.json") or "{}").get("dir_info", {}).get("editable"))


def _module(name: str) -> Iterator[tuple[str, Path]]:
    """Compiled kernels go too, and spare a node with the same processor half a minute."""
    spec = find_spec(name)
    assert spec, "it is installed, or has been found"
    for root in map(Path, spec.submodule_search_locations or [spec.origin or ""]):
        for file in files_in(root) if root.is_dir() else [root]:
            if file.suffix != ".pyc":
                yield str(file.relative_to(root.parent)), file
