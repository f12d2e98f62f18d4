-- The earlier tables are as they were. Blobs now name their fields and gates keep their figures as values, which 0.1.0
-- cannot read, so the new version number makes it refuse the store. Rows of format 1 stay as they are.

CREATE INDEX delivery_by_text ON delivery (body ->> 'text_hash');

-- Who is to deal with what is open in a batch. The batch is named in the body, since a day that is late has no row.
CREATE TABLE assignment (
    id   INTEGER PRIMARY KEY,
    body TEXT NOT NULL
) STRICT;

-- Days whose delivery is no longer waited for. The newest row that covers a day counts.
CREATE TABLE excuse (
    id   INTEGER PRIMARY KEY,
    body TEXT NOT NULL
) STRICT;

CREATE INDEX note_by_batch ON event (batch) WHERE body ->> 'event' = 'noted';

CREATE INDEX standing_fix ON proposal (batch) WHERE body ->> 'standing' IS NOT NULL;
CREATE INDEX use_of_standing_fix ON proposal (body ->> '$.applies.proposal');
CREATE INDEX reapplication ON proposal (batch) WHERE body ->> 'reapplies' IS NOT NULL;

-- Which blocks may hold a key, in a tree of pages for each scope. `unique_key` now only says which sets are whole.
CREATE TABLE key_page (
    scope INTEGER NOT NULL,
    node  INTEGER NOT NULL,
    data  BLOB NOT NULL
) STRICT;
CREATE INDEX key_page_by_node ON key_page (scope, node);

-- The reference lists that contracts name. Each is a JSON array in a zstd frame, under the SHA-256 of that JSON.
CREATE TABLE list (
    id   INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    data BLOB NOT NULL
) STRICT;
