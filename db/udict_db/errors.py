"""The store's one error."""


class StoreError(Exception):
    """The database cannot be opened, read or written. The message holds no password."""
