"""What a chat model says to its user, and not of the source: lead-ins, notes on the summary, sign-offs and refusals."""

import re
from itertools import islice, pairwise

from summlens.pipeline.text.headings import AMOUNT_SIGNS, asserts
from summlens.pipeline.text.markup import Span, blank_matches, blank_spans
from summlens.pipeline.text.vocabulary import FUNCTION_WORDS, follows_subject, words_of


def _pattern(written: str) -> re.Pattern[str]:
    """A space stands for any run of them, as blanked marks leave, and an apostrophe for either kind."""
    return re.compile(written.replace(" ", " +").replace("'", "['’]"), re.IGNORECASE)


_CLAUSE = re.compile(
    r"\S[^\n.!?:]*+(?:[.!?:][^\n.!?:]*+)*?(?:(?<!\b[A-Z])(?<![.!?])[.!?]+[)\]\"”]*(?=\s)|:(?=\s)|$)", re.MULTILINE
)
_SUMMARY = (
    r"(?:summary|summaries|summari[sz]\w+|synopsis|recap|overview|rundown|breakdown|gist|tl;?dr|highlights|takeaways"
    r"|(?:key|main|bullet|core) (?:points|facts|details|information|pieces)|(?:short|condens|concis|brief)\w* version"
    r"|answer)"
)
_SOURCE = r"(?:passage|article|text|document|excerpt|transcript|conversation|dialogue|context|content|information)s?"
_THE_SOURCE = (
    r"(?:(?:the|this|these|your) (?:(?:provided|given|above|original|source|supplied|following|news|available) ){0,2}"
    rf"{_SOURCE}(?: (?:you )?(?:provided|given|above|shared))?|passages? \d(?:(?:,|,? and) (?:passage )?\d){{0,5}})"
)

# A clause of these words alone says nothing of any subject.
_IDLE_WORDS = FUNCTION_WORDS | frozenset(
    """absolutely accurate answer approx approximately article asked based breakdown brief briefly bullet captures
    capturing certainly characters clear concise concisely condensed contained content context conversation core count
    course covering covers described detail details dialogue document dr end english essential essentials excerpt facts
    fewer final five focusing following follows form format four gist give given glad happy help here's highlighting
    highlights i'd i'll i'm i've ideas important include included includes information key language length less let
    let's limit line main mentioned neutral news objective ok okay one overview paper paragraph passage passages pieces
    plain point points presented provide provided question quick recap relevant report requested roughly rundown
    sentence sentences shared short simple solely source story strictly succinct summaries summarise summarised
    summarize summarized summarizes summarises summarizing summary sure synopsis takeaways text thing three tl tldr
    total transcript two using version word words you'll find""".split()
)
# What is done to a summary, and who does it: no subject or verb of a report.
_OF_SUMMARIES = _IDLE_WORDS | frozenset(
    """added adjusted anything avoided changed clarified contains created designed else everything excluded expanded
    focused generated helps intended kept left limited meets omits omitted prepared rephrased revised shortened
    simplified something tried used written you'd""".split()
)
_SIZE = re.compile(r"\d[ -](?:word|sentence|bullet|char|line|para|key|main)|(?:count|words|passages?)\W+\d+", re.I)
_NAMES_ITSELF = _pattern(rf"\b(?:{_SUMMARY}|based (?:\w+ )?on|word count|\d+ (?:words|characters)|words: \d)")
_GREETING = _pattern(
    r"(?:sure(?: thing)?|certainly|of course|okay|ok|absolutely|alright|got it|no problem|great question"
    rf"|here you go|thank(?:s| you) for (?:sharing|providing) {_THE_SOURCE}|i(?:'ve| have) read {_THE_SOURCE})[.!,:]\s*"
    r"|(?:however|that said|but),? (?=here\b)"
)
_PRESENTS = _pattern(
    r"(?:(?:here|below|the following|this)(?:'s| is| are)|i(?:'ve| have) (?:written|prepared|made)) (?:[\w,-]+ ){0,6}?"
    rf"{_SUMMARY}(?: (?:of|to|from) {_THE_SOURCE})?(?:,? (?:of|about|on|regarding|describing|covering)\b)?"
)
_INTRODUCES = _pattern(r"(?:here|below)(?:'s| is| are) .*:")
_FOREIGN_LEAD_IN = _pattern(
    r"(?:(?:voici|hier ist|hier is|aquí (?:tienes|está|hay)|ecco|aqui está|вот) (?:[^\s:]+ ){0,3})?"
    r"(?:résumé|zusammenfassung|resumen|riassunto|resumo|samenvatting|краткое содержание)(?: [^\s:]+){0,4}\s*:"
    r"|(?:以下[はが是][^\n。:：]{0,20})?(?:要約|摘要|总结|요약)(?:です)?[:：。]"
)
_FRAME = _pattern(
    r"(?:(?:based (?:\w+ )?on|according to|as (?:per|(?:stated|mentioned|described|noted) in)|from|in) "
    rf"(?:the information (?:provided )?in )?{_THE_SOURCE}\s*,"
    rf"|{_THE_SOURCE} (?:also )?(?:say|state|report|note|mention|explain|indicate)s? that\b"
    r"|(?:in (?:summary|short|brief|conclusion|a nutshell)|to (?:summari[sz]e|sum up)),"
    r"|(?:executive |brief |short |concise )?(?:summary|tl;?dr)(?::| [-–—] )"
    rf"|summary of\b(?: {_THE_SOURCE})?)\s*"
)
_SIGN_OFF = _pattern(
    r"(?:please |just )?(?:(?:i )?hope (?:this|that|it) (?:\w+ )?(?:helps|is (?:helpful|useful|what)|meets)"
    r"|let me know (?:if (?:this|that) (?:works|is (?:ok|what|useful))|what you think)|just (?:ask|let me know)\W*$"
    r"|(?:would you like|do you want|want) me to|if you(?:'d| would)? (?:like|want|prefer), i can"
    r"|(?:need|want) it (?:shorter|longer)"
    r"|is there anything else|anything else\?|thanks for (?:reading|asking)"
    r"|(?:let me know|(?:feel free|(?:do not|don't) hesitate)(?= to (?:ask|reach|let|request|share|tell|provide))"
    r"|would you like|do you (?:want|need)|shall i|should i|i can (?!help you (?!with))"
    r"|if you(?=.*\b(?:let me know|feel free|i can|i(?:'d|'m| would| am) |(?:just|please|to) ask\b))"
    r"|(?:i(?:'d| would| am|'m)(?: be)? )?(?:happy|glad) to)"
    r".*\b(?:summar|detail|question|help|assist|version|shorte|longer|expand|elaborat|clarif|adjust|anything|further"
    r"|more\b|change|ask\b|format|bullet|revis|tweak|focus|condens|translat|rephras|rewrit))"
)
_NOTE = _pattern(
    r"(?:(?:please )?note(?: that|:)? )?(?:(?:this|the|my) (?:above )?(?:[\w-]+ )?summary(?: above)? "
    r"(?:is|was|has|does|only|(?:aim|cover|capture|focuse|omit|include|contain|use|relie|reflect|stay|keep|highlight"
    r"|leave|exclude|avoid|condense|provide|stick|adhere|preserve|retain|maintain|meet)s)\b"
    r"|i(?:'ve| have)? (?:\w+ )?"
    r"(?:kept|omitted|left out|focused|summari[sz]ed|condensed|excluded|included|used|tried|avoided)\b"
    rf".*\b(?:{_SUMMARY}|{_SOURCE}|details?|brief|concise|brevity|short|words)\b"
    r"|(?:all|no) (?:outside|external|additional|extra) (?:information|knowledge) .*\b(?:added|used)\b"
    rf"|all (?:\w+ )?information (?:\w+ ){{1,3}}from {_THE_SOURCE}"
    r"|(?:some |minor |other )*details (?:\w+ ){1,3}(?:omitted|left out)(?! from| by))"
)
_NOTE_MARK = _pattern(r"\W*(?:note|n\.?b|disclaimer)\W*:")
_COUNTS = _pattern(
    r"[(\[](?:(?:word count|words|length|total):? ~?\d+(?: words)?"
    r"|(?:about |approx\w*\.? |exactly |under |~)?\d+ (?:words|characters))[)\]](?=\s*?(?:$|\n|[.:]))"
    r"|(?<=\n)(?:total|length): ~?\d+ words\.?(?=\s*$)|\b(?:total )?(?:word|character) count\s*[:=]\s*(?:about "
    r"|approx\w*\.? |~)?\d+(?: words)?\.?"
)
_LINK_LINE = re.compile(r"^[ \t:]{0,20}(?:(?:source|link|url)s?: {1,9})?https?://\S+[ \t\r]*$", re.I | re.M)
_PASSAGE_NUMBERS = _pattern(r"(?:(?<=\bpassage\s)|(?<=\bpassages\s))\d\b(?:(?:,|,? and) \d\b)*")

_APOLOGY = (
    r"(?:i(?:'m| am) (?:\w+ )?(?:sorry|afraid)|sorry|i apologi[sz]e|(?:my )?apologies|unfortunately|therefore|so"
    r"|as an ai(?: \w+){0,3}|sure|i(?:'d| would) be (?:happy|glad) to help)[,.!]? (?:but )?"
)
_CANNOT = (
    r"(?:i (?:can(?:no|')t|can not|(?:won't|will not)(?: be able to)?|could(?: not|n't)|must decline to"
    r"|(?:do not|don't) (?:feel comfortable|have(?: access to| enough)?|see))"
    r"|(?:i(?:'m| am) |it is )?(?:unable|not able|not going) to|i(?:'m| am) not comfortable"
    r"|i(?:'m| am) (?:just |only )?an? (?:\w+ )?(?:ai|model),? (?:and|so) (?:i )?can(?:no|')t)"
)
_TASK = (
    r"(?:summar|(?:help|assist)(?: you)?(?: with (?:that|this|your|the request|summar)|\W*$)"
    r"|comply|answer (?:based|th|your)"
    r"|(?:do|process|complete|provide|discuss) (?:that|this)(?: topic)?\W*$|fulfil|information to summar"
    r"|(?:provid|creat|generat|writ|produc|giv|offer|access|open|brows|read|engag|assist|help|process|an?|the)\w* "
    rf"(?:\w+ ){{0,4}}?(?:summary|request|{_SOURCE}|answer|link|url)s?\b)"
)
_REFUSAL = _pattern(
    rf"(?:{_APOLOGY}){{0,3}}(?:{_CANNOT} {_TASK}|i (?:must|have to) (?:respectfully )?decline(?= to| th(?:is"
    rf"|at)| your|\W*$)"
    rf"|(?:there(?:'s| is) nothing|(?:insufficient|not enough) {_SOURCE}|{_THE_SOURCE} is too \w+) to (?:\w+ a )?summar"
    rf"|you (?:have(?: not|n't)|did(?: not|n't)) (?:provid|includ|shar)ed? (?:an?|any|the) {_SOURCE}\b"
    r"|(?:this|that|your) request (?:violates|goes against)|that(?:'s| is) beyond my"
    rf"|there(?:'s| is| was) (?:no|not enough) {_SOURCE} (?:provided|to summari)"
    r"|no (?:summary|text|article|content|passage)(?: (?:is|was))? (?:available|provided|possible)(?! (?:to"
    r"|by) (?!summar|me))"
    r"|it (?:seems|looks|appears) (?:like |that )?"
    rf"(?:you (?:forgot|did(?: not|n't)|have(?: not|n't))|{_THE_SOURCE} (?:was|is|did)(?: not|n't) (?:incl|prov"
    rf"|attach|come))"
    rf"|(?:please|could you(?: please)?) (?:provide|share|paste) (?:me with )?(?:the|a) (?:\w+ )?{_SOURCE}"
    rf"|{_THE_SOURCE} (?:(?:is|appears to be) (?:empty|missing|blank)|cannot be summari|do(?:es)?(?: not|n't) "
    r"(?:contain|provide) (?:enough|sufficient|any|the necessary) (?:information|content) to)"
    r"|je ne peux pas résumer|ich kann (?:\w+ ){0,3}nicht zusammenfassen|no puedo resumir"
    r"|(?:很?抱歉|对不起|申し訳).{0,40}(?:无法|不能|できません)"
    r"|(?:(?:je suis )?désolée?|es tut mir leid|lo siento)[,.] (?:mais |aber |pero )?(?:je ne peux|ich kann|no puedo))"
)
_TURN = _pattern(r"[,;] (?:but|however,?) (?!(?:i|if|you|here|please|it (?:seems|looks|appears)|there|no)\b)")
_NO_ANSWER = _pattern(r"\W*(?:summary\W+)?(?:n/a|none|null|no summary(?: available)?|not (?:available|applicable))\W*")
_EXCUSE = _pattern(
    r"\b(?:i|you|your|please|sorry|guidelines"
    rf"|{_SOURCE}\b.{{0,30}}(?:\b(?:not|no|only|lacks)|n't)|not?\b.{{0,50}}\b{_SOURCE})\b"
)
_REASON = _pattern(rf"(?:(?:while )?(?:it|they)|this|that|such|doing so|is there|let's|{_THE_SOURCE}|.*\bpassages?)\b")
_GOES_ON = _pattern(
    r"\b(?:(?:however|that said|nevertheless)\b(?!,? (?:i|if|you)\b)|here(?:'s| is| are)|entire|whole|full|fully)\b"
)
_OWN_LIFE = _pattern(r"\bmy (?!guide|program|polic|ethic|train|capab|abilit|current|knowledge|purpose|princip|apolog)")
_MAX_REASONS = 2  # sentences that follow a refusal and are still part of it
_MAX_CLAUSE = 400  # characters: no aside is longer


def blank_asides(text: str) -> str:
    lower = text.lower()
    if "word" in lower or "character" in lower:
        text = blank_matches(_COUNTS, text)
    if "http" in lower:
        text = blank_matches(_LINK_LINE, text)
    spans: list[Span] = []
    is_first = True  # or after nothing but an aside
    note = None  # "Note:" goes with the aside that it opens
    for clause in _CLAUSE.finditer(text):
        start = clause.start()
        end = start + _aside_length(clause[0], is_first=is_first)
        is_first = end == clause.end()
        if end > start:
            spans.append((start if note is None else note, end))
        note = start if end == start and _NOTE_MARK.fullmatch(clause[0]) else None
    text = blank_spans(text, spans) if spans else text
    return blank_matches(_PASSAGE_NUMBERS, text) if "passage" in lower else text


def _aside_length(clause: str, *, is_first: bool) -> int:
    """How much of the head of a clause is an aside."""
    at = len(clause) - len(clause.lstrip("(["))
    if is_first and (greeting := _GREETING.match(clause, at)):
        at = greeting.end()
    while frame := _FRAME.match(clause, at):
        at = frame.end()
    if lead_in := _FOREIGN_LEAD_IN.match(clause, at):
        return lead_in.end()
    rest = clause[at:]
    if not rest:
        return len(clause)
    if len(rest) < _MAX_CLAUSE:
        is_idle = _is_idle(rest) and _NAMES_ITSELF.search(clause)
        if refusal := _refusal(rest):
            return at + turn.end() if (turn := _TURN.search(rest, refusal.end())) else len(clause)
        if is_idle or ((_SIGN_OFF.match(rest) or _NOTE.match(rest)) and not _reports(rest)):
            return len(clause)
        if presents := _PRESENTS.match(rest):
            subject = [word for word in words_of(rest[presents.end() :]) if word not in _IDLE_WORDS]
            if rest.endswith(":") or not rest.lower().startswith("this"):
                title = " ".join(["summary", *subject, *AMOUNT_SIGNS.intersection(rest)])
                return at + presents.end() if asserts(title) or _reports(rest[presents.end() :]) else len(clause)
        if _INTRODUCES.fullmatch(rest) and not asserts(" ".join(w for w in words_of(rest) if w not in _IDLE_WORDS)):
            return len(clause)
    return at if clause[:at].strip("([") else 0


def _is_idle(clause: str) -> bool:
    """Whether it has only idle words, and perhaps the numbers of a size."""
    others = set(words_of(clause)) - _IDLE_WORDS
    return not others or (all(map(str.isdecimal, others)) and bool(_SIZE.search(clause)))


def _reports(clause: str) -> bool:
    """Whether something happens in it, as in "This summary omits that the mayor resigned"."""
    words = words_of(clause)
    return any(
        follows_subject(before, word)
        and (word in ("is", "are", "was", "were") or word not in _OF_SUMMARIES)
        and (before not in _OF_SUMMARIES or (before == "was" and word.endswith("ed")))
        and {"if", "whether"}.isdisjoint(words[max(0, i - 3) : i])
        for i, (before, word) in enumerate(pairwise(words))
    )


def _refusal(clause: str) -> re.Match[str] | None:
    """Not of someone in the story: "Unable to open the document, the clerk phoned the court"."""
    if not (found := _REFUSAL.match(clause)):
        return None
    reason = _TURN.split(clause[found.end() :], maxsplit=1)[0]
    return found if "summar" in clause.lower() or not (_reports(reason) or _OWN_LIFE.search(reason)) else None


def is_refusal(text: str) -> bool:
    """Whether it declines the task, and does not then do it after all."""
    if len(text.strip()) < 40 and _NO_ANSWER.fullmatch(text.strip()):
        return True
    refuses = [_declines(clause[0]) for clause in islice(_CLAUSE.finditer(text), 6)]
    if not any(refuses):
        return False
    clauses = _CLAUSE.findall(text)
    said = [clause for clause in clauses if _says_something(clause)]
    is_outright = refuses[0] and not clauses[0].lower().startswith(("there", "the ", "no ")) and clauses[0] not in said
    gives_reasons = len(said) <= _MAX_REASONS and all(map(_REASON.match, said)) and not _GOES_ON.search(text)
    return not said or (is_outright and gives_reasons)


def _says_something(clause: str) -> bool:
    refusal = _refusal(clause)
    return bool(_TURN.search(clause, refusal.end())) if refusal else not (_EXCUSE.search(clause) or _declines(clause))


def _declines(clause: str) -> bool:
    return bool(_refusal(clause[frame.end() if (frame := _FRAME.match(clause)) else 0 :]))
