"""Listening."""

import socket

import uvicorn

from udict.api.answers.lookup import Lookup
from udict.base.errors import UdictError
from udict.server.app import create_app
from udict.server.policy import Policy


def serve(lookup: Lookup, policy: Policy, port: int) -> None:
    """Until the process is interrupted. Port 0 takes a free one."""
    try:
        family, *_, address = socket.getaddrinfo(policy.host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=1024)
    except OSError as fault:
        raise UdictError(f"Cannot listen on {policy.host}:{port} ({fault.strerror}); choose another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else a body waits for its header's receipt
    server = uvicorn.Server(uvicorn.Config(create_app(lookup, policy), log_level="warning", server_header=False))
    host = f"[{policy.host}]" if ":" in policy.host else policy.host
    say = lookup.home.reporter.say
    say(f"Serving on http://{host}:{listener.getsockname()[1]}; stop it with Ctrl+C")
    if not (policy.is_private or policy.token):
        say("Others can reach it, so it is read-only; to allow verdicts, set UDICT_TOKEN")
    server.run([listener])
