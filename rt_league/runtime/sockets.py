"""Where the sockets of the processes that we start may lie."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

INTERFACE = "lo0" if sys.platform == "darwin" else "lo"
LOOPBACK_COLLECTIVES = {"GLOO_SOCKET_IFNAME": INTERFACE, "NCCL_SOCKET_IFNAME": INTERFACE}
"""Without these, a torch process group listens on the address of the host's name, and asks for no password."""
LONGEST_PATH = 103
"""Of a Unix socket, in bytes, on macOS. Linux allows 107."""
FOLDER_NAME = len("/rt12345678")


def socket_folder(room: int, parent: str | None = None) -> "TemporaryDirectory[str]":
    """A private folder whose path leaves `room` bytes for a socket's: in `parent` or TMPDIR if it can, else in /tmp."""
    wanted = Path(parent or gettempdir()).absolute()
    folder = wanted if len(bytes(wanted)) + FOLDER_NAME + room <= LONGEST_PATH else Path("/tmp")
    folder.mkdir(parents=True, exist_ok=True)
    return TemporaryDirectory(prefix="rt", dir=folder, ignore_cleanup_errors=True)
