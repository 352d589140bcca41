import subprocess
import sys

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
