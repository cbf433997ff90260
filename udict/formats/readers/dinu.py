"""The English-Italian benchmark of Dinu, Lazaridou and Baroni, under its own file names or VecMap's."""

from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from udict.base.errors import bad_input
from udict.formats.addresses import DINU_FILES
from udict.formats.readers.archives import Member, members

LANGUAGES = ("eng", "ita")


@dataclass(frozen=True)
class DinuFiles:
    dictionaries: dict[str, Member]  # by split
    vectors: dict[str, Member]  # by language, where present


def find_dinu(path: Path) -> DinuFiles:
    files = members(path)

    def largest(*patterns: str) -> Member | None:
        globs = [f"{pattern.lower()}*" for pattern in patterns]
        found = (file for file in files if any(fnmatch(file.name.lower(), glob) for glob in globs))
        return max(found, key=lambda file: file.size, default=None)

    dictionaries = {}
    for split, name in DINU_FILES.items():
        file = largest(name, f"en-it.{split}.txt")
        if file is None:
            raise bad_input(path, None, f"it has no {name}; give the folder or zip archive with both dictionaries")
        dictionaries[split] = file
    vectors = {code: largest(f"{code[:2]}.*cbow*.txt", f"{code[:2]}.emb.txt") for code in LANGUAGES}
    return DinuFiles(dictionaries, {code: file for code, file in vectors.items() if file})
