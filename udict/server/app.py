"""The ASGI application: the API, the pages, and errors that give nothing away."""

import re
from collections.abc import Awaitable, Callable
from importlib.resources import files
from importlib.resources.abc import Traversable

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

import udict
from udict.api.answers.lookup import Lookup
from udict.base.errors import UdictError
from udict.formats.publishing.page import PAGES
from udict.server.api import routes
from udict.server.guard import Guard, error
from udict.server.policy import Policy

_STATIC = files("udict.server") / "static"
_FILES = {
    "/": _STATIC / "lookup.html",
    "/review": _STATIC / "review.html",
    **{f"/{name}": _STATIC / name for name in ("common.js", "lookup.js", "review.js")},
    **{f"/{name}": PAGES / name for name in ("entry.js", "page.css")},
}
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_NAMES_A_PLACE = re.compile(r"(?<![\w'])/[^\s/]+/|://|[A-Za-z]:\\")
_FAULT = "The server could not answer; its log has the cause."


def create_app(lookup: Lookup, policy: Policy = Policy()) -> FastAPI:  # noqa: B008 - it is frozen
    # FastAPI's own pages for the description load their scripts from the network.
    app = FastAPI(title="udict", version=udict.__version__, docs_url=None, redoc_url=None, redirect_slashes=False)
    app.include_router(routes(lookup))
    for path, file in _FILES.items():
        app.get(path, include_in_schema=False)(_sending(file))
    app.add_middleware(Guard, policy=policy)

    @app.exception_handler(UdictError)
    def refused(_request: Request, mistake: UdictError) -> Response:
        if not _NAMES_A_PLACE.search(str(mistake)):
            return error(400, str(mistake))
        lookup.home.reporter.warn(str(mistake))
        return error(500, _FAULT)

    @app.exception_handler(RequestValidationError)
    def malformed(_request: Request, mistake: RequestValidationError) -> Response:
        first = mistake.errors()[0]
        return error(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}.")

    @app.exception_handler(HTTPException)
    def failed(_request: Request, failure: HTTPException) -> Response:
        return error(failure.status_code, failure.detail)

    app.add_exception_handler(Exception, lambda _request, _fault: error(500, _FAULT))
    return app


def _sending(file: Traversable) -> Callable[[], Awaitable[Response]]:
    content = file.read_bytes()

    async def send() -> Response:
        return Response(content, media_type=_TYPES[file.name.rpartition(".")[2]])

    return send
