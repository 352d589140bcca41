"""A LoRA adapter as a value: the two files that PEFT and vLLM read."""

import hashlib
import json
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import SafetensorError, deserialize

from rt_core import InputError
from rt_llm.model.base_files import temporary_folder

if TYPE_CHECKING:
    from peft import PeftModel

CONFIG, WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
VARIANTS = (
    *("use_dora", "modules_to_save", "lora_bias", "trainable_token_indices", "layer_replication"),
    *("alora_invocation_tokens", "use_qalora", "use_bdlora", "arrow_config", "kasa_config"),
)
"""Keys of PEFT's config that make an adapter more than a low-rank term beside the base's own weights."""
ALTERING_INITS = ("pissa", "olora", "corda", "loftq", "lora_ga", "astra")
"""With these, PEFT changes the base's weights as it attaches the adapter."""
HALVES = ("lora_A.weight", "lora_B.weight", "lora_embedding_A", "lora_embedding_B")


@dataclass(frozen=True, repr=False, eq=False)
class Adapter:
    config: dict[str, Any]
    weights: bytes

    @classmethod
    def read(cls, folder: Path) -> "Adapter":
        try:
            config, weights = json.loads((folder / CONFIG).read_bytes()), (folder / WEIGHTS).read_bytes()
            tensors = deserialize(weights)
        except (OSError, ValueError, SafetensorError) as error:
            raise InputError(f"{folder} holds no whole adapter: {error}") from None
        if not isinstance(config, dict) or config.get("peft_type") != "LORA":
            raise InputError(f"{folder} holds no LoRA adapter")
        if ruined := next((name for name, tensor in tensors if not _is_finite(tensor)), None):
            raise InputError(f"{folder} is damaged: {ruined} is not finite")
        return cls(config, weights)

    @classmethod
    def of(cls, model: "PeftModel") -> "Adapter":
        from peft import get_peft_model_state_dict
        from safetensors.torch import save

        weights = get_peft_model_state_dict(model, save_embedding_layers=False)
        config = model.peft_config["default"].to_dict() | {"inference_mode": True}
        return cls(
            json.loads(json.dumps(config, default=sorted)), save({k: v.float().cpu() for k, v in weights.items()})
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Adapter) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    @cached_property
    def name(self) -> str:
        """Other weights get another name, or vLLM would serve them from a stale prefix cache."""
        return "rt-" + hashlib.sha256(self.weights + repr(self.config).encode()).hexdigest()[:16]

    @property
    def base(self) -> str:
        return self.config.get("base_model_name_or_path") or ""

    @property
    def rank(self) -> int:
        return int(max([self.config["r"], *(self.config.get("rank_pattern") or {}).values()]))

    @property
    def variant(self) -> str | None:
        """What makes it more than plain LoRA, if anything does."""
        if key := next((key for key in VARIANTS if self.config.get(key)), None):
            return key
        if str(init := self.config.get("init_lora_weights")).lower().startswith(ALTERING_INITS):
            return f"init_lora_weights = {init!r}"
        return next((name for name in sorted(self.shapes()) if not name.endswith(HALVES)), None)

    def require_plain(self, source: str = "the adapter") -> None:
        if variant := self.variant:
            raise InputError(f"vLLM serves only plain LoRA, and {source} has {variant}; set llm.engine=transformers")

    def shapes(self) -> dict[str, list[int]]:
        return {name: tensor["shape"] for name, tensor in deserialize(self.weights)}

    def on_base(self, base: str) -> "Adapter":
        return Adapter(self.config | {"base_model_name_or_path": base}, self.weights)

    def files(self, prefix: str = "") -> dict[str, bytes]:
        return {prefix + CONFIG: json.dumps(self.config, indent=2).encode(), prefix + WEIGHTS: self.weights}

    def on_disk(self) -> AbstractContextManager[str]:
        return temporary_folder(self.files())


class AdapterStore:
    """Adapters on disk, for as long as a server may read them."""

    def __init__(self) -> None:
        self._kept: dict[str, ExitStack] = {}

    def put(self, name: str, adapter: Adapter) -> str:
        return self._kept.setdefault(name, ExitStack()).enter_context(adapter.on_disk())

    def drop(self, name: str) -> None:
        self._kept.pop(name, ExitStack()).close()

    def close(self) -> None:
        for name in list(self._kept):
            self.drop(name)


def _is_finite(tensor: dict[str, Any]) -> bool:
    if tensor["dtype"] == "BF16":  # numpy lacks it, but it is the upper half of a float32
        return bool(np.isfinite((np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4")).all())
    kind = {"F16": "<f2", "F32": "<f4", "F64": "<f8"}.get(tensor["dtype"], "u1")
    return bool(np.isfinite(np.frombuffer(tensor["data"], kind)).all())
