CREATE TABLE session_marks (
    number INTEGER PRIMARY KEY, session TEXT, key TEXT, value TEXT, UNIQUE (session, key)
);

CREATE TABLE handoffs (
    session TEXT PRIMARY KEY, host TEXT, project TEXT, time TEXT, transcript TEXT, due INTEGER, items TEXT
);
CREATE TABLE handoff_additions (session TEXT, time TEXT, text TEXT);
CREATE TABLE handoff_offers (
    project TEXT, receiver TEXT, status TEXT, time TEXT, packet TEXT, PRIMARY KEY (project, receiver)
);

CREATE TABLE approved_checks (digest TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE shelved_lessons (path TEXT PRIMARY KEY, status TEXT, text TEXT, operation TEXT);
CREATE TABLE imported_lessons (store TEXT, path TEXT, status TEXT, PRIMARY KEY (store, path));
CREATE TABLE lesson_steps (number INTEGER PRIMARY KEY, project TEXT, name TEXT, target TEXT);
