-- The PD repository: Table 1 of the paper. Lists of people, and attributes, are JSON.

-- `tag` is free text for the application.
CREATE TABLE groups (name TEXT PRIMARY KEY, tag TEXT) STRICT;

-- The people and the SI map. `name` is NULL for a contact who is in no group.
-- `platform` and `export` say which import brought a row in; NULL, that the user did.
CREATE TABLE members (name TEXT, person TEXT NOT NULL, platform TEXT, export TEXT) STRICT;

-- The objects, their attributes and the share history, oldest first. No post's text is kept.
CREATE TABLE posts (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    subjects TEXT NOT NULL,
    attributes TEXT NOT NULL,
    shared_with TEXT NOT NULL,
    hidden_from TEXT NOT NULL,
    exceptions TEXT NOT NULL
) STRICT;

-- The conflicts: the user's own, and the learned ones.
CREATE TABLE rules (
    about TEXT NOT NULL,
    hidden_from TEXT NOT NULL,
    attributes TEXT NOT NULL,
    own INTEGER NOT NULL,
    UNIQUE (about, hidden_from, attributes, own)
) STRICT;

-- One row. Each change raises `revision`; the learned rules are current if `learned_at` equals it.
CREATE TABLE state (
    revision INTEGER NOT NULL,
    learned_at INTEGER NOT NULL,
    slack TEXT NOT NULL,
    settings TEXT NOT NULL
) STRICT;

INSERT INTO state VALUES (0, 0, '[0, 0]', '{}');
