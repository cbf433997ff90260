"""The Swadesh corpus: a file per variety and list, whose line N holds the synonyms for concept N."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence

from udict.errors import bad_input
from udict.readers.lexicon import Lexicon, Meaning, Source, Word
from udict.readers.panlex.copy import Copy
from udict.readers.streams import Member
from udict.readers.word_lists import read_lines


def _is_list(file: Member) -> bool:
    return bool(re.fullmatch(r"swadesh[0-9]+/[a-z]{3}-[0-9]{3}\.txt", f"{file.parent}/{file.name}"))


class Swadesh(Copy):
    form = "Swadesh corpus"
    has_qualities = False

    @staticmethod
    def recognises(files: Sequence[Member]) -> bool:
        return any(map(_is_list, files))

    def content(self) -> Sequence[Member]:
        return [file for file in self.files if _is_list(file)]

    def varieties(self, codes: Container[str] | None = None) -> set[str]:
        return {file.name[:7] for file in self.content()}

    def read(self, languages: Mapping[str, str]) -> Lexicon:
        files = [file for file in self.content() if file.name[:7] in languages]
        lists = sorted({file.parent for file in files})
        concepts: dict[tuple[int, int], list[Word]] = defaultdict(list)
        for file in files:
            lines, size = read_lines(file), int(file.parent.removeprefix("swadesh"))
            if any(line.strip() for line in lines[size:]):  # then a line was added, and every later concept is shifted
                raise bad_input(file, size + 1, f"the list has more than its {size} concepts, one a line")
            for number, line in enumerate(lines):
                synonyms = filter(None, (cell.strip(" ") for cell in line.split("\t")))
                concepts[lists.index(file.parent), number] += [(languages[file.name[:7]], text) for text in synonyms]
        return Lexicon.of(
            [Source(name) for name in lists],
            (Meaning(words, source) for (source, _), words in concepts.items() if len(dict(words)) > 1),
        )
