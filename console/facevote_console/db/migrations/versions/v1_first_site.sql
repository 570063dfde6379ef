CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Secrets that a browser or a program shows are kept only as hashes.
CREATE TABLE accounts (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, key TEXT NOT NULL UNIQUE, role TEXT NOT NULL,
    password TEXT
);
CREATE TABLE sessions (
    id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE,
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    browser TEXT NOT NULL, created REAL NOT NULL, used REAL NOT NULL
);
CREATE TABLE tokens (
    id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, name TEXT NOT NULL, role TEXT NOT NULL,
    created REAL NOT NULL
);
CREATE TABLE links (
    hash TEXT PRIMARY KEY, purpose TEXT NOT NULL, expires REAL NOT NULL,
    account TEXT REFERENCES accounts ON DELETE CASCADE,
    person TEXT REFERENCES people ON DELETE CASCADE
);
CREATE TABLE guesses (key TEXT NOT NULL, stamp REAL NOT NULL);
CREATE INDEX guesses_by_key ON guesses (key, stamp);

-- `starts` and `ends` are kept as typed, and read in the site's time zone.
CREATE TABLE people (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, key TEXT NOT NULL UNIQUE,
    revoked INTEGER NOT NULL DEFAULT 0, starts TEXT, ends TEXT,
    consent TEXT, consented REAL, declined INTEGER NOT NULL DEFAULT 0, created REAL NOT NULL,
    former TEXT,  -- the hash of the name that a door knew them by before it had a console
    held INTEGER NOT NULL DEFAULT 0  -- revoked by a restore, for an owner to look at
);
CREATE INDEX people_by_former ON people (former) WHERE former IS NOT NULL;
CREATE TABLE keys (
    id TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,  -- pin, duress or card
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    length INTEGER, ending TEXT, created REAL NOT NULL  -- a PIN's length; a card's last digits
);
CREATE INDEX keys_by_person ON keys (person);
CREATE TABLE passes (
    id TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
    starts REAL NOT NULL, ends REAL NOT NULL, doors TEXT NOT NULL, once INTEGER NOT NULL,
    used INTEGER NOT NULL DEFAULT 0, withdrawn INTEGER NOT NULL DEFAULT 0, created REAL NOT NULL
);
CREATE TABLE erased (id TEXT PRIMARY KEY, former TEXT) WITHOUT ROWID;

CREATE TABLE groups (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, key TEXT UNIQUE,
    owner TEXT REFERENCES people ON DELETE CASCADE,  -- in place of a name: one person's own hours
    hours TEXT NOT NULL, starts TEXT, ends TEXT, rests_on_holidays INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE memberships (
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    grp INTEGER NOT NULL REFERENCES groups ON DELETE CASCADE, PRIMARY KEY (person, grp)
) WITHOUT ROWID;
CREATE INDEX memberships_by_group ON memberships (grp);
CREATE TABLE admissions (
    door TEXT NOT NULL REFERENCES doors ON DELETE CASCADE,
    grp INTEGER NOT NULL REFERENCES groups ON DELETE CASCADE, PRIMARY KEY (door, grp)
) WITHOUT ROWID;
CREATE TABLE holidays (day TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE doors (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, key TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL DEFAULT 'waiting',  -- then 'paired', then 'unpaired'
    code TEXT UNIQUE, code_expires REAL, secret BLOB, bearer TEXT UNIQUE,
    locked_down INTEGER NOT NULL DEFAULT 0, zone TEXT, model TEXT,
    modes TEXT NOT NULL DEFAULT '{}', infrared_with_pin INTEGER NOT NULL DEFAULT 1,
    seen REAL, version TEXT, has_revision TEXT, has_model TEXT,
    has_number INTEGER NOT NULL DEFAULT 0,  -- the last change that it is known to have
    must_reconcile INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE answers (
    id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, visits INTEGER NOT NULL,
    person TEXT REFERENCES people ON DELETE CASCADE, stamp REAL NOT NULL, actor TEXT NOT NULL
);
CREATE TABLE kept_out (
    id TEXT PRIMARY KEY, created REAL NOT NULL, review REAL NOT NULL,
    answer INTEGER REFERENCES answers ON DELETE CASCADE
);
CREATE TABLE photos (
    id TEXT PRIMARY KEY, file TEXT NOT NULL,
    person TEXT REFERENCES people ON DELETE CASCADE,
    kept_out TEXT REFERENCES kept_out ON DELETE CASCADE,
    answer INTEGER REFERENCES answers ON DELETE CASCADE,
    is_aligned INTEGER NOT NULL, is_pending INTEGER NOT NULL, faces INTEGER NOT NULL,
    created REAL NOT NULL
);
CREATE INDEX photos_by_person ON photos (person, is_pending);
CREATE INDEX photos_by_kept_out ON photos (kept_out) WHERE kept_out IS NOT NULL;
CREATE INDEX photos_pending ON photos (person) WHERE is_pending;
CREATE TABLE thumbnails (photo TEXT PRIMARY KEY REFERENCES photos ON DELETE CASCADE, jpeg BLOB NOT NULL);
CREATE TABLE findings (
    kind TEXT NOT NULL, person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    other TEXT REFERENCES people ON DELETE CASCADE
);
-- A face that is revoked under one name does not get in under another.
CREATE VIEW barred AS
    SELECT findings.person AS id FROM findings JOIN people ON people.id = other
    WHERE kind = 'same person' AND revoked
    UNION SELECT other FROM findings JOIN people ON people.id = person
    WHERE kind = 'same person' AND revoked;

CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, door TEXT NOT NULL REFERENCES doors,
    row INTEGER NOT NULL, time TEXT NOT NULL,
    stamp REAL NOT NULL,  -- `time`, or when it came if that cannot be true
    topic TEXT NOT NULL, event TEXT NOT NULL, code TEXT NOT NULL, reason TEXT NOT NULL,
    person TEXT REFERENCES people ON DELETE CASCADE,
    nearest TEXT REFERENCES people ON DELETE SET NULL,
    name TEXT, nearest_name TEXT,  -- a guest's, or of someone whom the site does not have
    other_id TEXT,  -- the door's id for that name: a pass's, or one that a restore forgot
    received REAL NOT NULL DEFAULT 0,  -- 0 if it was imported
    score REAL, model TEXT NOT NULL, replay INTEGER NOT NULL, frame INTEGER,
    UNIQUE (door, row, time)
);
CREATE INDEX events_by_time ON events (stamp);
CREATE INDEX events_by_topic ON events (topic, stamp, event, code);
CREATE INDEX events_by_door ON events (door, stamp, topic, event, code);
CREATE INDEX events_by_code ON events (code, stamp, topic, event);
CREATE INDEX events_by_kind ON events (event, stamp, topic, code);
CREATE INDEX events_by_person ON events (person, stamp) WHERE person IS NOT NULL;
CREATE INDEX events_by_nearest ON events (nearest) WHERE nearest IS NOT NULL;
CREATE INDEX events_by_name ON events (name, nearest_name)
    WHERE name IS NOT NULL OR nearest_name IS NOT NULL;
CREATE INDEX events_by_other_id ON events (other_id) WHERE other_id IS NOT NULL;
CREATE TABLE snapshots (
    event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE, stamp REAL NOT NULL,
    is_doubtful INTEGER NOT NULL, face INTEGER,  -- the first visit that showed the same face
    answer INTEGER REFERENCES answers ON DELETE SET NULL,
    ruled_out INTEGER REFERENCES answers ON DELETE SET NULL,
    jpeg BLOB NOT NULL, descriptor BLOB
);
CREATE INDEX snapshots_by_time ON snapshots (stamp);
CREATE INDEX snapshots_by_answer ON snapshots (answer, is_doubtful, event, face);

-- `what` never holds a person's name: "{}" stands for it. `detail` may, and is erased with them.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, number INTEGER NOT NULL, stamp REAL NOT NULL,
    actor TEXT NOT NULL, what TEXT NOT NULL, person TEXT, door TEXT, detail TEXT,
    shuts_out INTEGER NOT NULL
);
CREATE INDEX changes_by_number ON changes (number);
CREATE INDEX changes_by_person ON changes (person) WHERE person IS NOT NULL;
CREATE INDEX changes_that_shut_out ON changes (number) WHERE shuts_out;
CREATE TABLE webhooks (
    id TEXT PRIMARY KEY, url TEXT NOT NULL, secret TEXT NOT NULL, topics TEXT NOT NULL,
    sent INTEGER NOT NULL, failure TEXT  -- the last event that is dealt with
);
CREATE TABLE backups (stamp REAL NOT NULL, actor TEXT NOT NULL);

INSERT INTO groups (id, name, key, hours) VALUES (1, 'Members', 'members', '["always"]');
