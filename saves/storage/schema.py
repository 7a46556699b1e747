"""The tables of a campaign file."""

import os

APPLICATION_ID = 0x54424C53  # "TBLS"
FORMAT_VERSION = 2

HOST_ONLY_TABLES = ("codes", "keys", "presence", "hosting")
"""Credentials and server state. Exports omit these tables, and restoring a backup empties them."""

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE campaign (game TEXT NOT NULL);
CREATE TABLE objects (
    kind TEXT NOT NULL, id TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (kind, id)
) WITHOUT ROWID;
CREATE TABLE log (
    number INTEGER PRIMARY KEY,
    seat TEXT NOT NULL,
    topic TEXT NOT NULL,
    standing TEXT NOT NULL,  -- done, undone, dropped (cannot be redone) or fixed (cannot be undone)
    words TEXT NOT NULL,     -- normalized text, which prefilters searches
    body TEXT NOT NULL,
    changes TEXT NOT NULL,
    token INTEGER            -- random; distinguishes diverged copies of a campaign
);
CREATE INDEX log_done ON log (seat, number) WHERE standing = 'done';
CREATE INDEX log_standing ON log (number) WHERE standing = 'done';
CREATE INDEX log_undone ON log (seat, number) WHERE standing = 'undone';
CREATE TABLE actions (seat TEXT PRIMARY KEY, body TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE places (seat TEXT PRIMARY KEY, body TEXT NOT NULL) WITHOUT ROWID;

-- HOST_ONLY_TABLES
CREATE TABLE codes (
    digest TEXT PRIMARY KEY,
    seat TEXT NOT NULL,
    once INTEGER NOT NULL,   -- 1 for an invitation, 0 for the return code of a client without a key
    expires INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE keys (fingerprint TEXT PRIMARY KEY, seat TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE presence (seat TEXT PRIMARY KEY, expires INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE hosting (
    host TEXT NOT NULL, port INTEGER NOT NULL, fingerprint TEXT NOT NULL, expires INTEGER NOT NULL
);
-- Runs in the transaction that revokes a seat, so that no later seat with its id inherits credentials.
CREATE TRIGGER revoked AFTER DELETE ON objects WHEN old.kind = 'seat' BEGIN
    DELETE FROM codes WHERE seat = old.id;
    DELETE FROM keys WHERE seat = old.id;
    DELETE FROM presence WHERE seat = old.id;
END;
"""


def create_token() -> int:
    return int.from_bytes(os.urandom(8), signed=True)
