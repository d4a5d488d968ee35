"""How a day is spelled in English, as parts of patterns that ignore case. The names are those that dateutil reads."""

from dateutil.parser import parserinfo

# Each with its spellings, of which the last is in full: ["sep", "sept", "september"].
MONTHS = [[name.lower() for name in names] for names in parserinfo.MONTHS]
WEEKDAYS = [[name.lower() for name in names] for names in parserinfo.WEEKDAYS]

MONTH = rf"(?:{'|'.join(name for names in MONTHS for name in names)})\b\.?"
# People cut a weekday anywhere: Thu, Thur, Thurs.
WEEKDAY = rf"(?:{'|'.join(full[:end] for _, full in WEEKDAYS for end in range(3, len(full) + 1))})\b\.?"
_DAY, YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:19|20)\d\d"

YEARLESS = rf"{_DAY} (?:of )?{MONTH}|{MONTH} {_DAY}"
# With one reading, unlike 03/04/2026.
DATE = (
    rf"{YEAR}(?:-\d\d?-|/\d\d?/|\.\d\d?\.|_\d\d_|年\d\d?月)\d\d?日?|{YEAR}[ -]{MONTH}[ -]\d\d?"
    rf"|(?:{_DAY}\.?[ -](?:of )?{MONTH}|{MONTH} {_DAY})(?:, ?|[ -]){YEAR}"
)
