"""A second opinion from a large model."""

from contextlib import closing, nullcontext
from typing import TYPE_CHECKING

from summlens.api import Names
from summlens.pipeline.analysis.verdict_column import Meaning, read_verdicts
from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.formats.reading.columns import PREFIX
from summlens.pipeline.judge.columns import import_verdicts
from summlens.pipeline.judge.plan import chosen_rows, make_plan
from summlens.store.opened import Opened

if TYPE_CHECKING:
    import pandas as pd

    from summlens.pipeline.judge.sending import Judged

_SAMPLE = 100


class Judging(Opened):
    def judge(
        self,
        url: str | None,
        model: str,
        *,
        sample: int | None = None,
        flagged: bool = False,
        all: bool = False,
        system: Names = (),
        dry_run: bool = False,
        retry: bool = False,
        workers: int = 8,
        max_tokens: int | None = None,
        timeout: float = 600,
        key_over_http: bool = False,
    ) -> "Judged":
        """Ask an OpenAI-compatible server about a random sample (100 a system), the flagged summaries, or all.

        The options are those of `summlens judge`. The key is read from OPENAI_API_KEY.
        """
        from summlens import terminal
        from summlens.pipeline.judge.endpoint import Endpoint, base_url
        from summlens.pipeline.judge.sending import Judged, Sending, judging, outcome

        if sum([sample is not None, flagged, all]) > 1:
            raise SummLensError("Give one of --sample, --flagged and --all.")
        if any(value is not None and value <= 0 for value in (sample, workers, max_tokens, timeout)):
            raise SummLensError("--sample, --workers, --max-tokens and --timeout must be above 0.")
        if not dry_run and not (url and model):
            raise SummLensError(
                "Nothing is sent without --url and --model, such as: --url http://localhost:8000/v1 --model NAME\n"
                "To see how much would be sent, add --dry-run."
            )
        url = base_url(url) if url else ""
        self.require_finished()
        if flagged and not self.manifest.has_quadrants:
            raise SummLensError(f"The store {self.folder} has no semantic scores, so none is flagged. Use --sample.")
        size = None if flagged or all else sample or _SAMPLE
        rows = {name: chosen_rows(self.queries, name, size, flagged=flagged) for name in self._systems(system)}
        if not flagged and not any(rows.values()):
            raise SummLensError("There is nothing to judge: no summary here has both a text and a source.")

        with nullcontext() if dry_run else judging(self.folder):
            plan = make_plan(self.queries, rows, model, again=retry)
            questions = plan.questions.values()
            tokens_in, tokens_out = sum(q.tokens_in for q in questions), sum(q.tokens_out for q in questions)
            planned = Judged(sum(map(len, rows.values())), len(questions), tokens_in + tokens_out)
            terminal.warn(
                f"Summaries: {planned.summaries:,}. To send: {counted(planned.requests, 'request')}, "
                f"about {tokens_in:,} tokens in and {tokens_out:,} out."
            )
            if dry_run:
                return planned
            with closing(Endpoint(url, model, max_tokens, timeout, key_over_http=key_over_http)) as endpoint:
                run = Sending(self.queries, plan, model)
                if not flagged:
                    run.record_draw()
                run.reuse_answers()
                if questions:
                    with terminal.progress("Judging", len(questions), 0) as advance:
                        run.send(endpoint, workers, advance)
        for fault, detail in run.details.items():
            terminal.warn(f"{fault.capitalize()}: {detail}")
        return outcome(self.queries, plan, model, planned)

    def import_verdicts(
        self, column: str, system: Names = (), *, random: bool = False, one_means: Meaning | None = None
    ) -> int:
        """Take verdicts from a column of the input, and say how many. `random` vouches for a random sample."""
        from summlens import terminal

        manifest, systems = self.manifest, self._systems(system)
        is_long = "system" in manifest.columns
        if is_long and not system and PREFIX + REFERENCE in manifest.columns:  # a row's verdict is on its summary
            systems = tuple(name for name in systems if name != REFERENCE)
        # In one long-form input, a value that is the whole example's stood in each system's row.
        is_shared = any(own.name == column and not own.per_summary for own in manifest.metadata)
        if is_shared and len(systems) > 1 and not (is_long and len(manifest.inputs) <= 1):
            raise SummLensError(
                f"{column} has one value for each example. Whose summaries is it about? "
                f"Give --system, once: {', '.join(systems)}."
            )
        read = read_verdicts(self.queries, column, systems, one_means)
        if read.remark:
            terminal.warn(read.remark)
        return import_verdicts(self.queries, column, read.words, random=random)

    def verdicts(self) -> "pd.DataFrame":
        """A row for each summary that a judge was asked about, with the verdict on each claim under `claims`."""
        import pandas as pd

        rows = []
        for system in self.manifest.systems:
            ids, claims = self.queries.by_row(system, ["id"])["id"], self.queries.verdicts.claims_of(system)
            for row, own in self.queries.verdicts.of(system).items():
                rows.append((row, ids[row], system, own.faithful, own.fault, own.model, own.prompt, claims[row]))
        columns = ["row", "id", "system", "faithful", "fault", "model", "prompt", "claims"]
        frame = pd.DataFrame(rows, columns=columns).astype({"faithful": "boolean"})
        return frame.sort_values("row", kind="stable", ignore_index=True)
