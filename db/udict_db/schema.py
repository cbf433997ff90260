"""The tables, as the queries see them. Only the migrations create them; a test holds the two together."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

REVISION = "0002"
# A read-only database of these revisions is read as it is: it lacks only tables and columns that may be empty.
READABLE_REVISIONS = ("0001", REVISION)

MOST_PARAMETERS = 999  # of one statement, in SQLite before 3.32

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)


def _owner(name: str, table: str, *, primary_key: bool = True) -> Column[int]:
    return Column(name, ForeignKey(f"{table}.id", ondelete="CASCADE"), primary_key=primary_key, nullable=False)


# One row. It names the folder of this database's files, so that databases which share a home never share files.
identity = Table("identity", metadata, Column("id", Text, primary_key=True))

dictionaries = Table(
    "dictionaries",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("origin", Text),  # where a snapshot lies, to load more languages from it
    Column("checksum", Text),
    Column("licence", Text),
    Column("citation", Text),
    Column("graph", Text),  # the checksum of the files that hold a whole copy of PanLex, in place of rows
)

# The languages that were asked for, also those for which the dictionary had nothing.
dictionary_languages = Table(
    "dictionary_languages",
    metadata,
    _owner("dictionary_id", "dictionaries"),
    Column("language", Text, primary_key=True),
)

sources = Table(
    "sources",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    _owner("dictionary_id", "dictionaries", primary_key=False),
    Column("label", Text, nullable=False),
    Column("quality", Double, nullable=False),
    Column("source_group", Integer),  # null: each of the source's meanings is a witness of its own
    Column("licence", Text),
    Column("split", Text, nullable=False),
    # A pair file's two columns; the words of the first are a test split's queries.
    Column("first_language", Text),
    Column("second_language", Text),
    Column("checksum", Text),
)

# Which files gave the sources that have a checksum, so that a corrected file can take the place of what it gave.
# `udict_db.claims.Claim` explains the columns.
claims = Table(
    "claims",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("dictionary_id", "dictionaries", primary_key=False),
    Column("checksum", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("origin", Text),
    Column("languages", Text),
    Column("reading", Text),
)

# The next three tables take millions of rows at once. They declare no foreign keys, because Postgres would check
# each row by a query of its own; `udict_db.bulk` assigns every id that they hold.
expressions = Table(
    "expressions",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("dictionary_id", Integer, nullable=False),
    Column("language", Text, nullable=False),
    Column("text", Text().with_variant(Text(collation="C"), "postgresql"), nullable=False),
    Index("ix_expressions_text", "text"),
)

meanings = Table(
    "meanings",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("source_id", Integer, nullable=False),
    Column("weight", Double),  # stands in for the source's quality
    Column("gloss", Text),
    Column("part", Text),  # of speech
)

denotations = Table(
    "denotations",
    metadata,
    Column("language", Text, primary_key=True),  # first in the key: a pair query reads only its two languages
    Column("meaning_id", Integer, primary_key=True),
    Column("expression_id", Integer, primary_key=True),
    Index("ix_denotations_expression", "expression_id"),
    sqlite_with_rowid=False,
)

vector_sets = Table(
    "vector_sets",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("language", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("checksum", Text, nullable=False),
    Column("words", Integer, nullable=False),
    Column("width", Integer, nullable=False),
    Column("was_cut", Boolean, nullable=False),  # reading stopped at a limit
    Column("is_default", Boolean, nullable=False),
    Column("licence", Text),
    UniqueConstraint("language", "name"),
)

# `udict_db.texts.StoredText` explains the columns.
texts = Table(
    "texts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("language", Text, primary_key=True),
    Column("origin", Text),
    Column("checksum", Text, nullable=False),
    Column("sentences", Integer, nullable=False),
    Column("tokens", Integer, nullable=False),
    Column("words", Integer, nullable=False),
    Column("has_ids", Boolean, nullable=False),
)

# The size and time that each stored file had when it was written. A file that still has both is not hashed again.
stored_files = Table(
    "stored_files",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("checksum", Text, primary_key=True),
    # The home that holds this copy, since several can share the database.
    Column("host", Text, primary_key=True),
    Column("home", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("size", BigInteger, nullable=False),
    Column("modified", BigInteger, nullable=False),  # in nanoseconds
)

# Rows are only added. The latest of a pair that is not undone holds.
verdicts = Table(
    "verdicts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("first_language", Text, nullable=False),
    Column("first", Text, nullable=False),
    Column("second_language", Text, nullable=False),
    Column("second", Text, nullable=False),
    Column("is_accepted", Boolean, nullable=False),
    Column("created", DateTime, nullable=False),  # UTC
    Column("undone", DateTime),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("created", DateTime, nullable=False),  # UTC
    Column("fingerprint", Text, nullable=False),  # of everything that decides the result
    Column("provenance", JSON, nullable=False),
    Column("model", Text),  # its checksum; null until training has ended
)

run_vectors = Table(
    "run_vectors",
    metadata,
    _owner("run_id", "runs"),
    Column("language", Text, primary_key=True),
    Column("checksum", Text, nullable=False),
)

metrics = Table(
    "metrics",
    metadata,
    _owner("run_id", "runs"),
    Column("epoch", Integer, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("subject", Text, primary_key=True),  # a language, a direction, or "" for the whole run
    Column("value", Double, nullable=False),
)

checkpoints = Table(
    "checkpoints",
    metadata,
    _owner("run_id", "runs"),
    Column("epoch", Integer, primary_key=True),
    Column("model", Text, nullable=False),
)

# What sweeps measured, so that one which is run again need not.
scores = Table(
    "scores",
    metadata,
    _owner("run_id", "runs"),
    Column("key", Text, primary_key=True),  # a checksum of the test pairs and the rules
    Column("result", JSON, nullable=False),
)

datasets = Table(
    "datasets",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("recipe", JSON, nullable=False),
)

dataset_pairs = Table(
    "dataset_pairs",
    metadata,
    _owner("dataset_id", "datasets"),
    Column("position", Integer, primary_key=True),
    Column("split", Text, nullable=False),
    Column("first_language", Text, nullable=False),
    Column("second_language", Text, nullable=False),
    Column("first", Text, nullable=False),
    Column("second", Text, nullable=False),
    Column("score", Double, nullable=False),
)
