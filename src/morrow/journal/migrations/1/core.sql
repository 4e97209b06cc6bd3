CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE operations (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT, summary TEXT,
    role TEXT, via TEXT, session TEXT, time TEXT, project TEXT, proposal TEXT, batch TEXT, undoes TEXT,
    synced INTEGER
);
CREATE INDEX operations_by_proposal ON operations (proposal) WHERE proposal != '';

CREATE TABLE touches (
    operation TEXT, path TEXT, folder TEXT, name_key TEXT, before TEXT, after TEXT,
    undone_by TEXT NOT NULL DEFAULT '', PRIMARY KEY (operation, path)
) WITHOUT ROWID;
CREATE INDEX touches_by_name ON touches (name_key);

CREATE TABLE events (
    number INTEGER PRIMARY KEY, time TEXT, type TEXT,
    role TEXT, via TEXT, session TEXT, project TEXT, subject TEXT, names TEXT, operation TEXT UNIQUE
);

CREATE TABLE proposals (
    id TEXT PRIMARY KEY, status TEXT, role TEXT, via TEXT, session TEXT, project TEXT, why_waiting TEXT,
    created TEXT, repeats INTEGER, batch TEXT, folder TEXT, path TEXT, fingerprint TEXT, change TEXT,
    decisions INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX proposals_by_status ON proposals (status, folder);
CREATE INDEX proposals_by_fingerprint ON proposals (fingerprint);

CREATE TABLE notices (
    key TEXT PRIMARY KEY, receipt INTEGER, project TEXT, session TEXT, text TEXT, told INTEGER DEFAULT 0
);
CREATE INDEX notices_untold ON notices (told) WHERE NOT told;

CREATE TABLE deliveries (
    number INTEGER PRIMARY KEY, session TEXT, host TEXT, project TEXT, time TEXT, channel TEXT,
    given TEXT, left_out TEXT, in_context INTEGER DEFAULT 1
);
CREATE INDEX deliveries_by_session ON deliveries (session);

CREATE TABLE uses (path TEXT PRIMARY KEY, count INTEGER, last_given TEXT) WITHOUT ROWID;
CREATE TABLE uses_elsewhere (path TEXT PRIMARY KEY, count INTEGER, last_given TEXT) WITHOUT ROWID;

CREATE TABLE purges (number INTEGER PRIMARY KEY, id TEXT UNIQUE, description TEXT, finished INTEGER);

CREATE TABLE tool_calls (number INTEGER PRIMARY KEY, id TEXT, session TEXT);
