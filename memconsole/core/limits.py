"""Limits on what comes in. docs/limits.md lists the main ones, and refers to this file for the rest."""

TEXT_CHARS = 20_000
EVENT_CHARS = 500_000  # with its scaffolding. What is left of it must be within TEXT_CHARS.
RECALL_CHARS = 500_000  # a query can be a whole prompt
QUERY_CHARS = 2_000  # a probe's question, and a search on a page
NAME_CHARS = 200  # keys, tags, authors and the parts of a scope
REF_CHARS = 1_000
SOURCES_PER_MEMORY = 100
TAGS_PER_MEMORY = 50
METADATA_CHARS = 16_000
METADATA_DEPTH = 16
# Of each version in a check. Both are held in memory, with every word of every claim that differs.
CHECK_BYTES = 20 * 2**20
MEMORIES_PER_WRITE = 1_000
EVENTS_PER_WRITE = 200
MEMORIES_PER_SNAPSHOT = 50_000
OPERATIONS_PER_CHANGESET = 200
MEMORIES_PER_OPERATION = 100
PROBES_PER_WRITE = 3  # that the writer attaches to a memory
PARTS_PER_PROBE = 10  # wordings, and claims
RECALL_RESULTS = 100
EXCEPTIONS_PER_RESULT = 10
CHANNELS_PER_SPACE = 20
MUTANTS, MOST_MUTANTS = 10, 100  # of each kind in one measurement: by default, and at most
SEED = 999_999
REQUEST_BYTES = 20 * 2**20  # uploads too
IMPORT_BYTES = 200 * 2**20
IMPORT_FILES = 20_000
UPLOAD_NOTES = 5_000  # an upload is embedded while the browser waits; larger imports go through the command
UPLOAD_FILES = 1_000
REQUESTS_PER_MINUTE = 60_000  # per key
SIGN_INS_PER_MINUTE = 10  # per user name
