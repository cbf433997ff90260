"""Who may ask, and who may give verdicts."""

import hmac
import ipaddress
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Policy:
    host: str = "127.0.0.1"  # that is listened on
    token: str | None = field(default=None, repr=False)
    public_names: Collection[str] = ()  # under which a proxy passes requests on

    @property
    def is_private(self) -> bool:
        """Whether only this machine's users can reach it."""
        return is_loopback(self.host) and not self.public_names

    def refuse_host(self, headers: Mapping[str, str]) -> str | None:
        """A page elsewhere could point a name of its own at this machine, and then read the answers as its own."""
        name = _hostname(f"//{headers.get('host', '')}")
        if not is_loopback(self.host) or is_loopback(name) or name in map(str.lower, self.public_names):
            return None
        return "This server answers only to localhost; behind a proxy, start it with --public-name."

    def refuse_write(self, headers: Mapping[str, str]) -> tuple[int, str] | None:
        """The status, and the reason."""
        origin = headers.get("origin")
        is_foreign = origin is not None and origin.partition("://")[2] != headers.get("host")
        if is_foreign or headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return 403, "Another site's page cannot give verdicts."
        if self.token:
            is_right = hmac.compare_digest(headers.get("authorization", "").encode(), f"Bearer {self.token}".encode())
            return None if is_right else (401, "Giving verdicts needs the server's token.")
        return None if self.is_private else (403, "This server is read-only; start it with UDICT_TOKEN set.")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
