"""Language models as players: engines, episodes, demonstrations, SFT, GRPO and self-play.

The public names stand in `__init__.pyi`. Each is imported when first used, since transformers takes seconds.
"""

import lazy_loader

from rt_llm.libraries import prepare_libraries

prepare_libraries()

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
