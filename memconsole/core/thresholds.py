"""Every cut-off on a model's score or on a likeness, with where its value came from.

They hold for the default models. Sizes and rates are in `limits`.
"""

# --- Comparing claims. The first four were chosen as docs/judge.md says. The rest were set by judgement.

# How surely a claim's worst word is unsaid. Between the two, the answer is "unsure".
MAY_BE_UNSAID, UNSAID = 0.6, 0.9
# A passage is refused for any one of its claims, so that false alarms add up.
MAY_BE_UNSAID_IN_A_PASSAGE = 0.75
# If a passage's worst claim is between these, the large judge reads it again.
DOUBTED = (0.5, 0.97)
# The multilingual model names no words, and is lenient. A claim must follow by it this surely.
FOLLOWS_IN_ANOTHER_LANGUAGE = 0.9
# A claim is lost, and not weakened, if this share of its words is omitted. The second is for one with no clear heir.
MOSTLY, LARGELY = 0.7, 0.35
# By `premises.Ranked.likeness`. The judge is not asked about texts that are less alike than the first.
# A sentence that is less alike than the second is no clear heir to the claim.
RELATED, RECOGNISABLE = 0.2, 0.45
# With a smaller share of its words anywhere, and no clear heir, a claim has left no trace. In a real compaction, the
# judge took 23 of 557 such claims that also lacked something exact for edited, and none was.
A_TRACE = 0.4
# A sentence tells of a claim if it brings this share of its words, beyond those that closer ones have.
TELLING = 0.25
# A claim's heading counts for this much of its words. More, and a long sentence on the heading's topic beats its heir.
HEADING_SHARE = 0.3
# Beside the worst word of a claim, those that score this share of it are named too.
NAMED_SHARE = 0.6
IN_DOUBT, LEFT_OUT = 0.02, 0.7

# --- Exact values and languages. Set by judgement, and held by the cases in tests/text and tests/engine.

# Two names this alike by difflib's ratio are one name spelled otherwise. Mira and Mara just are.
LOOKALIKE = 0.75
HYPHENATED_LOOKALIKE = 0.9  # orders-api and order-api, but not re-entrant and re-entering
# The judge also confuses rare words that are only this alike, such as the names of two drugs.
RARE_LOOKALIKE = 0.5
# Sentences this alike are one sentence, edited.
SAME_FRAME = 0.6
# With no more of its words outside the dictionary than this, a text is English, and the identifier is not loaded.
SURELY_ENGLISH = 0.3
# With no more than this, the rules for English wording are applied to it.
MOSTLY_ENGLISH = 0.5
# The identifier names some language for any string of jargon, but not surely, and with English among its first few.
SURE_OF_LANGUAGE, RUNNERS_UP = 0.5, 4
IDENTIFIED = 0.25  # related languages share the rest

# --- Following claims, and patches. Set by judgement.

# A sentence from elsewhere is read only if it has this share of the words that a claim is missing.
MAY_SUPPLY = 0.5
# Between sentences that share about as much, the one in the claim's own place is the likelier heir.
SAME_PLACE_BONUS = 0.15
# How likely it must be that the new sentence answers the old one's question, given that its writer calls it an update.
# Between the two, a person is asked.
PERHAPS_ANSWERS, ANSWERS = 0.1, 0.6
# Two sentences have one frame if this share of the shorter's tokens stands in the other, in order.
SHARED_FRAME = 0.5
# A rule with less than this share of its words in the episodes is about something else.
ABOUT_THEM = 0.3

# --- Relating two claims. Chosen with the stories of docs/benchmarks.md in view.

# Below this, the classifier protects mostly ordinary facts, whose updates would then wait for a person.
PROTECTED = 0.85
# What is this surely a log entry, a task or a status may give way in silence.
SURELY_TRANSIENT = 0.8
# The classifier nominates a conflict, read either way round, and the entailment model must see a contradiction too.
# Each errs alone: the one over an announcement of anything else, and the other over any two values.
CONFLICTS, CONTRADICTS = 0.7, 0.5
# If the classifier is less sure of the other way round than that, the entailment model must be this sure of both.
FLATLY_CONTRADICTS = 0.75
# The entailment model takes one sentence to deny another if that is likelier than not.
DENIES = 0.5
# For settling a conflict with nobody asked, by both models and both ways round.
SURELY_CONFLICTS = 0.98
# With a smaller share of the older's words, the newer is found only by way of the older, which must therefore stay.
NAMES_ITS_SUBJECT = 1 / 3
# A plain second value scores under 0.07 as an announcement, and one that tells of its change over 0.2.
ANNOUNCES = 0.15
# Where missing one would be the worse mistake.
MAY_DENY = 0.2
# How likely it must be that one claim says all of the other, for the comparator to be asked.
MAY_REPEAT = 0.5
# How likely it must be that a sentence says the same under its new heading.
ONLY_REFILED = 0.5
# An exception is returned with its rule from then on.
EXCEPTS = 0.9
# The multilingual model finds a contradiction between any two subjects, so the claims must also open alike.
# In Chinese these many characters are a whole name.
CONTRADICTS_IN_ANOTHER_LANGUAGE, OPENING_CHARS = 0.8, 3

# --- What may be cleaned. Set by judgement, but where a comment names the data.

# Of their sentences, each claim is read beside this many of the closest, if their cosine reaches the floor. That found
# 23 of the 24 updates in the tuning stories. Its twins do not count, or they would crowd out the rest.
CLOSEST, NEIGHBOUR_FLOOR, TWIN_COSINE = 2, 0.27, 0.85
# Two long notes on one theme have dozens of sentences over the usual floor: 1,551 pairs in 70 of an agent's lessons.
# Between such notes, only sentences that are nearly the same are read.
LONG_NOTE_CLAIMS, FLOOR_BETWEEN_LONG_NOTES = 6, 0.7
# A changed value moves a short sentence a long way, and one of this many content words little. In 20 KB of an agent's
# lessons, two thirds of the reading went on pairs of these under this floor, and found nothing.
LONG_CLAIM_WORDS, FLOOR_BETWEEN_LONG_CLAIMS = 10, 0.6
# Nobody is asked about a repeat, so the entailment model must be this sure too. The judge and the classifier are
# one network, and tend to err together.
SURELY_FOLLOWS = 0.9
# What can only be inferred from a longer sentence is no longer found by its own words. So the keeper has this share of
# them, or else says hardly more.
SPELLED_OUT, MAY_FOLLOW_BACK = 0.75, 0.25
# With fewer still, it says the very same. Of ten such folds in LoCoMo's notes, nine were less sure, and most lossy.
OWN_WORDS, FOLLOWS_BACK = 0.5, 0.98
ROUTINE_COSINE = 0.5  # cosine with the typical entry. Only these are put to the judge.
SURELY_ROUTINE = 0.9  # an incident taken for routine would be lost, so the judge must be sure
STEADY = 0.7  # a figure that stays the same from one entry to the next this often is a setting, and else a counter
CLUSTER_COSINE = 0.6  # cosine with the cluster's first memory
SAME_SENTENCE = 0.5  # the share of a quote's words that its episode has
PATTERN_COSINE = 0.6  # cosine
# A rewrite that saves less is not worth the risk that the judge has missed something.
LEAST_SAVED_IN_A_RUN = 0.1
# Only memories this like a new one are read as entries. Times and counters move a short line's vector a long way.
LOG_ENTRY_COSINE = 0.6
# Memories this similar count as one topic.
TOPIC_COSINE = 0.6
# A rewrite that saves less is not worth the risk that the judge has missed something.
LEAST_SAVED_IN_A_FILE = 0.05
# A reply with fewer of the passage's words is no try at it: a notice to sign in, say.
LEAST_SHARED = 0.25

# --- Recall. The weights were tuned on LoCoMo, and the rest set by judgement, but where a comment names the data.

UNANSWERED = 0.4  # of the query's words
HOP_MEANING = 0.08  # the least that the second step must have to do with the question
# The classifier reads a query that is this like a request for all that is known. Of its training examples, 98% of such
# requests are, and a tenth of the questions that were written to look like one.
OVERVIEW_COSINE = 0.3
# What the rest counts for, beside the questions and the two ends.
BACKGROUND = 0.7
# BM25's length discount for a term that occurs once, as nearly all do in a note: k1 * b / (1 + k1).
LENGTH_DISCOUNT = 0.2
# Keywords already count a name's words. This only prefers the whole name, or an alias, to a part of it.
ENTITY_WEIGHT = 0.03
DATE_WEIGHT = 0.15
# Below this, a memory shares no telling word with the query and is only vaguely on its topic.
RELEVANCE_FLOOR = 0.15
# If the store has never heard of what the query names, what it says of others like it is no answer.
STRANGER_FLOOR = 0.45
# A sentence of a long memory counts a little less than a memory that says only that.
SENTENCE_WEIGHT = 0.9
# The share that a memory loses if the query says "I", and its own "I" is a character, a letter's or the assistant's.
BORROWED_VOICE = 0.5
# Of what one speaker said on a point, the latest comes first if it scores this share of the best and is this alike.
# Both were set by judgement, and checked on LongMemEval's updates.
RESTATED_SHARE, RESTATED_COSINE = 0.7, 0.5

# --- The guard and `check`. Set by judgement, with benchmarks/edits.txt in view.

# A stretch that is cut to less than this share of its length was shortened, whatever else it gained.
SHORTENED = 0.85
# One new sentence may stand in the place of this many that go, whatever it is about.
STANDS_FOR = 3
# The cosine of two sentences on one subject.
SAME_SUBJECT = 0.35
# An entry whose heading went is gone if new text carries no more than this share of its claims. Of a long entry, some
# sentence always resembles one that stays.
TRACES = 0.2

# --- Probes and trials. Set by judgement.

ANSWER_SHARE = 0.5  # of its words. With fewer in the sentence, the question is about something else.
# A question that copies more words in a row, or has more of the claim's words, would find it under any ranking.
COPIED_WORDS, COPIED_SHARE = 4, 0.7
# It asks the judge only about memories this like the claim, or every new probe would cost a reading.
MAY_IMPLY = 0.7
# A case with this share of the rule's words has the rule in it, and is not held out.
GIVES_IT_AWAY = 0.8
# A weak model writes "task1" for a case, and replies by reading the rule back. Neither shows anything.
FEWEST_WORDS, READ_BACK = 2, 0.2

# --- Conversations and screening. Chosen on model-written examples.

# How likely the classifier must find an act. What is taken for filler is gone, so that must be surer, and short.
AN_ACT, SURELY_FILLER, FILLER_WORDS = 0.6, 0.8, 4
# Outside a chat, the classifier reads a note for a secret if it is this like one that tells one, and must be this sure.
# Four in five of its examples are that like one, and one real line in forty.
SECRET_COSINE, SURELY_SECRET = 0.3, 0.9
PART_OF_A_SECRET = 0.1  # of the score of its likeliest word
# For the small network that screens every text: a secret has one word that is this likely, and takes in the neighbours
# that might be part of it.
LIKELY_SECRET, POSSIBLY_SECRET = 0.4, 0.02
# A memory is put up for forgetting if it scores this much for the request, and this share of the best.
REQUESTED_SCORE, REQUESTED_SHARE = 0.25, 0.8

# --- Evidence and erasure. Set by judgement.

LOW_CONFIDENCE = 0.5
# A quote is in the speaker's own words. It is called no support only if it disagrees, or shares less than this.
MIN_QUOTED = 0.5
# A text retells a claim if it has all its names and figures, and this share of its words.
RETOLD = 0.6
