"""TRL would not complain of a private name that we set and it no longer reads."""

import inspect

from trl.trainer import utils
from trl.trainer.sft_config import SFTConfig


def test_trl_still_reads_the_private_names_that_are_set(tmp_path):
    assert inspect.getsource(utils).count("_CHUNKED_LOGPROB_CHUNK_SIZE") > 1
    arguments = SFTConfig(tmp_path, use_cpu=True, bf16=False)
    arguments._n_gpu = 7
    assert arguments.n_gpu == 7
