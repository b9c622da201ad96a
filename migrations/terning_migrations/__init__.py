"""Alembic migrations, packaged so that an installed Terning can find them."""

# Not Alembic's default, which another application in the same database may use.
VERSION_TABLE = "terning_version"
# By revision, the tables that a later one drops. A backup of that revision holds them.
DROPPED_TABLES = {"0001": ["tallies"], "0002": ["tallies"]}
