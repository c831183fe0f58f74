"""What to tell a user whose columns are unclear. A flag is proposed only if the values fit, and it is tried first."""

import re
from contextlib import suppress
from dataclasses import replace
from statistics import fmean

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.shell import command_line
from summlens.pipeline.formats.reading import columns as usual
from summlens.pipeline.formats.reading.batches import is_request, is_result
from summlens.pipeline.formats.reading.columns import PREFIX, Columns, is_like, listed, sounds_like_id
from summlens.pipeline.formats.reading.fields import EACH, list_of
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.roles import RoleError, choose_columns
from summlens.pipeline.formats.reading.sample import Profile, Sample
from summlens.pipeline.formats.reading.survey import grams

_OF_SUMMARIES = re.compile(
    r"summ|tl_?dr|abstract|gist|recap|synops|highlight|output|generat|predict|decoded|complet|respons|answer|hypoth"
)
_OF_OTHER_TEXTS = re.compile(
    r"question|query|prompt|instruct|comment|reason|rational|explan|feedback|critique|span|header|evidence|error|url"
    r"|topic|keyword|(?<![a-z])(?:names?|tags?|labels?|authors?)$"
)
_TITLES = re.compile(r"title|headline|subject")
_OVERLAP = 0.15  # the share of a summary's character 6-grams that its source has, at least
_MOST_TRIED = 3  # columns for each role


def columns_or_advice(sample: Sample, how: Reading, *, may_be_long: bool = True) -> Columns:
    try:
        return choose_columns(sample, how, may_be_long=may_be_long)
    except RoleError as error:
        raise SummLensError(_refusal(sample, how, error)) from None


def settled(sample: Sample, how: Reading, steps: int = 5) -> Reading | None:
    """The options, with what they leave open filled in from the values. None if nothing fits."""
    try:
        columns = choose_columns(sample, how)
    except RoleError as error:
        for name in _fitting(sample, how, error)[:_MOST_TRIED] if steps else ():
            if found := settled(sample, _with(how, error, name), steps - 1):
                return found
        return None
    return how if _is_plausible(sample, columns) else None


def flags_of(how: Reading) -> list[str]:
    named = {
        "--document": [how.document],
        "--reference": how.references,
        "--summary": how.summaries,
        "--system-column": [how.system_column],
        "--id": [how.id],
    }
    return [word for flag, names in named.items() for name in names if name for word in (flag, _short(name))]


def unscored_notes(sample: Sample, columns: Columns, how: Reading) -> list[str]:
    """Names the columns that look like summaries and are not scored."""
    taken = {*columns.roles.values(), *columns.instructions}
    scored = [sample[name].texts for name in (*columns.summaries, *columns.references)]
    found = [
        name
        for name in _summaries(sample, columns.document, taken, is_needed=False)
        if sample[name].texts not in scored
    ]
    beside = [PREFIX + system for system in how.summary_files]
    kept = [name for name in columns.summaries if name not in beside]
    if not how.summaries and len(usual.like(kept, PREFIX + ".+")) > 2:
        kept = [name for name in kept if not name.startswith(PREFIX)] + [PREFIX + "*"]
    choices = [found[:1]] if columns.system else [kept + found, *([name] for name in found[:1])]
    for summaries in choices if found else ():
        with suppress(RoleError):
            tried = choose_columns(sample, replace(how, summaries=summaries))
            if set(found) & set(tried.summaries):
                flags = command_line(*flags_of(Reading(summaries=summaries)))
                subject = "looks like summaries, and is" if len(found) == 1 else "look like summaries, and are"
                which = listed([name for name in found if name in summaries])
                instead = "" if set(kept) <= set(summaries) else f" in place of {listed(kept)}"
                return [f"{listed(found)} {subject} not scored. To score {which}{instead}: {flags}"]
    return []


def _short(name: str) -> str:
    return re.sub(r"^column (?=\d+$)", "", name)


def _refusal(sample: Sample, how: Reading, error: RoleError) -> str:
    shown = [name for name in sample.names if name not in sample.objects or sample.is_whole(name)]
    opening = f"{sample.name} has {error.problem}. Its columns are: {listed(shown)}.\n"
    if error.flag == "--document" and is_result(sample.rows[0]) and not (error.mistaken or error.options):
        return f"{sample.name} holds the results of a batch, and no sources. Name the file of its requests too."
    if error.flag == "--summary" and is_request(sample.rows[0]) and not (error.mistaken or error.options):
        return f"{sample.name} holds the requests of a batch, and no answers. Name the file of its results too."
    if found := settled(sample, how):
        return f"{opening}Name one with {error.flag}, for example: {command_line(*flags_of(found))}"
    if error.mistaken or error.options:
        return f"{opening}Name one with {error.flag}."
    if error.flag == "--summary":
        return (
            f"{sample.name} has no summary column, only: {listed(shown)}.\n"
            "Name the summaries with --summary-file NAME=FILE, or the references with --reference-file FILE."
        )
    with suppress(RoleError):
        alone = choose_columns(sample, replace(how, no_source=True))
        if alone.references and alone.summaries:
            return f"{opening}None holds texts to summarise. For the reference metrics alone, add --no-source"
    return (
        f"{opening}No two of them hold sources and their summaries. If those are in two files, "
        "give the sources as the input, and the summaries with --summary-file NAME=FILE."
    )


def _with(how: Reading, error: RoleError, name: str) -> Reading:
    if error.flag in ("--summary", "--reference"):
        given = how.summaries if error.flag == "--summary" else how.references
        names = [name if own == error.mistaken else own for own in given] if error.mistaken else [name]
        return replace(how, summaries=names) if error.flag == "--summary" else replace(how, references=names)
    if error.flag == "--document":
        return replace(how, document=name)
    return replace(how, id=name) if error.flag == "--id" else replace(how, system_column=name)


def _fitting(sample: Sample, how: Reading, error: RoleError) -> list[str]:
    """The columns that could have the open role, the likeliest first."""
    taken = {found for name in how.named_columns if name != error.mistaken for found in sample.find(name)}
    names = list(error.options) or [name for name in _candidates(sample) if name not in taken]
    if error.flag == "--document":
        fits = [name for name in names if error.options or _could_be_source(sample, name)]
        return sorted(fits, key=lambda name: -sample[name].size)
    if error.flag == "--id":
        unique = [name for name in names if len(set(sample[name].filled)) == len(sample.rows)]
        return [name for name in unique if not sample[name].is_prose and sounds_like_id(sample.keys_of(name)[-1])]
    if error.flag == "--system-column":
        return [name for name in names if is_like(sample.keys_of(name)[-1], usual.SYSTEM) and sample[name].words < 5]
    if error.options:
        return sorted(names, key=lambda name: not sample[name].is_prose)
    with suppress(RoleError):
        bare = replace(how, summaries=(), references=(), system_column=None, id=None, needs_summaries=False)
        document = choose_columns(sample, bare).document
        return _summaries(sample, document, {*taken, *filter(None, [document])}, is_needed=True)
    return []


def _candidates(sample: Sample) -> list[str]:
    names = [name for name in sample.names if name not in sample.objects or sample[name].holds_answers]
    return names + sample.item_names


def _is_toy(sample: Sample) -> bool:
    """Too little to tell a text from a label."""
    return len(sample.rows) < 3 and not any(sample[name].is_prose for name in sample.names)


def _is_text(sample: Sample, name: str) -> bool:
    if sounds_like_id(sample.keys_of(name)[-1]) and sample[name].words < 5:
        return False
    return _one_each(sample, name).is_prose or (_is_toy(sample) and sample[name].words > 0)


def _one_each(sample: Sample, name: str) -> Profile:
    """A list of outputs is judged by one of them."""
    is_of_systems = EACH in name and not is_like(sample.keys_of(list_of(name) or name)[-1], "sentences|sents")
    return sample.first_items(name) if is_of_systems else sample[name]


def _could_be_source(sample: Sample, name: str) -> bool:
    key = sample.keys_of(name)[-1]
    others = (PREFIX + ".*", usual.SUMMARY, usual.OUTPUT, usual.COMPLETION, usual.ANSWER, usual.REFERENCES)
    is_other = is_like(key, *others) or _OF_OTHER_TEXTS.search(usual.normalised(key).replace("prompt", ""))
    return _is_text(sample, name) and not is_other and name not in sample.objects


def _summaries(sample: Sample, document: str | None, taken: set[str], *, is_needed: bool) -> list[str]:
    """The columns whose values could summarise the sources, the likeliest first. If one is needed, a title will do."""
    inside = tuple(name + mark for name in taken for mark in (".", EACH))
    ranks = {}
    for name in _candidates(sample):
        key, whole = usual.normalised(sample.keys_of(name)[-1]), usual.normalised(name)
        is_prefixed = whole.startswith(PREFIX)
        is_around = any(own.startswith(name + "[") for own in taken)
        if name in taken or name.startswith(inside) or is_around or not _is_text(sample, name):
            continue
        if (not is_prefixed and _OF_OTHER_TEXTS.search(key)) or (_TITLES.search(key) and not is_needed):
            continue
        own = _one_each(sample, name)
        if own.chats and not own.ends_in_answers:
            continue
        is_response = own.holds_answers and name in sample.objects
        is_named = bool(is_response or _OF_SUMMARIES.search(key)) and (own.words >= 3 or own.is_varied)
        overlap = _overlap(own, sample[document]) if document else 0
        is_shorter = document is not None and own.size <= sample[document].size
        has_the_size = is_shorter and own.is_varied and own.words >= (2 if is_needed else 4)
        has_the_words = overlap >= _OVERLAP or _are_sentences(own) or (is_needed and own.words >= 4)
        if is_named or (has_the_size and has_the_words) or _is_toy(sample):
            ranks[name] = (not is_named, bool(_TITLES.search(key)), -overlap)
    found = sorted(ranks, key=ranks.__getitem__)
    responses = tuple(name + "." for name in found)  # which stand for the texts within them
    found = [name for name in found if not name.startswith(responses) or name in sample.top]
    return [name for name in found if not any(own.startswith(name + EACH) for own in found)]


def _are_sentences(own: Profile) -> bool:
    return all(text.rstrip().endswith((".", "。")) for text in own.filled)


def _overlap(summaries: Profile, sources: Profile) -> float:
    pairs = [(own, source) for text, source in zip(summaries.texts, sources.texts, strict=True) if (own := grams(text))]
    return fmean([len(own & grams(source)) / len(own) for own, source in pairs[:20]] or [0])


def _is_plausible(sample: Sample, columns: Columns) -> bool:
    """A source that was not found by its name must be longer than some column of its summaries."""
    if not columns.document or is_like(columns.document, usual.SOURCE):
        return True
    summaries = [name for name in (*columns.summaries, *columns.references) if name != columns.document]
    sizes = [_one_each(sample, name).size for name in summaries]
    return not sizes or min(sizes) <= sample[columns.document].size
