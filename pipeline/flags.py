"""What can be wrong with a row, apart from what its summary says."""

FLAGS = {
    "empty_summary": "The summary is missing or has no word, so it has no scores.",
    "empty_source": "The source is missing or has no word, so only the reference metrics are given.",
    "longer_than_source": "The summary has more words than its source.",
    "not_english": "The summary or its source is not English, so the English models did not score it.",
}
