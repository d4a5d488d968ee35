import json

from memconsole.files.formats.files import parse
from memconsole.files.formats.folders import File


def parsed(name, content, mapping=None):
    """Content that is no string is saved as JSON, or as JSON Lines if the name says so."""
    if not isinstance(content, str):
        content = "\n".join(map(json.dumps, content)) if name.endswith(".jsonl") else json.dumps(content, indent=1)
    return parse(File(name, content.encode()), mapping)


def texts(name, content, mapping=None):
    return [row.note.text if row.note else row.refusal for row in parsed(name, content, mapping).rows]
