"""Amounts that agree only after a little arithmetic, and those that only look alike."""

from functools import cache

import pytest

from summlens.pipeline.align.facts import quantity_facts
from summlens.pipeline.text.analyser import Analyser

analyser = cache(Analyser)


def facts(source, summary, language="en"):
    analyse = analyser(language)
    return quantity_facts(analyse.summary(summary), analyse(source))


@pytest.mark.parametrize(
    ("source", "summary"),
    [
        ("1,234,567", "1.2 million"),
        ("1 200 000", "1.2 million"),
        ("$1.2T", "$1.2 trillion"),
        ("$0.50", "50 cents"),
        ("20°C", "68°F"),
        ("25 basis points", "0.25 percentage points"),
        ("one in five", "20%"),
        ("75%", "3/4"),
        ("an hour and a half", "90 minutes"),
        ("a year", "12 months"),
        ("9/3/31", "9 March 2031"),
        ("FY24", "fiscal 2024"),
        ("the 1990s", "the '90s"),
        ("the nineties", "the 1990s"),
        ("this:\n-5 apples", "5 apples"),
    ],
)
def test_agree(source, summary):
    assert {fact.novel for fact in facts(f"It was {source} then.", f"It was {summary} then.")} == {False}


@pytest.mark.parametrize(
    ("source", "summary"),
    [
        ("1,234,567", "1.3 million"),
        ("1,400,000", "1 million"),
        ("50p", "£50"),
        ("40 kronor", "40 euros"),
        ("5m high", "5 feet high"),
        ("5 kWh", "5 MWh"),
        ("50 Mbps", "50 Gbps"),
        ("20°C", "20°F"),
    ],
)
def test_differ(source, summary):
    assert [fact.novel for fact in facts(f"It was {source} then.", f"It was {summary} then.")] == [True]


@pytest.mark.parametrize(
    ("language", "source", "summary"),
    [("fr", "Il y a trois ponts.", "Il y a 3 ponts."), ("zh", "有三十五人，花费3万5000元。", "有35人，花费35000元。")],
)
def test_other_languages_number_words(language, source, summary):
    assert {fact.novel for fact in facts(source, summary, language)} == {False}
