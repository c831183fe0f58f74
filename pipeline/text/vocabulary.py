"""The English words by which headings and asides are told from statements."""

import re

_WORD = re.compile(r"[^\W_]+(?:['’][a-z]{1,2}\b)?")


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _with_plurals(words: str) -> frozenset[str]:
    return _listed(words) | {
        re.sub(r"(?<=[^aeo])y$", "ie", re.sub(r"(s|ch|sh|x)$", r"\1e", w)) + "s" for w in words.split()
    }


FUNCTION_WORDS = _listed(
    """a about above after all also an and any are as at be been before being below between both but by can could do
    does during each for from further here how i if in into is it its just may me more most my of on only or other our
    out over per should so some such than that the their them there these they this those through to under up us very
    vs was we were what when where which while who why will with within would you your s"""
)
SECTION_WORDS = _with_plurals(
    """abstract account action additional advantage aftermath agenda aim analysis answer approach argument article
    aspect assessment background basic benefit big bottom brief broader budget bullet call case cause caveat challenge
    change comment concern concise conclusion condition consequence consideration content context conversation core cost
    criticism current date deadline decision description detail development difference discussion document dr duration
    effect element essential event evidence example executive explanation fact factor feature final financial finding
    follow following funding future gist general glance goal happened headline highlight historical history idea impact
    implication important incident include included including information insight instruction introduction issue item
    key latest legal lesson limitation line location main major matter meeting method methodology motivation news next
    notable note objective official ongoing open option outcome outlook output overall overview paragraph part
    participant passage perspective picture piece plan point potential previous primary problem process progress project
    proposal public purpose question quick reaction reason recap recent recommendation reference related relevant report
    request resolution response result review risk schedule scope section sentence short significance similarity
    situation solution source statement status step story subject summary synopsis takeaway task text theme time
    timeframe timeline timing tip title tl tldr topic update version view word"""
)
EVENTS = _with_plurals(
    """acquittal arrest assassination bankruptcy bribery collapse conviction corruption crash dead deadly death
    explosion fatal fraud guilty lawsuit layoff murder resignation scandal stolen theft"""
)
_AUXILIARIES = _listed("is are was were has have had will would can could may might must should does did cannot won't")
_IRREGULAR = _listed(
    """ate beat became began begun bought broke brought built came caught chose cut drew drove fell fled flew fought
    found gave got grew held hit kept knew laid led left lost made met paid put quit ran rose said sank sat saw sent set
    shot shut slain sold sought spent spoke stole stolen stood struck sunk swept taken thought threw told took went
    withdrew won wrote"""
)
# Verbs that are seldom nouns, and those that in a headline mostly are verbs.
_VERBS = _listed(
    """accept accuse acquire admit adopt agree allow announce apologise apologize appear appoint approve argue arrive
    ask avoid become begin believe bring build buy cancel carry choose close collapse come condemn confess confirm
    consider continue create declare defeat defend deliver deny destroy die disappear discover dismiss earn eliminate
    emerge employ enter erupt exceed expand expect explode fail fall find flee forbid get give go grow happen hire
    improve injure intend invest join keep kill lose make marry meet move open oppose pay plead plummet plunge prevent
    promise propose prove provide quit raise reach receive recover reduce refuse reject remain remove reopen replace
    require resign resume retire reveal rise save say see seek seize sell send shrink shut sink soar speak spend steal
    sue suffer survive suspend take tell threaten unveil urge vow want warn win withdraw worsen"""
)
_VERBS_WITH_S = _listed(
    """axes backs bans beats blames blocks boosts breaks cuts delays doubles drops ends faces fires halts hits jumps
    launches leads leaves passes picks scraps sets signs slams slashes sparks starts stops strikes surges triples
    votes"""
)
_OF_TOPICS = _listed(
    "addressed affected covered discussed identified involved learned mentioned needed offered provided required used"
)
# After a word such as "Issues" or "Steps", these only narrow it.
_NARROWING = _listed("agreed faced made raised reached taken")
_NOT_PAST = _listed("united hundred speed indeed limited detailed advanced unresolved red bed seed feed need")


def words_of(text: str, *, lower: bool = True) -> list[str]:
    return _WORD.findall(text.lower().replace("’", "'") if lower else text)


def is_verb(word: str) -> bool:
    """Whether a lower-cased word is likely to be the verb of a clause."""
    if word in _AUXILIARIES or word in _IRREGULAR or word in _VERBS_WITH_S:
        return True
    if word.endswith("ed"):
        return word not in _NOT_PAST
    return not _VERBS.isdisjoint(
        (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y")
    )


def follows_subject(before: str, word: str) -> bool:
    """Whether `word` is the verb of a subject that ends in `before`, as in "Prices Rise" and not in "Equal Pay"."""
    if before == "to":  # a headline's future
        return word in _VERBS
    if before in ("the", "a", "an", "of", "and") or word in SECTION_WORDS or not is_verb(word):
        return False
    if word in _OF_TOPICS or (word in _NARROWING and before in SECTION_WORDS):
        return False
    return word not in _VERBS or before.endswith("s") or before in ("police", "people", "staff")
