"""Checks that the `llm` extra is there, and keeps its libraries from calling out unasked."""

import logging
import os
import sys
from importlib import import_module
from importlib.util import find_spec

from rt_core.errors import MissingExtraError

NEEDED = ("transformers", "peft", "trl", "bitsandbytes", "openai", "llguidance")


def prepare_libraries() -> None:
    for module in NEEDED:
        if find_spec(module) is None:
            raise MissingExtraError(module, "llm")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # On a GPU, transformers would swap a model's layers for code that it fetches from the Hub.
    os.environ.setdefault("USE_HUB_KERNELS", "NO")

    # PEFT imports bitsandbytes, which on some CPUs asks the Hub for native code unless it finds no `kernels`.
    logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
    if "kernels" not in sys.modules:
        sys.modules["kernels"] = None  # type: ignore[assignment]
        try:
            import_module("bitsandbytes")
        finally:
            del sys.modules["kernels"]
