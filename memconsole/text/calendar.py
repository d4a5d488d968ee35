"""How days and times are spelled in English, as parts of patterns that ignore case. The names are dateutil's."""

from dateutil.parser import parserinfo

# Each with its spellings, of which the last is in full: ["sep", "sept", "september"].
MONTHS = [[name.lower() for name in names] for names in parserinfo.MONTHS]
WEEKDAYS = [[name.lower() for name in names] for names in parserinfo.WEEKDAYS]

# Each name is tried once, by its first three letters, since a search tries these at every word.
MONTH = "|".join(f"{names[0]}(?:{'|'.join(name[3:] for name in names[::-1])})" for names in MONTHS)
MONTH = rf"(?:{MONTH})\b\.?"
WEEKDAY = rf"(?:{'|'.join(f'{short}(?:{full[3:]}|r?s?)' for short, full in WEEKDAYS)})\b\.?"  # Tues, Thur and Thurs too
_DAY, YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:19|20)\d\d"

YEARLESS = rf"{_DAY} (?:of )?{MONTH}|{MONTH} {_DAY}"
# With one reading, unlike 03/04/2026.
DATE = (
    rf"{YEAR}(?:-\d\d?-|/\d\d?/|\.\d\d?\.|_\d\d_|年\d\d?月)\d\d?日?|{YEAR}[ -]{MONTH}[ -]\d\d?"
    rf"|(?:{_DAY}\.?[ -](?:of )?{MONTH}|{MONTH} {_DAY})(?:, ?|[ -]){YEAR}"
)

_TWELVE_HOUR = r"\s?[ap](?:\.m\.|\.?m\b)"
# As people say it, and as a log stamps it.
TIME_OF_DAY = rf"(?i:(?<![\w:.])(?:\d\d?(?:[:.]\d\d)?{_TWELVE_HOUR}|\d\d?:\d\d\b(?!:)|(?:noon|midnight)\b))"
CLOCK = rf"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:{_TWELVE_HOUR})?(?: ?(?:z|utc)\b)?|\d\d?{_TWELVE_HOUR}"
