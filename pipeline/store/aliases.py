"""What labelled summaries are known by now, where a rescore has read another source from the same records."""

import json
from pathlib import Path

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.files import drafted

Aliases = dict[str, list[str]]  # from an anchor's `texts`, or a fingerprint, to its later ones

_FILE = "aliases.json"


def load_aliases(folder: Path) -> Aliases:
    try:
        return dict(json.loads((folder / _FILE).read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError) as error:
        raise SummLensError(f"{folder / _FILE} is damaged. Without it, some labels are set aside.") from error


def add_aliases(folder: Path, pairs: list[tuple[str, str]]) -> None:
    aliases = load_aliases(folder)
    for then, now in pairs:
        aliases[then] = list(dict.fromkeys([*aliases.get(then, []), now]))
    with drafted(folder / _FILE) as draft:
        draft.write_text(json.dumps(aliases), encoding="utf-8")
