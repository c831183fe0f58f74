"""Quantities and names, against a source."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from summlens.pipeline.metrics.findings import Comparison, Encoded
from summlens.pipeline.text.analyser import Analyser

english = Analyser()


def compare(source, summary, analyse=english):
    return Comparison(Encoded(analyse.summary(summary)), Encoded(analyse(source)))


def novel(comparison):
    return [comparison.summary.text.written(fact.tokens) for fact in comparison.facts if fact.novel]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("half a billion", "500 million"),
        ("a quarter of a million", "250,000"),
        ("three and a half thousand", "3,500"),
        ("a million and a half", "1.5m"),
        ("six point two five million", "6,250,000"),
        ("4 crore rupees", "Rs 40 million"),
        ("12,50,000", "12.5 lakh"),
        ("$2-4 billion", "between $2 billion and $4 billion"),
        ("10 to 15 percent", "10%-15%"),
        ("2½ hours", "two and a half hours"),
        ("two thirds of them", "67% of them"),
        ("2e-3", "0.002"),
        ("4.5 × 10^6", "4.5 million"),
        ("2027-11-02", "November 2nd, 2027"),
        ("02/11/2027", "2 November 2027"),
        ("18:30", "6.30pm"),
        ("09:00", "9 a.m."),
        ("2018-19", "2018 to 2019"),
        ("४२", "42"),
        ("40 pounds", "£40"),
        ("9 euros", "EUR 9"),
        ("-4 °C", "minus four degrees Celsius"),
        ("-4 degrees", "4 degrees below zero"),
        ("-3%", "down 3 per cent"),
        ("a 5-km walk", "5 kilometers"),
        ("10 miles", "16 km"),
        ("two weeks", "14 days"),
        ("Item - 8 pens", "8 pens"),
    ],
)
def test_two_forms_of_one_quantity_agree(one, other):
    for source, summary in ((one, other), (other, one)):
        assert novel(compare(f"Item was {source} then.", f"It was {summary} then.")) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("14 km", "14 miles"),
        ("50 mg", "50 grams"),
        ("30 °C", "30 degrees Fahrenheit"),
        ("six weeks", "6 months"),
        ("£3.2m", "3.2 million dollars"),
        ("€5-8 million", "$8 million"),
        ("2 percentage points", "2%"),
        ("25 basis points", "25 percent"),
        ("45 nurses", "45 percent of nurses"),
        ("−12", "12"),
        ("minus 6 degrees", "6 degrees"),
    ],
)
def test_another_unit_or_sign_conflicts(one, other):
    for source, summary in ((one, other), (other, one)):
        last = compare(f"It was {source} then.", f"It was {summary} then.").quantities[-1]
        assert last.conflicts and last.novel


@pytest.mark.parametrize(
    ("source", "summary"),
    [
        ("It is 14 km to one, and 14 miles to the other.", "It is 14 miles."),
        ("It is 14 km to one, and 14 to the other.", "It is 14 miles."),
        ("He ran 10 miles from 2001 to 2011.", "He ran for 10 years."),
        ("They won 3-1.", "They let in 1."),
        ("It is 14 km.", "It is 15 miles."),
    ],
)
def test_no_conflict_where_the_source_may_agree_or_lacks_the_value(source, summary):
    assert not any(fact.conflicts for fact in compare(source, summary).quantities)


@pytest.mark.parametrize(
    ("source", "summary"),
    [("7 a.m.", "7 p.m."), ("half a billion", "a billion"), ("2027-11-02", "March"), ("63 years", "62 years")],
)
def test_a_near_miss_is_novel(source, summary):
    assert novel(compare(f"It was {source} then.", f"It was {summary} then."))


WORDS = (
    "1 2.5 -3 19:00 pm 2020-01-02 half a third two and point million m km % $ € to - ½ 1/2 3e6 × 10^2 about of".split()
)


@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(["", " ", " "])), max_size=12))
def test_a_text_has_its_own_quantities(parts):
    text = "It was " + "".join(word + gap for word, gap in parts)
    assert not any(fact.novel for fact in compare(text, text).quantities)


@pytest.mark.parametrize(
    ("source", "summary", "names"),
    [
        ("The school hired cooks.", "THE SCHOOL HAS TAKEN ON CHEFS IN TROMSO.", ["TROMSO"]),
        ("The school hired cooks.", "## School Recruits Kitchen Staff\n**Staffing Level:** cooks", []),
        ("The school hired cooks.", "| Role | Status |\n|-|-|\n| Cooks | Recruited Already |", []),
        ("The UN hired cooks.", "The United Nations hired Cook.", []),
        ("the liver was swollen .", "there was hepatomegaly , ascites and a hemangioma .", []),
        ("The liver was swollen.", "there was cirrhosis and an abscess , said okoro .", ["okoro"]),
        ("Chloé-Anaïs Müller won.", unicodedata.normalize("NFD", "Then Chloé-Anaïs Müller won."), []),
        ('They call it "Big Red" and sell it.', 'They sell "Big Red"—a stew.', []),
    ],
)
def test_novel_names(source, summary, names):
    assert novel(compare(source, summary)) == names


def test_french_names_and_numbers():
    source = "Des milices pro-Iran ont reçu 2,5 millions d'euros."
    assert novel(compare(source, "Des proches de l'Iran ont reçu 2 500 000 €.", Analyser("fr"))) == []
    assert novel(compare(source, "Des milices pro-Russie ont reçu 25 millions.", Analyser("fr"))) == [
        "25 millions",
        "pro-Russie",
    ]


@pytest.mark.parametrize(
    ("language", "source", "summary", "sentences"),
    [
        ("ko", "학교가 문을 닫았다. 비가 왔다.", "학교는 문을 닫았다. 비가 왔다.", 2),
        ("th", "วันนี้ฝนตกหนักในกรุงเทพ", "ฝนตกหนัก", 1),
        ("hy", "Անձրև է գալիս։ Դուռը բաց է։", "Անձրև է գալիս։ Դուռը բաց է։", 2),
        ("de", *["Es begann am 3. Mai 1999. Niemand kam."] * 2, 2),
    ],
)
def test_other_languages_are_split(language, source, summary, sentences):
    comparison = compare(source, summary, Analyser(language))
    assert (comparison.lexical.overlap, len(comparison.summary.text.sentences)) == (1, sentences)
