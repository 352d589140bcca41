"""The limits of `rt serve`, and of the application that `openenv.yaml` names.

They stand outside `rt_app.serve`, which `rt --help` must not import.
"""

CLIENTS = 128
IDLE_SECONDS = 900
