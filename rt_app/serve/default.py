"""The application that `openenv.yaml` names, for tools that start a server themselves: `rt serve --no-seeds`."""

from rt_app.serve.catalogue import Catalogue
from rt_app.serve.command import application
from rt_app.serve.guard import Limits
from rt_app.serve_defaults import CLIENTS, IDLE_SECONDS
from rt_app.setting import choose

app = application(Catalogue(choose([]), [], "random", allows_seeds=False), Limits(CLIENTS, IDLE_SECONDS))
