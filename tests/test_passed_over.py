"""Nothing that asserts is passed over, and nothing else is read."""

import pytest

from summlens.pipeline.text.prose import summary_prose
from summlens.pipeline.text.vocabulary import words_of

A, B = "The library bought a van.", "Deliveries begin in spring."
SOURCE = f"{A} {B} Ingrid Halvorsen planned it in 2021."


def read(raw):
    return words_of(summary_prose(raw, SOURCE).text)


@pytest.mark.parametrize(
    "raw",
    [
        f"Thanks for sharing the article! Below you'll find a brief summary.\n{A} {B}",
        f"Here is a summary of the article about Ingrid Halvorsen:\n{A} {B}",
        f"## Halvorsen's Plan\n{A} {B}\n\nWould you like me to turn this into a tweet?",
        f"**Issues Raised:**\n{A}\n**Lessons Learned**\n{B}\n\nTotal: 9 words",
        f"I. Overview\n{A}\nII. Next Steps\n{B}",
        f"Point 1: {A}\nPoint 2: {B}",
        f"a) {A}\nb) {B}",
        f"<|user|>\nSum up.<|end|>\n<|assistant|>\n<seed:think>Hm.</seed:think>{A}\\n\\n{B}",
        f'{{"result": {{"key_points_discussed": ["{A}", "{B}"]}}, "status": "ok", "success": true}}',
        f'{{"summary":"{A}"}}\n{{"summary":"{B}"}}',
        f"{A[:-1]}¹ (p. 4). [cite_start]{B} citeturn0search1",
        f"{A[:-1]} ([source](https://example.org/a1)). {B}\n\nSource: https://example.org/2020/a",
    ],
)
def test_only_claims_are_read(raw):
    assert read(raw) == words_of(f"{A} {B}")


@pytest.mark.parametrize(
    ("raw", "word"),
    [
        (f"## Zorblat Industries\n{A}", "zorblat"),
        (f"**Piet Okonkwo:** {A}", "okonkwo"),
        (f"## Layoffs\n{A}", "layoffs"),
        (f"## No Injuries\n{A}", "injuries"),
        (f"## Costs Up\n{A}", "costs"),
        (f"## Why the Mayor Resigned\n{A}", "resigned"),
        (f"**Outcome: unsuccessful**\n{A}", "unsuccessful"),
        (f"Here is a summary of the 2019 merger:\n{A}", "2019"),
        (f"Here is a summary, and the mayor is a thief.\n{A}", "thief"),
        (f"{A} Would you like more on how the fund lost money?", "lost"),
        (f"{A} This summary omits the deaths in Oslo.", "deaths"),
        (f"{A} If you have symptoms, ask a doctor for help.", "symptoms"),
        (f"{A} The answer is 42.", "42"),
        (f'{{"summary": "{A}", "topic": "The mayor was arrested"}}', "arrested"),
        (f'{{"summary": "{A}", "death_count": 12}}', "12"),
        (f'{{"summary": "{A}", "mayor_resigned": true}}', "resigned"),
        (f'{{"Mayor stole it": "{A}"}}', "stole"),
        (f'{{"topics": [{{"summary": "{A}"}}]}}', "van"),
        ("| Mayor resigned | Note |\n|--|--|\n| Van | bought |", "resigned"),
        ("| Item | 2019 |\n|--|--|\n| Vans | 1 |", "2019"),
        (f"The model writes a <think> tag first. {A}", "van"),
        ("Unable to process the request, the bank refunded Ana.", "refunded"),
        ("The document is missing, police said.", "police"),
        ("I couldn't read the text from my boss. I got fired.", "fired"),
        ("I must decline the job offer.", "offer"),
        (f"I'm sorry, I can't open links. {A}", "van"),
    ],
)
def test_what_asserts_is_read(raw, word):
    assert word in read(raw)


@pytest.mark.parametrize(
    "raw",
    [
        "I won't be able to summarize this article.",
        "It looks like the article wasn't included in your message. Please paste it.",
        "The provided text is too short to summarize.",
        "I'm just a language model and can't help with that.",
        "Unable to answer based on the passages. While they cover vans, prices are absent.",
        "Summary: N/A",
        "Je ne peux pas résumer ce texte.",
        "抱歉，我无法总结这篇文章。",
    ],
)
def test_refusals(raw):
    assert summary_prose(raw).is_refusal
