"""The files in `cluster/` are valid, and their commands are ours."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
import ray
import yaml

from rt_league import load_config
from tests.acceptance.manual import parse

ROOT = Path(__file__).parents[2]
CLUSTER = ROOT / "cluster"


def closed(schema):
    """With unknown keys forbidden. A mapping of free keys, such as labels, says so itself."""
    if not isinstance(schema, dict):
        return schema
    made = schema | {key: closed(schema[key]) for key in ("items", "additionalProperties") if key in schema}
    if "properties" in schema:
        made = {"additionalProperties": False} | made
        made["properties"] = {name: closed(each) for name, each in schema["properties"].items()}
    return made


@pytest.mark.parametrize("name", ["raycluster-cpu", "raycluster-gpu", "rayjob-cpu", "rayjob-gpu"])
def test_a_manifest_fits_kuberays_schema_and_a_misspelt_key_does_not(shared, name):
    text = (CLUSTER / "kuberay" / f"{name}.yaml").read_text()
    schema = closed(json.loads((shared / "data" / "kuberay" / f"{name.partition('-')[0]}.schema.json").read_text()))
    (validator := jsonschema.Draft4Validator(schema)).validate(manifest := yaml.safe_load(text))
    with pytest.raises(jsonschema.ValidationError, match="mountPat"):
        validator.validate(yaml.safe_load(text.replace("mountPath: /data", "mountPath: /data, mountPat: x")))

    spec = manifest["spec"].get("rayClusterSpec", manifest["spec"])
    assert spec["rayVersion"] == ray.__version__
    assert spec["authOptions"]["mode"] == "token"
    assert spec.get("enableInTreeAutoscaling", False) == ("workerGroupSpecs" in spec)
    stored = {each["metadata"]["name"] for each in yaml.safe_load_all((CLUSTER / "kuberay/storage.yaml").read_text())}
    assert set(re.findall(r"(?:claimName: |http://)([\w-]+)", text)) == stored


def test_the_gpu_job_has_room_for_its_presets_server_and_actors():
    job = yaml.safe_load((CLUSTER / "kuberay/rayjob-gpu.yaml").read_text())["spec"]
    settings = load_config(re.search(r"rt llm grpo (\S+)", job["entrypoint"])[1]).llm
    assert int(job["rayClusterSpec"]["headGroupSpec"]["rayStartParams"]["num-cpus"]) >= 1 + settings.actors


def test_each_command_in_the_files_parses():
    texts = [path.read_text() for path in (*CLUSTER.rglob("*.yaml"), CLUSTER / "slurm.sh")]
    lines = re.findall(r"(?:entrypoint: rt|slurm\.sh|-- rt|'rt|&& rt) ([a-z][^'\n]*)", "\n".join(texts), re.MULTILINE)
    assert len(lines) > 3
    for line in lines:
        parse(shlex.split(line, comments=True))


def test_the_launcher_file_fits_rays_schema():
    schema = json.loads((Path(ray.__file__).parent / "autoscaler" / "ray-schema.json").read_text())
    jsonschema.validate(launcher := yaml.safe_load((CLUSTER / "launcher.yaml").read_text()), schema)
    assert launcher["head_node_type"] in launcher["available_node_types"]
    assert all("ImageId" in node["node_config"] for node in launcher["available_node_types"].values())
    assert "--env NVIDIA_VISIBLE_DEVICES=all" in launcher["docker"]["run_options"]


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="there is no shellcheck on the path")
def test_the_scripts_pass_shellcheck():
    ended = subprocess.run(["shellcheck", CLUSTER / "slurm.sh", ROOT / ".ci/run"], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (0, "")
