"""Where sources came from, whole copies of PanLex, the licence of vectors, and the sizes and times of files."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("dictionaries", sa.Column("graph", sa.Text))
    op.add_column("sources", sa.Column("origin", sa.Text))
    op.add_column("vector_sets", sa.Column("licence", sa.Text))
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
