"""Patches for botocore's clients, which read the environment only when they are made."""

import re
import socket
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import pytest

from ._environment import SERVED, endpoints_in_profile, endpoints_in_variables

AWS_HOST = re.compile(r"\.(amazonaws\.(com|com\.cn|eu)|aws|amazonwebservices\.com\.cn)$")
SERVED_NAMES = {"dynamodb", "dynamodbstreams"}


def _host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def _is_named_by_user(host: str) -> bool:
    named = [*endpoints_in_variables().values(), *endpoints_in_profile()]
    return any(f".{host}".endswith(f".{_host_of(url)}") for url in named)


class Redirect:
    """Between `begin` and `end`, leads DynamoDB's clients to Growler, whenever they were made.

    A client whose code names a server of its own, outside AWS, is left alone.
    """

    def __init__(self, find_url: Callable[[], str], patches: pytest.MonkeyPatch) -> None:
        self._find_url = find_url
        self._depth = 0
        self._replaced: set[str] = set()
        resolve = socket.getaddrinfo

        def resolve_guarded(host: Any, *arguments: Any, **options: Any) -> Any:
            if self.is_active and isinstance(host, str):
                self._refuse_if_aws(host)
            return resolve(host, *arguments, **options)

        # For the clients that are not botocore's, which cannot be redirected.
        patches.setattr(socket, "getaddrinfo", resolve_guarded)
        # Only now, so that a suite without the fixture does not wait for the import.
        try:
            from botocore.endpoint import Endpoint
            from botocore.httpsession import URLLib3Session
        except ImportError:
            return
        make_request, send = Endpoint.make_request, URLLib3Session.send
        unproxied = URLLib3Session()

        def make_redirected(endpoint: Any, operation: Any, request: dict[str, Any]) -> Any:
            if self.is_active and operation.service_model.service_name in SERVED_NAMES:
                self._redirect(request)
            return make_request(endpoint, operation, request)

        def send_guarded(session: Any, request: Any) -> Any:
            if self.is_active and request.url == f"{find_url()}/":
                return send(unproxied, request)
            if self.is_active:  # A mock of moto's has answered before this.
                self._refuse_if_aws(_host_of(request.url))
            return send(session, request)

        patches.setattr(Endpoint, "make_request", make_redirected)
        patches.setattr(URLLib3Session, "send", send_guarded)

    @property
    def is_active(self) -> bool:
        return self._depth > 0

    def begin(self) -> None:
        if not self.is_active:
            self.note_settings()
        self._depth += 1

    def end(self) -> None:
        self._depth -= 1

    def note_settings(self) -> None:
        """Clients that took their endpoint from today's settings will be redirected too."""
        variables = endpoints_in_variables()
        urls = [variables[name] for name in ("AWS_ENDPOINT_URL", *SERVED) if name in variables]
        self._replaced |= {urlsplit(url).netloc for url in urls + endpoints_in_profile()}

    def _redirect(self, request: dict[str, Any]) -> None:
        url = request["url"]
        if AWS_HOST.search(_host_of(url)) or urlsplit(url).netloc in self._replaced:
            request["url"] = f"{self._find_url()}/"
            # Unsigned, since the client may have no keys, or fetch them from AWS.
            request["context"]["auth_type"] = "none"

    def _refuse_if_aws(self, host: str) -> None:
        if AWS_HOST.search(host) and not _is_named_by_user(host):
            raise RuntimeError(
                f"a test that uses the growler fixture would have reached {host}. Mock that "
                "service, or name its endpoint in AWS_ENDPOINT_URL_<SERVICE>"
            )
