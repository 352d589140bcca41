"""What a client is told when a request fails. Any other error could hold a secret, so it goes to the log alone."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rt_core import InputError

LONGEST = 500


class RefusalError(InputError):
    """Its message was written for the client, from what the client may know."""

    def __init__(self, cause: object) -> None:
        super().__init__(str(cause)[:LONGEST])


@contextmanager
def hiding_errors() -> Iterator[None]:
    try:
        yield
    except RefusalError:
        raise
    except Exception:
        logging.getLogger(__name__).exception("An episode failed")
        raise RefusalError("the server failed, and its log says why; begin a new episode") from None


def error_message(message: str, code: str) -> dict[str, Any]:
    """In OpenEnv's form."""
    return {"type": "error", "data": {"message": message, "code": code}}
