"""Ray's Jobs API, with time-outs and with errors of one line."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import aiohttp
import requests
from ray.exceptions import AuthenticationError
from ray.job_submission import JobSubmissionClient

from rt_core import InputError
from rt_league.config.llm import require_plain_url
from rt_league.runtime.ray_session import TIMEOUT, TOKEN_HINT, environment

REPLY_TIMEOUT = 120
"""Seconds. A head node starts a job before it answers."""
DOWNLOAD_TIMEOUT = 6 * 3600
"""Seconds. By default the dashboard breaks off a file after 30."""

for _module in ("job.sdk", "dashboard_sdk"):  # each sets its own level as it is imported
    logging.getLogger(f"ray.dashboard.modules.{_module}").setLevel(logging.WARNING)


class JobClient(JobSubmissionClient):
    def __init__(self, address: str) -> None:
        self.url = (address if "://" in address else f"http://{address}").rstrip("/")
        try:
            require_plain_url(self.url)
        except InputError:
            raise InputError("--address takes the URL of a Ray dashboard, as in http://127.0.0.1:8265") from None
        self._reply_timeout = TIMEOUT
        try:
            with environment({"RAY_ADDRESS": "", "RAY_API_SERVER_ADDRESS": ""}):  # Ray would put these first
                super().__init__(self.url)
        except AuthenticationError:
            raise InputError(f"there is no token for the cluster at {self.url}; {TOKEN_HINT}") from None
        except (RuntimeError, KeyError, requests.RequestException):
            raise InputError(f"{self.url} answers, but not as a Ray dashboard, whose port is usually 8265") from None
        self._reply_timeout = REPLY_TIMEOUT

    def find(self, job: str) -> Any:
        if self._do_request("GET", f"/api/jobs/{quote(job, safe='')}").status_code != 200 or "/" in job:
            raise InputError(f"the cluster at {self.url} has no job {job!r}")
        return self.get_job_info(job)

    def follow(self, job: str, show: Callable[[str], None]) -> None:
        """Pass on the log, from its start to the job's end."""

        async def tail() -> None:
            async for text in self.tail_job_logs(job):
                show(text)

        try:
            asyncio.run(tail())
        except (RuntimeError, aiohttp.ClientError):
            raise ConnectionError(f"the connection to {self.url} broke") from None

    def download_log(self, node: str, name: str, target: Path) -> None:
        """Copy a file from a node's folder of logs, byte for byte."""
        query = {"node_id": node, "filename": name, "lines": -1, "timeout": DOWNLOAD_TIMEOUT}
        with self._do_request("GET", "/api/v0/logs/file", params=query, stream=True) as answer:
            if answer.status_code != 200:
                self._raise_error(answer)
            try:
                with target.open("wb") as file:
                    file.writelines(answer.iter_content(2**20))
            except requests.RequestException:
                raise ConnectionError(f"the connection to {self.url} broke") from None

    def _do_request(self, method: str, endpoint: str, **options: Any) -> Any:
        try:
            return super()._do_request(method, endpoint, timeout=(TIMEOUT, self._reply_timeout), **options)
        except AuthenticationError:
            raise InputError(f"the cluster at {self.url} refused the token; {TOKEN_HINT}") from None
        except (requests.ConnectionError, requests.Timeout):
            raise ConnectionError(f"no Ray dashboard answers at {self.url}") from None

    def _raise_error(self, r: Any) -> None:
        raise ConnectionError(f"{self.url} answered {r.status_code}: {(r.text.strip().splitlines() or [''])[-1]}")
