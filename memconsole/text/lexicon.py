"""The word lists behind reading a sentence. All are English and lower case."""

from memconsole.text.calendar import MONTHS, WEEKDAYS


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _spellings(text: str) -> dict[str, str]:
    """Maps each spelling to the first of its group, so "a b, c d" gives {a: a, b: a, c: c, d: c}."""
    return {word: group.split()[0] for group in text.split(",") for word in group.split()}


DETERMINERS = words("a an the this that these those my your his her its our their")
PRONOUNS = words(
    "i me we us you he him she it they them mine ours yours hers theirs myself ourselves yourself himself herself "
    "itself themselves"
)
PREPOSITIONS = words(
    "of in on at to for from by with about as into onto through throughout via per across along among around between "
    "within during like toward towards upon out up down off than alongside"
)
AUXILIARIES = words("am is are was were be been being do does did has have had having will shall ca wo s ll re ve d m")
FINITE_AUXILIARIES = words("am is are was were does did has had will shall")
CONNECTIVES = words(
    "and but yet so then also too both while whereas which who whom whose what where how why there here such very "
    "just really quite however because thus therefore please eg ie etc vs versus"
)
FUNCTION_WORDS = DETERMINERS | PRONOUNS | PREPOSITIONS | AUXILIARIES | CONNECTIVES

# A claim that opens with one of these leans on the sentence before it.
DEMONSTRATIVES = words("this these those that")
BACK_REFERENCES = words("he she it they his her its their") | DEMONSTRATIVES

# Words that limit or strengthen a statement.
QUALIFIERS = {
    "negation": words(
        "not no never none nobody nothing neither nor without avoid forbid prohibit ban disallow dislike lack unable"
    ),
    "hedge": words("might maybe perhaps possibly probably likely apparently reportedly seem appear suspect"),
    "part": words("some several few many"),
    "permission": words("may can could allow permit able optional optionally"),
    "obligation": words("must need require mandatory"),
    "advice": words("should recommend ought"),
    "universal": words("all always every everyone everybody everything everywhere each"),
    "exception": words("except exception unless apart aside excluding otherwise other else"),
    "contrast": words("instead rather"),
    "restriction": words("only solely exclusively"),
    "condition": words("if when whenever provided"),
    "alternative": words("or either"),
    "earlier": words("before prior until ahead"),
    "later": words("after following"),
    "more": words("above over more exceed greater beyond minimum"),
    "less": words("below under less fewer"),
    "limit": words("maximum max cap limit"),
}

QUALIFIER_PHRASES = {
    "used to": "past",
    "no longer": "negation",
    "have to": "obligation",
    "has to": "obligation",
    "at least": "more",
    "at most": "less",
    "up to": "less",
}

# A heading or a lead-in with one of these binds what stands under it.
BINDING_QUALIFIERS = words("negation obligation advice universal restriction condition earlier later")

# Words of headings that sort notes, and do not say what they are about. Neither the judge nor the embedder could
# tell "Memory Index" from "Staging", or "Daily Log" from "Log shipping".
FILING_WORDS = words(
    "memory note fact learning lesson rule convention preference decision context general misc miscellaneous "
    "summary overview log journal daily session recent current key core important archive index detail info "
    "information background update reminder gotcha tip pattern old new long term project user"
)

# Words that only introduce a value or prop up a noun ("make a payment").
LIGHT_WORDS = words("name call locate base use get make take give send currently now")

# Words that tie a statement to the day on which it was said.
RELATIVE_TIMES = words("today tonight yesterday tomorrow ago last next recently")

MAGNITUDES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
MAGNITUDE_LETTERS = {"k": 10**3, "K": 10**3, "M": 10**6, "bn": 10**9}

_CALENDAR = {name: names[-1] for names in (*MONTHS, *WEEKDAYS) for name in names}
_CALENDAR |= {f"{full}s": full for _, full in WEEKDAYS}

# Units and calendar words, apart from those that are more often other words.
UNITS = {name: full for name, full in _CALENDAR.items() if name not in ("may", "wed", "sat", "sun")} | _spellings(
    "millisecond milliseconds ms, second seconds sec secs, minute minutes min mins, hour hours hr hrs hourly,"
    "day days daily, night nights nightly, week weeks weekly, month months monthly, quarter quarters quarterly,"
    "year years yearly annual annually, morning mornings, afternoon afternoons, evening evenings,"
    "weekday weekdays, weekend weekends, spring, summer, autumn, winter,"
    "percent %, dollar dollars $ usd, euro euros € eur, pound pounds £ gbp, yen ¥ jpy,"
    "byte bytes, kb kilobyte kilobytes, mb megabyte megabytes, gb gigabyte gigabytes, tb terabyte terabytes,"
    "mg milligram milligrams, gram grams, kg kilogram kilograms kilo kilos, ml, litre litres liter liters,"
    "km kilometre kilometres kilometer kilometers, metre metres meter meters, mile miles, inch inches,"
    "today, yesterday, tomorrow"
)

# Marks whose loss changes what a line says: ticks, crosses and struck-out text.
MARKS = "✅✓✔☑⬜☐❌✗✘⚠"
