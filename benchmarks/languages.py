"""Whether `semantic` tells a sentence from automatic edits of it, outside English. Prints Markdown.

python -m benchmarks.languages DATA_FOLDER
"""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import summlens
from benchmarks.labelled import read_documents
from benchmarks.tables import print_table
from summlens.pipeline.text.analyser import Analyser

SETS = {"orangesum_fr": "fr", "klexikon_de": "de", "wikinews_ja": "ja"}
_NUMBER = re.compile(r"\d+")
_SOURCE = 1500  # characters


def language_edits(path: Path, count: int) -> list[dict[str, str]]:
    """A source's sentence: without its first word, and that with another number; and one of another source."""
    analyse, found = Analyser(SETS[path.stem]), list[tuple[str, str]]()
    for document in read_documents(path, unlabelled=True):
        if len(found) < count and (text := analyse(document.text[:_SOURCE])):
            fitting = [s for s in text.sentences[:-1] if 8 < s.stop - s.start < 45 and _NUMBER.search(text.written(s))]
            # Without its first word, a sentence does not pass for a quotation.
            found += [
                (text.raw, text.written(slice(s.start + 1, s.stop))) for s in fitting if text.tokens[s.start].isalpha()
            ][:1]
    return [
        {
            "document": source,
            "summary:right": right,
            "summary:number": _NUMBER.sub(lambda number: str(int(number[0]) + 3), right, count=1),
            "summary:foreign": found[i - 1][1],
        }
        for i, (source, right) in enumerate(found)
    ]


def main(data: Path) -> None:
    rows = []
    for name in SETS:
        with TemporaryDirectory() as scratch:
            edits = pd.DataFrame(language_edits(data / "plain" / f"{name}.jsonl", 20))
            scores = summlens.score(edits, Path(scratch) / "store").scores()
        flagged = (scores.semantic < 0.5).groupby(scores.system).mean()
        rows.append([name, len(edits), *(f"{flagged[kind]:.0%}" for kind in ("right", "number", "foreign"))])
    print_table(["set", "sentences", "flagged: shortened", "with another number", "from another article"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
