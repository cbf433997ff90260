"""What every request passes first: the policy, and the limits on its size and on the work in hand."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from udict.server.policy import Policy

BODY_BYTES = 2**20
REQUESTS_AT_ONCE = 256
WRITING = "/api/review"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def error(status: int, message: str) -> JSONResponse:
    text = message.encode(errors="replace").decode()
    return JSONResponse({"error": text}, status, {"Retry-After": "1"} if status == 503 else None)


class Guard:
    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app = app
        self._policy = policy
        self._in_hand = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif refusal := self._refusal(scope):
            await error(*refusal)(scope, receive, send_with_headers)
        else:
            self._in_hand += 1
            try:
                await self._app(scope, receive, send_with_headers)
            finally:
                self._in_hand -= 1

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        if reason := self._policy.refuse_host(headers):
            return 403, reason
        if scope["method"] not in ("GET", "HEAD"):
            if scope["path"].startswith(WRITING) and (refusal := self._policy.refuse_write(headers)):
                return refusal
            # A form cannot send this type, and a script elsewhere would have to ask first.
            if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
                return 415, "Send JSON, with the header Content-Type: application/json."
            if "transfer-encoding" in headers:
                return 411, "Send the header Content-Length."
            if int(headers.get("content-length", 0)) > BODY_BYTES:
                return 413, f"The body is over {BODY_BYTES:,} bytes, the limit."
        if self._in_hand >= REQUESTS_AT_ONCE:
            return 503, f"The server has {REQUESTS_AT_ONCE} requests in hand, the limit; try again."
        return None
