"""What the reading of any such file needs, and what it finds beside its meanings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from udict.base import limits
from udict.base.errors import bad_input
from udict.base.languages import LanguagePair
from udict.data.lexicon import Meaning
from udict.formats.readers.file_names import languages_in_name

MaybeWord = tuple[str | None, str]  # its language, where udict knows it, and its text
Sense = tuple[list[MaybeWord], str, str]  # translations, gloss, part of speech


@dataclass
class Reading:
    name: str  # as messages call the file
    file_name: str
    languages: Sequence[str] = ()  # to keep; by default all
    licence: str | None = None  # as the file states it
    passed_over: Counter[str] = field(default_factory=Counter)  # by what they are

    def entry(self, headwords: list[MaybeWord], senses: Iterable[Sense]) -> Iterator[Meaning]:
        translated = [sense for sense in senses if headwords and sense[0]]
        if not translated:
            self.passed_over["entries without a headword or a translation"] += 1
        for words, gloss, part in translated:
            yield from self.meaning([*headwords, *words], gloss, part)

    def meaning(self, words: Iterable[MaybeWord], gloss: str = "", part: str = "") -> Iterator[Meaning]:
        """The meaning, if it still has two languages once the unwanted and unusable words are gone."""
        kept = []
        for lang, text in words:
            if lang is None:
                self.passed_over["words of languages that have no ISO 639-3 code"] += 1
            elif (not self.languages or lang in self.languages) and (word := tidy(text)):
                if "\0" in word or (len(word) > limits.WORD_BYTES // 4 and len(word.encode()) > limits.WORD_BYTES):
                    self.passed_over[f"words with a null character or of over {limits.WORD_BYTES:,} bytes"] += 1
                else:
                    kept.append((lang, word))
        if kept and any(lang != kept[0][0] for lang, _ in kept):
            yield Meaning(kept, gloss=tidy(gloss) or None, part=tidy(part) or None)

    def two_languages(self, whose: str) -> LanguagePair:
        """For a file that does not state them. Its name knows their order better than --langs, which is a set."""
        named = languages_in_name(self.file_name)
        if named and (not self.languages or set(named) == set(self.languages)):
            return named
        if len(self.languages) != 2:
            raise bad_input(self.name, None, f"it does not tell its languages; name {whose}, as in --langs eng,ita")
        return self.languages[0], self.languages[1]


def tidy(text: str) -> str:
    return normalize("NFC", " ".join(text.split()))
