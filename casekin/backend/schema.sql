-- Format 2. Large values have tables of their own, so that a filter reads only small rows.
CREATE TABLE IF NOT EXISTS cases (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    fingerprint TEXT NOT NULL,  -- equal for two copies of one judgment
    court TEXT,
    court_level TEXT,
    case_number TEXT,
    date TEXT
);
CREATE INDEX IF NOT EXISTS cases_by_fingerprint ON cases (fingerprint);
CREATE INDEX IF NOT EXISTS cases_by_number ON cases (case_number);

CREATE TABLE IF NOT EXISTS texts (
    key INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
    record TEXT NOT NULL,
    text TEXT NOT NULL
);
-- What the file held, so that a later casekin can read it again: zlib of JSON.
CREATE TABLE IF NOT EXISTS originals (
    key INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
    document BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS sources (
    key INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    file TEXT NOT NULL,
    digest TEXT NOT NULL,  -- of the document as it was read
    source TEXT NOT NULL,  -- the file, and the row in it
    PRIMARY KEY (key, file, digest)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sources_by_digest ON sources (digest);

-- Names, charges, causes, provisions and precedents by which a case is looked up or filtered.
CREATE TABLE IF NOT EXISTS tags (
    key INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    tag TEXT NOT NULL,
    PRIMARY KEY (key, tag)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS tags_by_tag ON tags (tag);

-- Words and graph nodes. A sparse row is a blob of (id: int32, value: float32), little-endian.
CREATE TABLE IF NOT EXISTS vocabulary (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE IF NOT EXISTS terms (
    key INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
    counts BLOB NOT NULL
);
-- Entities and relations, as JSON. `llm` is null until an LLM has read the case.
CREATE TABLE IF NOT EXISTS extractions (
    key INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
    rules TEXT NOT NULL,
    llm TEXT
);
-- What the current models make of a case. Emptied when they are trained again.
CREATE TABLE IF NOT EXISTS features (
    key INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
    vector BLOB NOT NULL,
    nodes BLOB NOT NULL,
    points BLOB  -- the words of the issues and the reasoning; format 1 lacks it
);

CREATE TABLE IF NOT EXISTS articles (
    act TEXT NOT NULL,
    article TEXT NOT NULL,
    edition TEXT NOT NULL,
    in_force TEXT NOT NULL,
    headings TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (act, article, edition)
);
CREATE TABLE IF NOT EXISTS article_extractions (
    act TEXT NOT NULL,
    provision TEXT NOT NULL PRIMARY KEY,
    llm TEXT NOT NULL
);

-- JSON: the jurisdiction, the LLM, the current generation's folders, and the changes since it.
CREATE TABLE IF NOT EXISTS state (name TEXT PRIMARY KEY, value TEXT NOT NULL);
