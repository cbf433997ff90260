"""Made-up languages and copies of PanLex, small enough to make in every test."""

import csv
import io
import sqlite3
import zipfile
from contextlib import closing
from functools import cache
from itertools import combinations

import numpy as np

import udict
from udict.data.pairs import Pairs
from udict.evaluation.scores import score
from udict.methods.base import get_method
from udict.training.plan import Plan

LANGUAGES = ("eng", "ita", "spa")


@cache
def spelling(lang, row):
    """A word that tells nothing of its translations."""
    rng = np.random.default_rng([row, *lang.encode()])
    return "".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz"), 9))


def languages(codes=LANGUAGES, words=400, width=16, noise=0.15, seed=0):
    """Rotated, noisy copies of one set of concepts: row i means the same in each. `width` may be a list."""
    rng = np.random.default_rng(seed)
    widths = np.broadcast_to(width, len(codes))
    concepts = rng.standard_normal((words, min(widths))) * np.linspace(1.3, 0.7, min(widths)) + 0.3
    made = {}
    for code, own in zip(codes, widths, strict=True):
        rotation = np.linalg.qr(rng.standard_normal((own, own)))[0][: min(widths)]
        matrix = concepts @ rotation + noise * rng.standard_normal((words, own))
        made[code] = udict.Vectors([spelling(code, row) for row in range(words)], matrix.astype(np.float32))
    return made


def plan(name, vectors, settings=None, rows=range(200), links=None, held=(), **options):
    """A plan with the same `rows` as the training pairs of every language pair, and `held` for validation."""
    links = list(combinations(vectors, 2) if links is None else links)
    pairs, validation = (dict.fromkeys(links, Pairs.of(np.array(r, int), np.array(r, int))) for r in (rows, held))
    return Plan(name, get_method(name, settings), vectors, pairs, validation=validation, **options)


def fit(name, vectors, settings=None, backend="numpy", **options):
    return plan(name, vectors, settings, **options).train(udict.get_backend(backend))[0]


def p1(model, first, second, rows=range(200, 400), retrieval="csls"):
    return score(model, word_pairs(model.vectors, first, second, rows), first, second, retrieval=retrieval).precision[1]


def word_pairs(vectors, first, second, rows):
    return [(vectors[first].words[row], vectors[second].words[row]) for row in rows]


def vector_text(words, matrix, header=True):
    rows = "".join(f"{word} {' '.join(map(repr, row))}\n" for word, row in zip(words, matrix.tolist(), strict=True))
    return (f"{len(words)} {matrix.shape[1]}\n" * header + rows).encode()


class World:
    """Three languages as files. Rows 0 to 199 are for training, and rows 200 to 299 for testing."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder, self.vectors = folder, languages()

    def word(self, lang, row):
        return self.vectors[lang].words[row]

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self.folder / name

    def vector_file(self, lang):
        return self.write(f"{lang}.vec", vector_text(self.vectors[lang].words, self.vectors[lang].matrix))

    def pair_file(self, first, second, rows):
        lines = "".join(f"{a}\t{b}\n" for a, b in word_pairs(self.vectors, first, second, rows))
        return self.write(f"{first}-{second}-{rows[0]}-{rows[-1]}.tsv", lines)

    def snapshot(self):
        meanings = [[(f"{lang}-000", self.word(lang, row)) for lang in LANGUAGES] for row in range(200)]
        return zipped(self.folder / "snapshot.zip", csv_snapshot([(5, 1, meanings)]))

    def ingest(self, home):
        for lang in LANGUAGES:
            udict.ingest_vectors(home, self.vector_file(lang), lang=lang)
        for link in combinations(LANGUAGES, 2):
            udict.ingest_pairs(home, self.pair_file(*link, range(200)), langs=link, name="words")
            udict.ingest_pairs(home, self.pair_file(*link, range(200, 300)), langs=link, name="words", split="test")


def panlex_rows(sources):
    """PanLex's tables for sources of (quality, group, meanings), where a meaning is a list of (uid, text)."""
    varieties, expressions, meanings, denotations = {}, {}, [], []
    for source, (_, _, entries) in enumerate(sources, 1):
        for members in entries:
            meanings.append((len(meanings) + 500, source))
            for uid, text in members:
                variety = varieties.setdefault(uid, len(varieties) + 7)
                expression = expressions.setdefault((variety, text), len(expressions) + 90)
                denotations.append((len(denotations), meanings[-1][0], expression))
    return {
        "langvar": [(number, uid[:3], int(uid[4:])) for uid, number in varieties.items()],
        "source": [(n, f"source {n}", quality, group, "nr") for n, (quality, group, _) in enumerate(sources, 1)],
        "expr": [(number, *key) for key, number in expressions.items()][::-1],
        "meaning": meanings,
        "denotation": denotations[::2] + denotations[1::2],
    }


HEADERS = {
    "langvar": ("id,lang_code,var_code", "lv", "lv,lc,vc"),
    "source": ("id,label,quality,grp,license", "ap", "ap,tt,uq,ui,li"),
    "expr": ("id,langvar,txt", "ex", "ex,lv,tt"),
    "meaning": ("id,source", "mn", "mn,ap"),
    "denotation": ("id,meaning,expr", "dn", "dn,mn,ex"),
}


def csv_snapshot(sources, short_names=False):
    files = {"panlex/LICENSE.txt": "Made-up licence, CC0 1.0"}
    for table, rows in panlex_rows(sources).items():
        long_header, short_name, short_header = HEADERS[table]
        text = io.StringIO()
        csv.writer(text).writerows([(short_header if short_names else long_header).split(","), *rows])
        files[f"panlex/{short_name if short_names else table}.csv"] = text.getvalue()
    return files


def meaning_tables(sources):
    rows, files = panlex_rows(sources), {}
    uids = {number: f"{code}-{variety:03}" for number, code, variety in rows["langvar"]}
    words = {number: (variety, text) for number, variety, text in rows["expr"]}
    for _, meaning, expression in rows["denotation"]:
        variety, text = words[expression]
        table = files.setdefault(f"data/{uids[variety][:3]}.tsv", io.StringIO())
        if not table.tell():
            table.write("id\tlangvar\ttxt\ttxt_degr\tmeaning\tlangvar_uid\n")
        csv.writer(table, delimiter="\t").writerow([expression, variety, text, "", meaning, uids[variety]])
    return {name: table.getvalue() for name, table in files.items()}


def lite(path, sources, layout):
    rows = panlex_rows(sources)
    ratings = {number: (group, quality) for number, _, quality, group, _ in rows["source"]}
    owners = dict(rows["meaning"])
    tables = {
        ("langvar(id, uid)", "lv(lv, uid)"): [(n, f"{code}-{variety:03}") for n, code, variety in rows["langvar"]],
        ("expr(id, langvar, txt)", "ex(ex, lv, tt)"): rows["expr"],
        ("denotationx(meaning, expr, source, grp, quality)", "dnx(mn, ex, ap, ui, uq)"): [
            (meaning, expr, owners[meaning], *ratings[owners[meaning]]) for _, meaning, expr in rows["denotation"]
        ],
    }
    with closing(sqlite3.connect(path)) as database, database:
        for (new, old), content in tables.items():
            table = old if layout == "old" else new
            database.execute(f"CREATE TABLE {table}")
            database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(content[0]))})", content)
            if layout == "new":
                database.execute(f"CREATE VIEW {old} AS SELECT * FROM {new.partition('(')[0]}")
        if layout == "new":
            database.execute("CREATE TABLE source(id, label, quality, grp, license)")
            database.executemany("INSERT INTO source VALUES (?, ?, ?, ?, ?)", rows["source"])
    return path


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def unzipped(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
