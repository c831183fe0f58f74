import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from summlens.pipeline.align.facts import name_facts, quantity_facts
from summlens.pipeline.align.lexical import LexicalAlignment
from summlens.pipeline.support.evidence import Source
from summlens.pipeline.support.wording import reword
from summlens.pipeline.text.analyser import Analyser

analyse = Analyser()


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Ruiz left at 5 p.m. on Monday.", " Nobody followed."],
        ['He said: "Stop."', ' "Why?" she asked.'],
        ["Fares rise", "\nDrivers strike", "\n\nnobody travels"],
        ["The council met in the\nTown Hall and voted\nagainst it."],
        ["bob resigned .", " he was 61 ."],
        ['He said: "Stop. "', " Nobody did."],
        ["Well... it works.", " $5 is enough."],
    ],
)
def test_sentences(sentences):
    text = analyse("".join(sentences))
    assert [text.written(sentence) for sentence in text.sentences] == [sentence.strip() for sentence in sentences]


@pytest.mark.parametrize(
    ("raw", "left"),
    [
        ("Sure! Here's the summary in 40 words:\n\n1. Fares rose.\n2) Buses stopped.", "Fares rose . Buses stopped ."),
        ("1. Fares rose\n2. Buses stopped", "Fares rose Buses stopped"),
        ("**Summary:** Fares rose.", "Fares rose ."),
        ("Here is the plan: fares rise.", "fares rise ."),
        ("Here are the highlights of how Smith stole: rain.", "how Smith stole : rain ."),
        ("Here is a 50-word summary of the news article you requested: Fares rose.", "Fares rose ."),
        ("Summary judgment was granted.", "Summary judgment was granted ."),
    ],
)
def test_markup_is_passed_over(raw, left):
    assert " ".join(analyse.summary(raw).tokens) == left


def test_negations_and_number_words_are_content():
    text = analyse("It was not one of the five, and they didn't ever say no to the US.")
    assert [text.tokens[i] for i in text.content] == ["not", "one", "five", "n't", "no", "US"]


@pytest.mark.parametrize(
    ("source", "summary", "novel"),
    [
        ("It cost $3m.", "It cost three million, or 3 million, or 3,000,000.", []),
        ("It cost £1.5bn.", "It cost 1,500 million, not 1.5 million.", ["1.5 million"]),
        ("The wall is 41 m tall.", "The wall cost 41 million.", ["41 million"]),
        ("We saw 125 and 2,300.", "We saw one hundred and twenty-five, and two thousand three hundred.", []),
        ("We saw 30, then 92.", "We saw thirty, then ninety-two, not forty.", ["forty"]),
        ("The wall is 41 m tall.", "The wall is 41m tall.", []),
        ("Talks go on.", "May 5 is the day.", ["May", "5"]),
        ("She came 3rd.", "She came third, not fourth.", ["fourth"]),
        ("It drew 2,960 fans.", "It drew nearly 3,000 fans, and sold 3,000 pies.", ["3,000"]),
        ("It opened on 3 Sept.", "It opened in September, on a Friday.", ["Friday"]),
        ("Talks go on.", "No one may march, but one of them left in May.", ["May"]),
        ("It killed 92 in 1962.", "It killed more than 100, or nearly 100, around 1850.", ["100", "1850"]),
        ("Between 200 and 300 came.", "Between two hundred and three hundred came.", []),
        ("It made 3 million a year ago.", "It made 3 million one year ago.", ["one"]),
        ("It rose by 5, then 0.25.", "It rose by .5, then .25.", [".5"]),
        ("Three died.", "One died.", ["One"]),
    ],
)
def test_novel_quantities(source, summary, novel):
    text = analyse(summary)
    assert [
        text.written(fact.tokens).rstrip(".") for fact in quantity_facts(text, analyse(source)) if fact.novel
    ] == novel


@pytest.mark.parametrize(
    ("source", "summary", "novel"),
    [
        ("Mr Okafor resigned.", "Chidi Okafor resigned from Brightwater Mills.", ["Chidi", "Brightwater Mills"]),
        ("Two men were held.", "Police held two men.", []),
        ("She flew from Kenya to the U.S. with Zoë.", "The Kenyan flew to the US with Zoe.", []),
        ("He joined the Harbour Workers Union.", "He joined the HWU, not the BBC.", ["BBC"]),
        ("Storms shut the port.", "Fierce Winds Close The Busy Harbour At Valparaiso", ["Valparaiso"]),
    ],
)
def test_novel_names(source, summary, novel):
    text, target = analyse(summary), analyse(source)
    names = name_facts(text, target, LexicalAlignment(text, target).is_novel)
    assert [text.written(fact.tokens) for fact in names if fact.novel] == novel


def test_the_checker_reads_tokenised_output_as_prose():
    source, text = analyse("On Monday, Ana paid in Lima."), analyse("then ana did n't pay $ 5 ( in lima ) , sadly")
    wording = reword(text, text.sentences[0], source.casing)
    assert wording.text == "Then Ana didn't pay $5 (in Lima), sadly."
    assert all(wording.text[start:].lower().startswith(t) for start, t in zip(wording.starts, text.lower, strict=True))


def test_evidence_keeps_its_speaker_and_its_length_in_bounds():
    source = analyse("Ana: Hello. I have a tent.\nBo: Good. I have food.")
    assert Source(source, None).whole == "Ana: Hello. Ana: I have a tent. Bo: Good. Bo: I have food."
    text = analyse(" ".join(f"{word} {'and so on ' * 20}again." for word in ("Rain", "Hail", "Snow")))
    source = Source(text, np.eye(len(text.content), dtype=np.float32))
    passage = source.passage(source.evidence(source.vectors), frozenset(), 130)
    assert [word in passage for word in ("Rain", "Hail", "Snow")] == [True, True, False]  # no room for a third
    assert "Snow" in source.passage(source.evidence(source.vectors), frozenset({"snow"}), 130)  # unless it is needed


def test_a_caption_that_comes_twice_makes_no_dialogue():
    text = analyse("Happier times: Ruiz scores.\nHappier times: Ruiz scores.\nHe was dropped. He is furious.")
    assert not Source(text, None).is_dialogue


def test_copied_spans_are_taken_longest_first():
    summary, source = (
        analyse("red kites hunt small voles daily"),
        analyse("red kites hunt. owls hunt small voles daily"),
    )
    links = LexicalAlignment(summary, source).links()
    assert [summary.raw[link["start"] : link["end"]] for link in links] == ["red kites", "hunt small voles daily"]


_ENGLISH = spacy.blank("en")
_CHUNKS = st.sampled_from(["cannot", "gonna", "Im", "don't", "U.S.", "(a)", "5km", "Zoë", "x-ray", "🙂", "\0", "a/b."])


@given(st.lists(st.tuples(_CHUNKS | st.text("abIU$5.,'", min_size=1, max_size=6), st.sampled_from(" \n\t\xa0\u2003"))))
def test_tokens_and_offsets_are_spacys(chunks):
    if text := analyse("".join(chunk + gap for chunk, gap in chunks)):
        expected = [token.text for chunk in text.prose.split() for token in _ENGLISH(chunk)]
        assert list(text.tokens) == expected
        assert [text.prose[a:b] for a, b in zip(text.starts, text.ends, strict=True)] == expected


def test_a_word_before_a_mark_is_split_as_by_spacy():
    words = {word.rstrip(".") for word in _ENGLISH.Defaults.tokenizer_exceptions} | {"rain", "BBC", "iOS", "Oslo"}
    for chunk in (word + mark for word in sorted(words) if word.isalpha() for mark in ("", ",", ".")):
        assert list(analyse(chunk).tokens) == [token.text for token in _ENGLISH(chunk)]


@pytest.mark.parametrize("raw", ["The victim was aged\n45. He lived alone.", "It runs on .NET at a .gov address."])
def test_ordinary_text_is_not_taken_for_markup(raw):
    assert analyse(raw).prose == raw


def test_a_script_without_spaces_is_compared_by_character_in_another_language():
    assert LexicalAlignment(analyse("沖で地震"), analyse("昨日、宮城県沖で地震があった。")).overlap == 1
