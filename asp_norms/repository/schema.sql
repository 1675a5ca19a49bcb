-- The PD repository: Table 1 of the paper. This is schema 2.

-- `tag` is free text for the application.
CREATE TABLE IF NOT EXISTS groups (name TEXT PRIMARY KEY, tag TEXT) STRICT;

-- The contacts and the SI map. `name` is NULL for a contact who is in no group.
-- `platform` and `export` say which import brought a row in; NULL, that the user did.
CREATE TABLE IF NOT EXISTS members (
    name TEXT, person TEXT NOT NULL, platform TEXT, export TEXT
) STRICT;

-- Everyone on whom the history has a decision.
CREATE TABLE recipients (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE) STRICT;

-- The objects, their attributes and the share history, oldest first. No post's text is kept.
-- `subjects` and `attributes` are JSON. The three lists hold numbers of `recipients`, as the
-- differences between neighbours: little-endian 32-bit integers, compressed with zlib.
-- `source` is a digest of the record that an import read: empty if unknown, NULL if not imported.
CREATE TABLE posts (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    subjects TEXT NOT NULL,
    attributes TEXT NOT NULL,
    date TEXT,
    note TEXT NOT NULL,
    source TEXT,
    shared_with BLOB NOT NULL,
    hidden_from BLOB NOT NULL,
    exceptions BLOB NOT NULL
) STRICT;

-- The user's own rules, and the learned ones. `rule` is the arguments of `Rule`, as JSON.
CREATE TABLE rules (rule TEXT NOT NULL, own INTEGER NOT NULL, UNIQUE (rule, own)) STRICT;

-- One row. Each change raises `revision`; the learned rules are current if `learned_at` equals it.
-- `slack` and `price` describe those rules. `slack`, `settings` and `taxonomy` are JSON.
CREATE TABLE state (
    revision INTEGER NOT NULL,
    learned_at INTEGER NOT NULL,
    slack TEXT NOT NULL,
    settings TEXT NOT NULL,
    price INTEGER NOT NULL,
    taxonomy TEXT NOT NULL
) STRICT;

INSERT INTO state VALUES (0, 0, '[0, 0]', '{}', 0, '{}');
