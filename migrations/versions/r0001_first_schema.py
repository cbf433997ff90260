"""Dictionaries, vector sets, data sets and runs."""

from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(kind: type, *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: type, *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind) for name in names]


def _owner(name: str, table: str) -> sa.Column:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False)


def _id(*, assigned_by_loader: bool = False) -> sa.Column:
    return sa.Column("id", sa.Integer, primary_key=True, autoincrement=not assigned_by_loader)


def upgrade() -> None:
    identity = op.create_table("identity", sa.Column("id", sa.Text, primary_key=True))
    op.bulk_insert(identity, [{"id": uuid4().hex[:12]}])
    _create_dictionaries()
    _create_runs()
    op.create_table(
        "vector_sets",
        _id(),
        *_required(sa.Text, "language", "name", "origin", "checksum"),
        *_required(sa.Integer, "words", "width"),
        *_required(sa.Boolean, "was_cut", "is_default"),
        sa.UniqueConstraint("language", "name"),
    )
    op.create_table(
        "datasets", _id(), *_required(sa.Text, "name"), *_required(sa.JSON, "recipe"), sa.UniqueConstraint("name")
    )
    op.create_table(
        "dataset_pairs",
        _owner("dataset_id", "datasets"),
        *_required(sa.Integer, "position"),
        *_required(sa.Text, "split", "first_language", "second_language", "first", "second"),
        *_required(sa.Double, "score"),
        sa.PrimaryKeyConstraint("dataset_id", "position"),
    )


def _create_dictionaries() -> None:
    op.create_table(
        "dictionaries",
        _id(),
        *_required(sa.Text, "name", "kind"),
        *_optional(sa.Text, "origin", "checksum", "licence", "citation"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "dictionary_languages",
        _owner("dictionary_id", "dictionaries"),
        *_required(sa.Text, "language"),
        sa.PrimaryKeyConstraint("dictionary_id", "language"),
    )
    op.create_table(
        "sources",
        _id(assigned_by_loader=True),
        _owner("dictionary_id", "dictionaries"),
        *_required(sa.Text, "label", "split"),
        *_required(sa.Double, "quality"),
        *_optional(sa.Integer, "source_group"),
        *_optional(sa.Text, "licence", "first_language", "second_language", "checksum"),
    )
    op.create_table(
        "expressions",
        _id(assigned_by_loader=True),
        *_required(sa.Integer, "dictionary_id"),
        *_required(sa.Text, "language"),
        sa.Column("text", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
    )
    op.create_index("ix_expressions_text", "expressions", ["text"])
    op.create_table(
        "meanings", _id(assigned_by_loader=True), *_required(sa.Integer, "source_id"), *_optional(sa.Double, "weight")
    )
    op.create_table(
        "denotations",
        *_required(sa.Text, "language"),
        *_required(sa.Integer, "meaning_id", "expression_id"),
        sa.PrimaryKeyConstraint("language", "meaning_id", "expression_id"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_denotations_expression", "denotations", ["expression_id"])


def _create_runs() -> None:
    op.create_table(
        "runs",
        _id(),
        *_required(sa.Text, "name", "fingerprint"),
        *_required(sa.DateTime, "created"),
        *_required(sa.JSON, "provenance"),
        *_optional(sa.Text, "model"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "run_vectors",
        _owner("run_id", "runs"),
        *_required(sa.Text, "language", "checksum"),
        sa.PrimaryKeyConstraint("run_id", "language"),
    )
    op.create_table(
        "metrics",
        _owner("run_id", "runs"),
        *_required(sa.Integer, "epoch"),
        *_required(sa.Text, "name", "subject"),
        *_required(sa.Double, "value"),
        sa.PrimaryKeyConstraint("run_id", "epoch", "name", "subject"),
    )
    op.create_table(
        "checkpoints",
        _owner("run_id", "runs"),
        *_required(sa.Integer, "epoch"),
        *_required(sa.Text, "model"),
        sa.PrimaryKeyConstraint("run_id", "epoch"),
    )
    op.create_table(
        "scores",
        _owner("run_id", "runs"),
        *_required(sa.Text, "key"),
        *_required(sa.JSON, "result"),
        sa.PrimaryKeyConstraint("run_id", "key"),
    )
