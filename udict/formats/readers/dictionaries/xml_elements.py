"""The entries of an XML file, one at a time. No entity is expanded, and nothing outside the file is read."""

import io
from collections.abc import Container, Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from udict.base import limits
from udict.base.errors import UdictError, bad_input, excerpt

_BLOCK_BYTES = 2**18


def elements(stream: io.BufferedReader, name: str, wanted: Container[str]) -> Iterator[Element]:
    """The outermost elements with one of the `wanted` tags, which have no namespace prefix."""
    collector = _Collector(name, wanted)
    while block := stream.read(_BLOCK_BYTES):
        yield from collector.feed(block)
    yield from collector.feed(b"")


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


class _Collector:
    def __init__(self, name: str, wanted: Container[str]) -> None:
        self._name = name
        self._wanted = wanted
        self._builder: TreeBuilder | None = None
        self._depth = 0  # within the element that is being built
        self._finished: list[Element] = []
        self._pending_bytes = 0
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.EntityDeclHandler = self._refuse_entity
        self._parser.SkippedEntityHandler = self._refuse_entity

    def feed(self, block: bytes) -> list[Element]:
        try:
            self._parser.Parse(block, not block)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code) if block else "it ends too early"
            raise bad_input(self._name, error.lineno, f"the XML is not well formed ({cause})") from None
        except (LookupError, ValueError):
            raise self._fault("udict cannot read the encoding that it declares; save it as UTF-8") from None
        finished, self._finished = self._finished, []
        self._pending_bytes = 0 if finished else self._pending_bytes + len(block)
        if self._pending_bytes > limits.ENTRY_BYTES:
            raise self._fault(f"no entry ends within {limits.ENTRY_BYTES // 2**20} MB, the limit")
        return finished

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.rpartition(":")[2]
        if self._builder is None:
            if tag not in self._wanted:
                return
            self._builder = TreeBuilder()
            self._parser.CharacterDataHandler = self._builder.data
        self._depth += 1
        if self._depth > limits.XML_DEPTH:
            raise self._fault(f"an entry is over {limits.XML_DEPTH} elements deep, the limit")
        self._builder.start(tag, attributes)

    def _end(self, tag: str) -> None:
        if self._builder is not None:
            element = self._builder.end(tag)
            self._depth -= 1
            if not self._depth:
                self._finished.append(element)
                self._builder = None
                self._parser.CharacterDataHandler = None

    def _refuse_entity(self, entity: str, is_parameter: bool, *_definition: object) -> None:
        if not is_parameter:  # those only shape a DTD, which is not read
            raise self._fault(f"it has the entity {excerpt(entity)}, and udict expands none; write out its text")

    def _fault(self, cause: str) -> UdictError:
        return bad_input(self._name, self._parser.CurrentLineNumber, cause)
