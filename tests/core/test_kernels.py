import ast
import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from rt_core.kernels import SHARED_SOURCES

ROOT = Path(__file__).parents[2]

CALLER = """
from rt_core.kernels import kernel
from callee import constant

@kernel
def outer():
    return constant()

print(outer(), sum(outer.stats.cache_hits.values()))
"""


def test_compiled_code_is_cached_until_a_file_that_it_calls_changes(tmp_path):
    def run(constant):
        callee = f"from rt_core.kernels import inner\n@inner\ndef constant():\n    return {constant}\n"
        (tmp_path / "callee.py").write_text(callee)
        return subprocess.check_output([sys.executable, "caller.py"], cwd=tmp_path, text=True).split()

    (tmp_path / "caller.py").write_text(CALLER)
    assert [run(1), run(1), run(22)] == [["1", "0"], ["1", "1"], ["22", "0"]]


def files_that_kernels_use(source):
    """The project's files from which a source imports a name that its compiled functions use."""
    tree = ast.parse(source.read_text())
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module.startswith("rt_")]
    homes = {name.asname or name.name: node.module for node in imports for name in node.names}
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    compiled = [
        node for node in functions if {"kernel", "inner", "inlined"} & set(map(ast.unparse, node.decorator_list))
    ]
    used = {node.id for function in compiled for node in ast.walk(function) if isinstance(node, ast.Name)}
    return {file_of(homes[name], name) for name in used & set(homes)}


def file_of(module, name):
    file = ROOT / f"{module.replace('.', '/')}.py"
    return file if file.exists() else Path(inspect.getfile(getattr(import_module(module), name)))  # from a package


def test_kernels_use_only_the_files_that_their_cache_watches():
    used = {
        file
        for source in ROOT.glob("rt_*/**/*.py")
        for file in files_that_kernels_use(source)
        if file.parent != source.parent
    }
    shared = {ROOT / "rt_core" / name for name in SHARED_SOURCES}
    assert ROOT / "rt_core/dice.py" in used
    assert used <= shared
