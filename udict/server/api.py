"""The JSON API. Each route is one call of the Python API."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import anyio
import orjson
from fastapi import APIRouter, HTTPException, Query, Response

from udict.api.answers.languages import Language
from udict.api.answers.lookup import Lookup
from udict.api.review import verdicts
from udict.server.guard import WRITING
from udict.server.schemas import LONGEST_WORD, MOST_TRANSLATIONS, Acceptance, Answer, Batch, Error, Pair

_READERS = 8  # threads
_WRITERS = 2  # apart from them, since a verdict may have to wait for an ingest
_WAITING_WRITES = 32

Text = Annotated[str, Query(max_length=LONGEST_WORD)]
Source = Annotated[str, Query(alias="from", max_length=60)]
Target = Annotated[str, Query(alias="to", max_length=60)]
Count = Annotated[int, Query(ge=1, le=MOST_TRANSLATIONS)]


class _Workers:
    def __init__(self) -> None:
        self._readers = anyio.CapacityLimiter(_READERS)
        self._writers = anyio.CapacityLimiter(_WRITERS)

    async def read(self, work: Callable[[], Any]) -> Response:
        return await _answered(work, self._readers)

    async def write(self, work: Callable[[], Any]) -> Response:
        if self._writers.statistics().tasks_waiting >= _WAITING_WRITES:
            raise HTTPException(503, f"{_WAITING_WRITES} verdicts are waiting for the store, the limit; try again.")
        return await _answered(work, self._writers)


def routes(lookup: Lookup) -> APIRouter:
    router = APIRouter(responses={"4XX": {"model": Error}, "5XX": {"model": Error}})
    workers = _Workers()
    _add_lookups(router, lookup, workers)
    _add_review(router, lookup, workers)
    return router


def _add_lookups(router: APIRouter, lookup: Lookup, workers: _Workers) -> None:
    @router.get("/api/translate", response_model=Answer)
    async def translate(word: Text, source: Source, target: Target, k: Count = 5, explain: bool = False) -> Response:
        """Translate one word."""
        return await workers.read(lambda: lookup.translate(word, source, target, k, explain=explain)[0].as_json())

    @router.post("/api/translate", response_model=list[Answer])
    async def translate_many(batch: Batch) -> Response:
        """Translate several words, in their order."""
        found = partial(lookup.translate, batch.words, batch.source, batch.target, batch.k, explain=batch.explain)
        return await workers.read(lambda: [one.as_json() for one in found()])

    @router.get("/api/languages", response_model=list[Language])
    async def languages() -> Response:
        """Every language, the largest first."""
        return await workers.read(lookup.languages)

    @router.get("/api/suggest", response_model=list[str])
    async def suggest(prefix: Text, lang: Text, k: Count = 10) -> Response:
        """Known words that begin with a prefix."""
        return await workers.read(lambda: lookup.suggest(prefix, lang, k))

    @router.get("/api/examples", response_model=list[dict[str, Any]])
    async def examples(word: Text, translation: Text, source: Source, target: Target) -> Response:
        """Sentences of the texts in which two words are aligned."""
        return await workers.read(lambda: lookup.examples(word, translation, source, target))


def _add_review(router: APIRouter, lookup: Lookup, workers: _Workers) -> None:
    home = lookup.home

    def change(act: Callable[..., Any], pair: Pair, **options: Any) -> Callable[[], Any]:
        return partial(act, home, pair.word, pair.translation, [pair.source, pair.target], **options)

    @router.get(WRITING, response_model=list[verdicts.Verdict])
    async def list_verdicts(source: Source, target: Target) -> Response:
        """The verdicts between two languages, oldest first."""
        return await workers.read(lambda: verdicts.list_verdicts(home, [source, target]))

    @router.get(f"{WRITING}/queue", response_model=list[Answer])
    async def queue(
        source: Source, target: Target, count: Count = 20, skip: Annotated[int, Query(ge=0, le=10**6)] = 0
    ) -> Response:
        """The commonest words that have no entry, with their predictions."""
        return await workers.read(lambda: [one.as_json() for one in lookup.queue(source, target, count, skip)])

    @router.post(f"{WRITING}/accept")
    async def accept(pair: Acceptance) -> Response:
        """Accept a pair. The answer comes once that is committed."""
        return await workers.write(change(verdicts.accept, pair, instead_of=pair.instead_of))

    @router.post(f"{WRITING}/reject")
    async def reject(pair: Pair) -> Response:
        """Reject a pair. The answer comes once that is committed."""
        return await workers.write(change(verdicts.reject, pair))

    @router.post(f"{WRITING}/undo", response_model=verdicts.Verdict | None)
    async def undo(pair: Pair) -> Response:
        """Take back a pair's latest verdict, and give the earlier one that then holds."""
        return await workers.write(change(verdicts.undo, pair))


async def _answered(work: Callable[[], Any], limiter: anyio.CapacityLimiter) -> Response:
    body = await anyio.to_thread.run_sync(lambda: orjson.dumps(work()), limiter=limiter)
    return Response(body, media_type="application/json")
