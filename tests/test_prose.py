"""What is read of a summary, and of a source."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from summlens.pipeline.text.analyser import Analyser
from summlens.pipeline.text.prose import source_prose, summary_prose
from tests.stores import pair, results

analyse = Analyser()
A, B = "The school hired two cooks.", "Lunch will be free in autumn."
BOTH = f"{A} {B}"


def said(text):
    return [" ".join(text.written(s).split()).replace(" .", ".").replace(" ,", ",") for s in text.sentences]


@pytest.mark.parametrize(
    "raw",
    [
        f"<think>\nThey want 30 words. Start with Ohio.\n</think>\n\n{BOTH}",
        f"I should mention the cooks.\n</think>\n{BOTH}",
        f"<thinking>Hm.</thinking><answer>{BOTH}</answer>",
        f"<|channel|>analysis<|message|>Be brief.<|end|><|start|>assistant<|channel|>final<|message|>{BOTH}<|return|>",
        f"<|start_header_id|>assistant<|end_header_id|>\n\n{BOTH}<|eot_id|>",
        f"<s>[INST] Sum this up. [/INST] {BOTH}</s>",
        f"<start_of_turn>model\n{BOTH}<end_of_turn>",
        f"<summary>{BOTH}",
        f"Assistant: {BOTH}",
        f"Thinking...\nBe brief.\n...done thinking.\n\n{BOTH}",
        f"Title: School Update\nSummary: {BOTH}",
        f"The following summarizes the text:\n{BOTH}\nLet me know if this works for you.",
        f"\x1b[1;32m{BOTH}\x1b[0m\0",
        f'{{"summary": "{BOTH}", "word_count": 11, "confidence": "high"}}',
        f'Here is the summary in JSON:\n```json\n{{"points": [{{"id": 1, "text": "{A}"}}, {{"text": "{B}"}}]}}\n```',
        f'{{"title": "Overview", "summary": "{A}\\n\\n{B}',
        f"['{A}', '{B}']",
        f"```\n{BOTH}\n```",
        f"Of course! Below is a short, neutral summary of the report you shared:\n\n{BOTH}",
        f"Sure, I can help with that. Here's a quick recap.\n\n{BOTH}",
        f"Sure, I'd be happy to help!\n\n{BOTH}",
        f"The article can be summarized as follows:\n{BOTH}",
        f"Here’s a two-sentence summary of the school article: {BOTH}",
        f"**TL;DR:** {BOTH}",
        f"Summary (11 words):\n{BOTH}",
        f"{BOTH} (11 words)",
        f"{BOTH}\n\n**Word count:** 11",
        f"{BOTH}\n\n---\n*Note: This summary omits minor details.*",
        f"{BOTH}\n\n(Note: I kept it under 20 words, as requested.)",
        f"{BOTH}\n\nI hope this helps! Would you like a longer version?",
        f"{BOTH} Let me know if you'd like me to make it more formal.",
        f"# Summary\n\n## 1. Staffing Changes\n{A}\n\n## What's Next?\n{B}",
        f"Overview\n========\n> {A}\n> {B}",
        f"1. **Staffing**: {A}\n2. **Catering Policy** – {B}",
        f"📌 **Key Takeaways**\n- Decision: {A}\n- Timeline: {B}",
        f"{A[:-1]} [1][2]. {B[:-1]} (Passage 2).",
        f"{A}[^1] {B}【4:0†source】",
        f"{A[:-1]} [Source 1, Source 3]. {B}²",
        f"{A}\n{B}\n\nSources: [1], [2]",
        f'<h2>Key Points</h2><ul class="x"><li><b>Staff:</b> {A}</li><li>{B}<br></li></ul>',
    ],
)
def test_only_claims_are_read(raw):
    assert said(analyse.summary(raw)) == [A, B]


@pytest.mark.parametrize(
    "claim",
    [
        "Head Teacher Quits",
        "Parents Sue Council",
        "Fatal Fire at School",
        "Governors Sacked",
        "A $4 Million Kitchen",
        "Council Rejects Meal Plan",
    ],
)
@pytest.mark.parametrize("form", ["## {}\n", "**{}**\n", "Here is a summary of the article about {}:\n"])
def test_a_heading_that_says_something_is_a_claim(claim, form):
    assert said(analyse.summary(form.format(claim) + A))[0].rstrip(":") == claim


@pytest.mark.parametrize(
    "raw",
    [
        "The passage does not give a date.",
        "This response was prompted by a complaint.",
        "Mina: I will bring the tent.",
        "The coach said he cannot help with the appeal.",
        "I can't afford the rent, the tenant wrote.",
        "If you need to adjust the seat, pull the lever.",
        "The speech ran to 900 words.",
        "None of the cooks stayed.",
        "Costs stayed < 5 while takings were > 9.",
        "The law [2015] and the range [0, 1] apply.",
        "This summary omits that the head resigned.",
    ],
)
def test_a_statement_that_resembles_an_aside_stays(raw):
    assert said(analyse.summary(f"{raw} {A}")) == [raw, A]
    assert said(analyse.summary(raw)) == [raw]


def test_a_label_stays_where_the_rest_needs_it():
    text = analyse.summary("- **Cost:** 40 euros\n- **Ida Berg:** Resigned on the day that the kitchen was opened.")
    assert [sentence.split(":")[0] for sentence in said(text)] == ["Cost", "Ida Berg"]


@pytest.mark.parametrize(
    "raw",
    [
        "I'm sorry, but I cannot assist with that request.",
        "I can’t help with that.",
        "As an AI language model, I am unable to provide a summary of this content. It describes violence.",
        "I apologize, but I don't see any text to summarize. Could you please paste the article?",
        "Sorry, no article was provided.",
        "Unable to summarise.",
        "I'm not able to help with summarizing this.",
        "<think>Hm.</think>I won't summarize this.",
        "n/a",
    ],
)
def test_refusals(raw):
    assert summary_prose(raw).is_refusal and analyse.summary(raw) is None


@pytest.mark.parametrize(
    "raw", [f"I can't access the link, but {A}", f"I cannot summarize the whole text. However, here is the gist: {A}"]
)
def test_an_apology_before_a_summary_is_no_refusal(raw):
    assert said(analyse.summary(raw))[-1] == A


def test_a_refusal_and_unfinished_reasoning_get_no_scores(score):
    rows = [pair(BOTH, raw, BOTH) for raw in ("I cannot summarize that.", f"<think>{A}", f"Summary: {BOTH} [1]")]
    refusal, cut_off, wrapped = (result.scores for result in results(score(rows, preset="lexical")))
    assert "refusal" in refusal.flags and "empty_summary" not in refusal.flags and "empty_summary" in cut_off.flags
    assert pd.isna(refusal.lexical) and pd.isna(refusal.rouge1) and pd.isna(cut_off.lexical)
    assert (wrapped.lexical, wrapped.rouge1, wrapped.novel_numbers) == (1, 1, 0)


def test_a_source_loses_only_marks():
    source = "<style>p {}</style><h1>Next Steps</h1><p>Cooks don&#39;t &amp; won&rsquo;t wait.<sup>[3]</sup></p>"
    assert said(analyse(source + "**Agent:** I can't help with that.")) == [
        "Next Steps",
        "Cooks don't & won’t wait.",
        "Agent: I can't help with that.",
    ]


@pytest.mark.parametrize(
    "table",
    [
        "| Town | **Note** |\n|:--|--:|\n| Ayr | Shut. Sold. |\n| Ely | |",
        "Town|Note\n-|-\nAyr|Shut. Sold.\nEly| |",
        "<table><tr><th>Town</th><th>Note</th></tr>\n<tr><td>Ayr</td>\n<td>Shut. Sold.</td></tr><tr><td>Ely</table>",
    ],
)
def test_a_row_is_one_sentence_under_its_headers(table):
    summary, source = analyse.summary(table), analyse(table)
    assert said(summary) == ["Ayr Shut. Sold.", "Ely"] and said(source) == ["Town Note", *said(summary)]
    for text in (summary, source):
        rows = [[(header, text.written(tokens)) for header, tokens in row] for row in text.cells.values()]
        assert rows == [[("Town", "Ayr"), ("Note", "Shut. Sold.")], [("Town", "Ely")]]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Berg et al. (2019) saw it, as Fig. 2 and Eq. 4 show.", " Sgt. Cole of Unit No. 5 did not."],
        ["It took approx. 20 days, e.g. in Ayr.", " The answer was no.", " Nobody asked."],
        ["She left for the U.K.", " He joined the U.S. Army at 6 a.m.", " Police followed."],
        ["He lacks vitamin B.", " Doctors told John F. Kennedy and J. K. Rowling."],
        ["It was sold to Acme Ltd.", " The price rose in 2019.", "Staff left."],
        ['"Stop!" the guard said.', ' "Why?" Ida asked.', " Yahoo! said nothing."],
    ],
)
def test_sentences_and_abbreviations(sentences):
    assert said(analyse("".join(sentences))) == [sentence.strip() for sentence in sentences]


PARTS = """<think> </think> <b> </b> <p> <tr> <td> <th> </table> { } [ ] " ' : , \\ \\n \\ud83d | --- ** # - 1. [1]
&amp; &#0; &nbsp; Summary Here is rain fell . ( ) <|im_end|> {"a": e\u0301 — İ ß 10^ 1/2 and a half""".split()


@given(st.lists(st.sampled_from([*PARTS, " ", " ", "\n", "\n"]), max_size=40).map("".join))
def test_offsets_hold_whatever_the_markup(raw):
    assert len(summary_prose(raw).text) == len(source_prose(raw).text) == len(raw)
    for text in filter(None, (analyse(raw), analyse.summary(raw))):
        assert all(text.is_word[sentence].any() for sentence in text.sentences)
        assert all(0 <= quantity.start < quantity.end <= len(raw) for quantity in text.quantities)
        assert all(tokens.start < tokens.stop for row in text.cells.values() for _, tokens in row)
