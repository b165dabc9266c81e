"""Exports as other programs might leave them."""

import sqlite3
from contextlib import closing


def changed(path, folder, *statements):
    copy = folder / "changed.sqlite"
    copy.write_bytes(path.read_bytes())
    with closing(sqlite3.connect(copy)) as db:
        db.executescript(";".join(statements))
    return copy
