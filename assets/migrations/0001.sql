-- Rows are only ever added, except in `draft`, while a delivery is staged, and when `prune` empties `part.data`.
-- Each `body` is JSON. The event that stores a row holds its hash.

CREATE TABLE store (id TEXT NOT NULL) STRICT;

CREATE TABLE event (
    seq   INTEGER PRIMARY KEY,
    body  TEXT NOT NULL,
    hash  TEXT NOT NULL,
    batch TEXT AS (body ->> 'batch')
) STRICT;
CREATE INDEX event_by_batch ON event (batch);

CREATE TABLE contract (
    id      INTEGER PRIMARY KEY,
    hash    TEXT NOT NULL UNIQUE,
    body    TEXT NOT NULL
) STRICT;

CREATE TABLE batch (
    id      INTEGER PRIMARY KEY,
    dataset TEXT NOT NULL COLLATE NOCASE,
    name    TEXT NOT NULL COLLATE NOCASE,
    UNIQUE (dataset, name)
) STRICT;

-- `batch` and `body` are null while the delivery is staged.
CREATE TABLE delivery (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    batch  INTEGER REFERENCES batch,
    body   TEXT,
    sha256 TEXT AS (body ->> 'sha256')
) STRICT;
CREATE INDEX delivery_by_batch ON delivery (batch);
CREATE INDEX delivery_by_hash ON delivery (sha256);

-- Revision 0 is the part as delivered; a later one replaces it from that revision on.
CREATE TABLE part (
    delivery INTEGER NOT NULL REFERENCES delivery,
    kind     TEXT NOT NULL,
    number   INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    hash     BLOB NOT NULL,
    data     BLOB,
    UNIQUE (delivery, kind, number, revision)
) STRICT;
CREATE INDEX part_by_revision ON part (delivery, revision, kind, number, hash);

CREATE TABLE revision (
    id       INTEGER PRIMARY KEY,
    batch    INTEGER NOT NULL REFERENCES batch,
    number   INTEGER NOT NULL,
    delivery INTEGER NOT NULL REFERENCES delivery,
    -- The state, counts, totals and time again, so that a list of batches parses no status.
    brief    TEXT NOT NULL,
    body     TEXT NOT NULL,
    UNIQUE (batch, number)
) STRICT;

CREATE TABLE proposal (
    id       INTEGER PRIMARY KEY,
    batch    INTEGER NOT NULL REFERENCES batch,
    delivery INTEGER NOT NULL REFERENCES delivery,
    -- The hash of what was asked for, to tell a repeat.
    request  TEXT NOT NULL,
    returned INTEGER NOT NULL,
    body     TEXT NOT NULL,
    fixes    BLOB NOT NULL
) STRICT;
CREATE INDEX proposal_by_batch ON proposal (batch, request);

-- A proposal with no answer is open.
CREATE TABLE answer (
    id   INTEGER PRIMARY KEY REFERENCES proposal,
    body TEXT NOT NULL
) STRICT;

-- What approved fixes put in place of a raw value, for suggestions.
CREATE TABLE precedent (
    proposal INTEGER NOT NULL REFERENCES proposal,
    dataset  TEXT NOT NULL COLLATE NOCASE,
    "column" TEXT NOT NULL,
    raw      TEXT NOT NULL,
    text     TEXT NOT NULL,
    PRIMARY KEY (proposal, "column", raw, text)
) STRICT, WITHOUT ROWID;

-- The intent to publish. One with no release is finished by the next `publish`.
CREATE TABLE signoff (
    id       INTEGER PRIMARY KEY,
    batch    INTEGER NOT NULL REFERENCES batch,
    number   INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    body     TEXT NOT NULL,
    UNIQUE (batch, revision)
) STRICT;

CREATE TABLE release (
    id   INTEGER PRIMARY KEY REFERENCES signoff,
    body TEXT NOT NULL
) STRICT;

CREATE TABLE retraction (
    id       INTEGER PRIMARY KEY,
    batch    INTEGER NOT NULL REFERENCES batch,
    revision INTEGER NOT NULL,
    body     TEXT NOT NULL,
    UNIQUE (batch, revision)
) STRICT;

CREATE TABLE pruning (
    id INTEGER PRIMARY KEY REFERENCES delivery,
    at TEXT NOT NULL
) STRICT;

-- An account's newest row holds its roles; an empty list ends its membership.
CREATE TABLE membership (
    id      INTEGER PRIMARY KEY,
    account TEXT NOT NULL,
    roles   TEXT NOT NULL
) STRICT;

-- Which blocks may hold a value of the `unique` gate's columns. Matches are confirmed on the real values.
CREATE TABLE unique_key (
    hash     INTEGER NOT NULL,
    delivery INTEGER NOT NULL,
    block    INTEGER NOT NULL,
    PRIMARY KEY (hash, delivery, block)
) STRICT, WITHOUT ROWID;

CREATE TABLE draft (
    delivery INTEGER NOT NULL REFERENCES delivery,
    author   TEXT NOT NULL,
    steps    BLOB NOT NULL,
    PRIMARY KEY (delivery, author)
) STRICT;
