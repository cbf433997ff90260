"""What a reader can give, beside a bare `Lexicon`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from udict.api.review.verdicts import Judgement
    from udict.base.languages import LanguagePair
    from udict.data.vectors import Vectors
    from udict.data.volumes import AnyLexicon
    from udict.formats.readers.archives import Member
    from udict.formats.readers.panlex import Copy


@dataclass(frozen=True)
class LexiconContent:
    """A dictionary's content. With `member`, it is that of one file in a folder or archive, and is replaced alone."""

    lexicon: AnyLexicon
    member: Member | None = None


@dataclass(frozen=True)
class VectorContent:
    """The word vectors of one language."""

    lang: str
    vectors: Vectors
    _: KW_ONLY
    member: Member | None = None
    name: str | None = None  # by default --name, or else a free name like `suggestion`
    suggestion: str | None = None  # by default the file's name
    left_out: Mapping[str, int] = field(default_factory=dict)  # rows of the file, by reason
    was_cut: bool = False  # reading stopped at a limit
    default: bool = False  # make it the language's default set
    replace: bool = False  # take the place of other vectors with the same name


@dataclass(frozen=True)
class PanlexContent:
    """An opened copy of PanLex. How much of it has to be read depends on what is stored, so storing reads it."""

    copy: Copy
    langs: Sequence[str] = ()  # by default all
    replace: bool = False


@dataclass(frozen=True)
class VerdictContent:
    """People's verdicts on pairs of two languages."""

    link: LanguagePair
    judgements: Sequence[Judgement]


Content = LexiconContent | VectorContent | PanlexContent | VerdictContent
