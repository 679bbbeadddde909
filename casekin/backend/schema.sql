-- Format 3. Large values have tables of their own, so that a filter reads only small rows.
CREATE TABLE IF NOT EXISTS cases (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    fingerprint TEXT NOT NULL,  -- equal for two copies of one judgment
    court TEXT,
    case_number TEXT
);
CREATE INDEX IF NOT EXISTS cases_by_fingerprint ON cases (fingerprint);
CREATE INDEX IF NOT EXISTS cases_by_number ON cases (case_number);

-- Blobs are compressed, as packing.py says.
CREATE TABLE IF NOT EXISTS texts (
    key INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
    record BLOB NOT NULL,
    text BLOB NOT NULL
);
-- What the file held, so that a later casekin can read it again.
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

-- The values by which a case is filtered, counted and looked up.
CREATE TABLE IF NOT EXISTS fields (
    key INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    field TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (key, field, value)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS fields_by_value ON fields (field, value);

-- The place of every token of each text, for exact terms. A row's id is its case's key.
CREATE VIRTUAL TABLE IF NOT EXISTS tokens USING fts5(
    parties, facts, reasoning, verdict, holding, rest,
    content = '', tokenize = 'ascii'
);

-- Words, graph nodes and the values of facets, by number. Then the counts of each case's words.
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
-- During a change: the cases that no segment has yet, and those that one has to lose.
CREATE TABLE IF NOT EXISTS unindexed (key INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE);
CREATE TABLE IF NOT EXISTS departed (key INTEGER PRIMARY KEY);

CREATE TABLE IF NOT EXISTS articles (
    act TEXT NOT NULL,
    article TEXT NOT NULL,
    edition TEXT NOT NULL,
    in_force TEXT NOT NULL,
    headings TEXT NOT NULL,
    text BLOB NOT NULL,
    status TEXT,  -- of the edition, where its file says
    PRIMARY KEY (act, article, edition)
);
CREATE TABLE IF NOT EXISTS article_extractions (
    act TEXT NOT NULL,
    provision TEXT NOT NULL PRIMARY KEY,
    llm TEXT NOT NULL
);

-- The cases on which the default models are not trained.
CREATE TABLE IF NOT EXISTS held_out (id TEXT PRIMARY KEY) WITHOUT ROWID;
-- One row of JSON.
CREATE TABLE IF NOT EXISTS manifest (value TEXT NOT NULL);
INSERT INTO manifest SELECT '{}' WHERE NOT EXISTS (SELECT 1 FROM manifest);
