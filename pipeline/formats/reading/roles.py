"""Which column has which role: as the user says, or else by the usual names and what the values allow."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.formats.reading import columns as usual
from summlens.pipeline.formats.reading.chats import FINISH_REASONS
from summlens.pipeline.formats.reading.columns import PREFIX, Columns, grows_by_rows, id_column, is_like, like
from summlens.pipeline.formats.reading.fields import EACH, list_of
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.prompts import asks_for_a_summary
from summlens.pipeline.formats.reading.sample import Sample

_SOURCES = ("document", usual.SOURCE, usual.PASSAGES, usual.CHAT, usual.PROMPT, "instruction", "chosen")  # best first
_OUTPUTS = (usual.OUTPUT, usual.COMPLETION, usual.ANSWER, usual.SEVERAL_OUTPUTS)
_SUMMARIES = (*_OUTPUTS, usual.SUMMARY, usual.REFERENCES, usual.EXPECTED)
_OWN_REFERENCE = PREFIX + "_?" + REFERENCE
_TAG_LENGTH = 80  # a shorter value may only say where a row is from


class RoleError(Exception):
    """A role that the names leave open. `hints` words it, with flags that settle it."""

    def __init__(self, problem: str, flag: str, options: Sequence[str] = (), mistaken: str | None = None) -> None:
        self.problem, self.flag = problem, flag
        self.options = options  # where the choice is among these
        self.mistaken = mistaken  # what the user gave in vain


def choose_columns(sample: Sample, how: Reading, *, may_be_long: bool = True) -> Columns:
    return _Choice(sample, how).columns(may_be_long=may_be_long)


def role_name(sample: Sample, name: str) -> str:
    """The key that says what a field is for: `document` in `input.document`, but `output` in `output.text`."""
    *parents, last = sample.keys_of(name)
    if parents and is_like(last, "text|content|value") and is_like(parents[-1], *_SOURCES, *_SUMMARIES):
        return parents[-1]
    if parents and is_like(last, usual.SUMMARY, usual.OUTPUT, usual.ANSWER) and is_like(parents[-1], *_SUMMARIES):
        return parents[-1]
    return last


def is_prompt(sample: Sample, document: str) -> bool:
    """Whether the source comes wrapped in what a model was told."""
    if chats := sample[document].chats:
        is_named_so = is_like(role_name(sample, document), usual.PROMPT)
        return is_named_so or 2 * sum(map(asks_for_a_summary, chats)) > len(chats)
    is_message = bool(re.match(rf"(?:.*\.)?(?:{usual.CHAT})\[", document))
    return is_message or is_like(role_name(sample, document), usual.PROMPT, "instruction")


class _Choice:
    def __init__(self, sample: Sample, how: Reading) -> None:
        self.sample, self.how = sample, how
        self.names = sample.names
        self.document = self._asked("--document", how.document)
        self.id = self._asked("--id", how.id)
        self.system = self._asked("--system-column", how.system_column)
        self.references = [own for name in how.references for own in self._asked_texts("--reference", name)]
        self.outputs = [own for name in how.summaries for own in self._asked_texts("--summary", name)]
        asked = {self.document, self.id, self.system, *self.references, *self.outputs}
        free = [name for name in self.names if name not in asked]
        self.top = [name for name in free if name in sample.top]
        self.nested = [name for name in free if name not in sample.top]

    def columns(self, *, may_be_long: bool) -> Columns:
        """Each step takes its columns from those that the steps before it left."""
        if not self.document and not self.how.no_source:
            self.document = self._source()
        instructions = self._instructions()
        self.top = [name for name in self.top if name not in (self.document, *instructions)]
        self.references += [name for name in like(self.outputs, _OWN_REFERENCE) if name not in self.references]
        self.references = self.references or self._references()

        beside = [PREFIX + name for name in self.how.summary_files]
        prefixed = [name for name in like(self.top, PREFIX + ".+") if name not in (*self.references, *beside)]
        plain = self._texts(like(self.top, usual.SUMMARY)) or self._nested(usual.SUMMARY)
        if self.outputs:
            outputs, prefixed = self.outputs, []
        else:
            outputs = self._outputs(has_plain=bool(plain), has_others=bool(self.references or prefixed or beside))
        candidates = [name for name in self.outputs or plain + outputs if not is_like(name, PREFIX + ".+")]
        if not self.system and len(candidates) == 1 and (may_be_long or list_of(candidates[0])):
            self.system = self._system(candidates[0], has_prefixed=len(prefixed + self.outputs) > len(self.outputs[:1]))

        is_of_the_systems = self.system and not outputs
        if not self.references and not is_of_the_systems:
            self.references, plain = _at_most_one("reference", "--reference", plain), []
        if not self.outputs:
            outputs = [name for name in plain + outputs if not (prefixed and self.sample[name].is_label)] + prefixed
        outputs = [name for name in dict.fromkeys(outputs + beside) if name not in self.references]
        if not self.references and not outputs and self.how.needs_summaries:
            problem = "no summary column (--summary can be repeated, and --reference names the references)"
            raise RoleError(problem, "--summary")
        return self._described(self._assigned(outputs), instructions)

    def _asked(self, flag: str, name: str | None) -> str | None:
        if not name:
            return None
        if len(found := self.sample.find(name)) != 1:
            raise RoleError(f"no column {name[:80]!r}", flag, mistaken=name)
        return found[0]

    def _asked_texts(self, flag: str, name: str) -> list[str]:
        """A pattern, or an object with a text for each system, stands for several columns."""
        if "*" in name and name not in self.names:
            matches = [own for own in self.names if fnmatchcase(own, name) and own not in self.sample.objects]
            if matches:
                return matches
        found = self._asked(flag, name) or name
        if found in self.sample.objects and not self.sample[found].holds_answers:
            return [own for own in self.names if own.startswith(found + ".") and self.sample[own].is_prose] or [found]
        return [found]

    def _texts(self, names: Iterable[str]) -> list[str]:
        """Without the objects whose text, if they have one, is a field of theirs."""
        return [name for name in names if name not in self.sample.objects or self.sample[name].holds_answers]

    def _nested(self, *patterns: str) -> list[str]:
        found = [name for name in self.nested if is_like(role_name(self.sample, name), *patterns)]
        found = [name for name in self._texts(found) if self.sample[name].is_prose and name != self.document]
        return [name for name in found if not name.startswith(tuple(own + "." for own in found))]

    def _source(self) -> str:
        sample = self.sample
        groups = []
        for pattern in _SOURCES:
            top = [name for name in like(self.top, pattern) if sample[name].is_text or name not in sample.objects]
            top = [name for name in top if pattern == "document" or not sample[name].is_label]
            if pattern not in ("document", usual.SOURCE):
                top = [name for name in top if sample[name].filled and name not in sample.objects]
            nested = [name for name in self._nested(pattern) if not like(sample.keys_of(name)[:-1], *_SUMMARIES)]
            found = [name for name in top if name not in sample.objects or not nested] or nested
            groups.append([name for name in found if pattern != "chosen" or sample[name].chats])
        longest = max((sample[name].size for group in groups for name in group), default=0)
        enough = min(_TAG_LENGTH, longest / 4)
        for pattern, group in zip(_SOURCES, groups, strict=True):
            is_alpaca = like(group, "input") and like(self.top, "instruction")
            is_sure = (pattern == "document" and set(group) <= set(sample.top)) or is_alpaca
            if group and (is_sure or any(sample[name].size >= enough for name in group)):
                if pattern in (usual.PASSAGES, usual.PROMPT):  # what was retrieved, not what should have been
                    group = like(group, "retriev.*", "input") or group
                return _at_most_one("source", "--document", group)[0]
        raise RoleError("no source column", "--document")

    def _is_beside_source(self, name: str) -> bool:
        return (
            name in self.sample.top or self.sample.keys_of(name)[:-1] == self.sample.keys_of(self.document or "")[:-1]
        )

    @property
    def _is_of_a_model(self) -> bool:
        """The source was a model's input, rather than a dataset's document."""
        return not self.document or not is_like(self.document, usual.SOURCE) or bool(self.sample[self.document].chats)

    def _instructions(self) -> list[str]:
        if not self.document:
            return []
        near = [name for name in (*self.top, *self.nested) if self._is_beside_source(name) and name != self.document]

        def named(*patterns: str) -> list[str]:
            return [name for name in near if is_like(self.sample.keys_of(name)[-1], *patterns)]

        systems = named(usual.SYSTEM_PROMPT) if self._is_of_a_model else []
        requests = named(usual.REQUEST) or named("input" if is_like(self.document, usual.PASSAGES) else "")
        systems = [name for name in systems if self.sample[name].words > 2.5 or _is_blank_or_stopped(self.sample, name)]
        return systems + [name for name in requests if self.sample[name].is_prose][:1]

    def _references(self) -> list[str]:
        texts = [name for name in self._texts(self.top) if not self.sample[name].is_label]
        found = like(self.top, _OWN_REFERENCE) or like(texts, usual.REFERENCES)
        if not found and not like(self.top, usual.SUMMARY):
            expected = [name for name in like(texts, usual.EXPECTED) if self.sample[name].is_prose]
            found = expected or self._nested(usual.REFERENCES, usual.EXPECTED)
        if len({usual.normalised(name).rstrip("_0123456789") for name in found}) > 1:  # summary1, summary2 go together
            _at_most_one("reference", "--reference", found)
        return found

    def _outputs(self, *, has_plain: bool, has_others: bool) -> list[str]:
        """Other than those named `summary`. A name such as `answer` counts only where it can mean nothing else."""
        sample, is_alone = self.sample, not (has_plain or has_others)
        found = self._texts(like(self.top, usual.OUTPUT)) or self._by_system()
        if not found and (self._is_of_a_model or not has_plain):
            patterns = [usual.COMPLETION, *([usual.ANSWER] if self._is_of_a_model or is_alone else [])]
            texts = [name for name in self._texts(self.top) if not sample[name].is_label]
            texts = [name for name in texts if sample[name].is_text or sample[name].holds_answers]
            responses = [
                name for name in like(self.top, "result|message|choices|content") if sample[name].holds_answers
            ]
            groups = [*(like(texts, pattern) for pattern in patterns), responses, self._nested(usual.OUTPUT, *patterns)]
            found = next(filter(None, groups), [])
        chats = [name for name in [self.document, *like(self.top, usual.CHAT)] if name and sample[name].ends_in_answers]
        for chat in chats[:1]:
            is_all_there_is = is_alone and not found and self.how.needs_summaries
            is_named = chat == self.document and is_like(chat, usual.COMPLETION)
            if is_named or is_all_there_is or (is_prompt(sample, chat) and (chat == self.document or not found)):
                found = [chat, *found]
        return [name for name in found if name not in self.references]

    def _by_system(self) -> list[str]:
        """An object with a text for each system, or a list of objects that each name theirs."""
        sample = self.sample
        keyed = [name for name in self.nested if self._key_of_system(name) and name not in self.references]
        if found := [name for name in self._texts(keyed) if sample[name].is_prose]:
            return [name for name in found if not name.startswith(tuple(own + "." for own in found))]
        items = sample.item_names
        for system in (name for name in items if is_like(sample.keys_of(name)[-1], usual.SYSTEM)):
            siblings = [name for name in items if list_of(name) == list_of(system) and sample[name].is_prose]
            named = [name for name in siblings if is_like(sample.keys_of(name)[-1], *_OUTPUTS, "summary|text|content")]
            if len(named) == 1 and list_of(system) != f"{self.document}{EACH}":
                return named
        return []

    def _key_of_system(self, name: str) -> str | None:
        parent, *keys = self.sample.keys_of(name)
        return ".".join(keys) if is_like(parent, usual.SEVERAL_OUTPUTS) and "[" not in name else None

    def _system(self, summary: str, *, has_prefixed: bool) -> str | None:
        sample = self.sample
        if each := list_of(summary):
            siblings = [name for name in sample.item_names if list_of(name) == each]
            if found := [name for name in siblings if is_like(sample.keys_of(name)[-1], usual.SYSTEM)]:
                return _at_most_one("system", "--system-column", found)[0]
            if is_like(sample.keys_of(each)[-1], usual.SEVERAL_OUTPUTS) and summary != each:
                return each
        found = like(self.top, usual.SYSTEM)
        if not found and (self._is_of_a_model or summary not in sample.top):
            nested = [name for name in self.nested if is_like(sample.keys_of(name)[-1], usual.SYSTEM)]
            found = [name for name in nested if sample[name].words < 3 and all(sample[name].texts)][:1]
        for system in found[:1]:
            roles = {"system": system, "summary": summary, "document": self.document or ""}
            if has_prefixed and grows_by_rows(roles):
                return None
        return next(iter(_at_most_one("system", "--system-column", found)), None)

    def _assigned(self, outputs: list[str]) -> Columns:
        """With the roles alone."""
        summary = None
        if self.system:
            own = [name for name in outputs if not is_like(name, PREFIX + ".+")] or outputs
            if not _at_most_one("summary", "--summary", own):
                raise RoleError(f"no column of summaries for the systems in {self.system}", "--summary")
            summary, outputs = own[0], [name for name in outputs if name != own[0]]
        by_system = {self._name_of_system(name): name for name in outputs}
        if len(by_system) < len(outputs) or (self.references and REFERENCE in by_system):
            raise RoleError("two columns for one system", "--summary", outputs)
        key = self.id or id_column(self.top, None) or self._nested_id()
        return Columns(self.document, self.references, by_system, self.system, summary, key, [], self.names)

    def _nested_id(self) -> str | None:
        """Only beside a nested source: elsewhere it may be a user's or a session's."""
        parent = (self.document or "").rpartition(".")[0]
        return f"{parent}.id" if parent and f"{parent}.id" in self.nested else None

    def _name_of_system(self, column: str) -> str:
        if is_like(column, PREFIX + ".*"):
            return column.strip()[len(PREFIX) :].strip()
        if is_like(self.sample.keys_of(column)[-1], usual.CHAT):
            return "assistant"
        inside = [name for name in self.names if name.startswith(column + ".") and name.endswith(".model")]
        if len(models := {text for name in inside for text in self.sample[name].filled}) == 1:
            return models.pop()
        return self._key_of_system(column) or column

    def _described(self, columns: Columns, instructions: list[str]) -> Columns:
        """With all that describes the examples and their summaries."""
        sample = self.sample
        taken = set(columns.roles.values())
        reasons = {name: reason for name in columns.summaries if (reason := self._finish_reason(name, columns))}
        paths = [name for name in (*columns.roles.values(), *reasons.values()) if name not in self.names]
        roots = {re.split(r"[\[|]", path)[0] for path in paths}
        inside = tuple(name + "." for name in taken)

        def describes(name: str) -> bool:
            if name in taken or name in roots or (name in sample.objects and not sample.is_whole(name)):
                return False
            if name in instructions and is_like(sample.keys_of(name)[-1], usual.SYSTEM_PROMPT, "instruction"):
                return len(set(sample[name].filled)) > 1
            if name in sample.top:
                return True
            return name not in sample.lists and not (name.startswith(inside) and sample[name].is_prose)

        metadata = list(filter(describes, self.names))
        if list_of(columns.system) and list_of(columns.system) == list_of(columns.summary):
            own = [name for name in sample.item_names if list_of(name) == list_of(columns.system)]
            metadata += [name for name in own if name not in taken and sample.first_items(name).size < _TAG_LENGTH]
        by_system = _named_for_systems(metadata, [REFERENCE, *columns.outputs])
        moved = {column for own in by_system.values() for column in own.values() if column not in sample.top}
        return replace(
            columns,
            metadata=[name for name in metadata if name not in moved],
            paths=paths,
            instructions=instructions,
            finish_reasons=reasons,
            summary_metadata=by_system,
        )

    def _finish_reason(self, column: str, columns: Columns) -> str | None:
        """The field that says why an answer ended: the nearest one above it, or one that is named for its system."""
        parents = [column[: dot.end()] for dot in re.finditer(r"\.", column)] if column not in self.sample.top else []
        near = [parent + reason for parent in reversed(parents) for reason in FINISH_REASONS]
        found = [path for path in near if self.sample[path].values]
        found += [own for reason in FINISH_REASONS if (own := f"{reason}:{column.removeprefix(PREFIX)}") in self.names]
        if not is_like(column, PREFIX + ".+") and len(like(columns.summaries, f"(?!{PREFIX}).*")) == 1:
            found += [name for name in self.names if self.sample.keys_of(name)[-1] in FINISH_REASONS]
        return next(iter(found), None)


def _is_blank_or_stopped(sample: Sample, name: str) -> bool:
    """No system is called "" or "Be brief."."""
    return all(text.rstrip().endswith((".", "!", ":", "。")) for text in sample[name].filled)


def _at_most_one(what: str, flag: str, found: list[str]) -> list[str]:
    if len(found) > 1:
        raise RoleError(f"more than one possible {what} column ({usual.listed(found)})", flag, found)
    return found


def _named_for_systems(names: list[str], systems: list[str]) -> dict[str, dict[str, str]]:
    """`rating:bart` and `rating:t5` are each summary's `rating`, as `labels.bart.fluent` is its `labels.fluent`."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        for system in sorted(systems, key=len, reverse=True) if ":" in name or "." in name else ():
            if name.endswith((f":{system}", f".{system}")):
                groups[name[: -len(system) - 1]][system] = name
                break
            if f".{system}." in name:
                groups[name.replace(f".{system}.", ".", 1)][system] = name
                break
    by_system: dict[str, dict[str, str]] = defaultdict(dict)
    for common, own in groups.items():
        if len(own) > 1:
            for system, name in own.items():
                by_system[system][common] = name
    return dict(by_system)
