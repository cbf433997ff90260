"""Where sources came from, senses, whole copies of PanLex, licences, texts, verdicts, and files' sizes and times."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("meanings", sa.Column("gloss", sa.Text))
    op.add_column("meanings", sa.Column("part", sa.Text))
    op.add_column("dictionaries", sa.Column("graph", sa.Text))
    op.add_column("vector_sets", sa.Column("licence", sa.Text))
    op.create_table(
        "claims",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("dictionary_id", sa.Integer, sa.ForeignKey("dictionaries.id", ondelete="CASCADE"), nullable=False),
        sa.Column("checksum", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("origin", sa.Text),
        sa.Column("languages", sa.Text),
        sa.Column("reading", sa.Text),
    )
    op.execute(
        "INSERT INTO claims (dictionary_id, checksum, label) "
        "SELECT DISTINCT dictionary_id, checksum, label FROM sources WHERE checksum IS NOT NULL"
    )
    op.create_table(
        "stored_files",
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("checksum", sa.Text, primary_key=True),
        sa.Column("host", sa.Text, primary_key=True),
        sa.Column("home", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("modified", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "texts",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("language", sa.Text, primary_key=True),
        sa.Column("origin", sa.Text),
        sa.Column("checksum", sa.Text, nullable=False),
        sa.Column("sentences", sa.Integer, nullable=False),
        sa.Column("tokens", sa.Integer, nullable=False),
        sa.Column("words", sa.Integer, nullable=False),
        sa.Column("has_ids", sa.Boolean, nullable=False),
    )
    op.create_table(
        "verdicts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("first_language", sa.Text, nullable=False),
        sa.Column("first", sa.Text, nullable=False),
        sa.Column("second_language", sa.Text, nullable=False),
        sa.Column("second", sa.Text, nullable=False),
        sa.Column("is_accepted", sa.Boolean, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("undone", sa.DateTime),
    )
