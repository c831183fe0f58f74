"""What can be wrong with a row, apart from what its summary says."""

NOT_IN_INPUT = "not_in_input"

FLAGS = {
    "empty_summary": "The summary is missing or claims nothing, so it has no scores.",
    NOT_IN_INPUT: "The input that brought this example has no such system. It does not count as a missing output.",
    "refusal": "The system declined to write a summary, so there are no scores.",
    "truncated": "The answer was cut off by the model's length limit.",
    "empty_source": "The source is missing or has no word, so only the reference metrics are given.",
    "unreadable": "The summary or its source is not a text, or could not be scored, so it counts as missing.",
    "longer_than_source": "The summary has more words than its source.",
    "wrong_source": "The summary has so little in common with its source that it probably belongs to another.",
    "duplicate_source": "An earlier example has the same source, apart from case and spacing.",
    "near_duplicate_source": "An earlier example has nearly the same source: with a footer, say, or other punctuation.",
    "duplicate_summary": "This system gave the same summary for an earlier example.",
    "duplicate_id": "An earlier example has the same id.",
    "boilerplate": "The summary has a sentence that stands in summaries of three or more different sources.",
    "not_english": "The summary or its source is not English, so the English models did not score it.",
}
