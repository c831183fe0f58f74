"""Comparing systems."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from summlens.api import File, Names, several
from summlens.pipeline.analysis.selection import EVERYTHING, Selection
from summlens.pipeline.analysis.systems import Pairing, expected_metrics, system_rows
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.curate.export import write_outputs
from summlens.pipeline.formats.writing.outputs import text_output
from summlens.report_files import REPORT_FILES
from summlens.store.opened import Opened

if TYPE_CHECKING:
    pass


class Reporting(Opened):
    def report(self, system: Names = (), compare: tuple[str, str] | None = None) -> dict[str, Any]:
        """What `summlens report --json` prints. `compare` is a pair of systems."""
        self.require_finished()
        manifest, queries = self.manifest, self.queries
        metrics = expected_metrics(queries)
        rows = system_rows(queries, Selection(systems=self._systems(system)), metrics)
        report = {
            "name": manifest.name,
            "examples": manifest.examples,
            "signature": manifest.signature_line,
            "notes": manifest.notes,
        }
        report["systems"] = {name: asdict(row) for name, row in rows.items()}
        if compare:
            pairing = self._pairing(compare)
            alike = pairing.at_equal_copying()
            report["comparison"] = {
                "first": pairing.first,
                "second": pairing.second,
                "differences": {name: own.figures for name, own in pairing.differences(metrics).items()},
                "at_equal_copying": alike and alike.figures,
                "left_out": pairing.left_out(metrics),
            }
        return report

    def write_report(
        self, path: File, system: Names = (), compare: tuple[str, str] | None = None, *, overwrite: bool = False
    ) -> list[str]:
        """Write the report as its name ends: .html, .md, .csv, .tex or .json. Gives any remarks on the format."""
        self.require_finished()
        if (ending := Path(path).suffix.lower()) in REPORT_FILES:
            output = REPORT_FILES[ending](Path(path), self.report(system, compare))
        elif ending in (".html", ".htm"):
            from summlens.dashboard.standalone import report_page

            pairing = self._pairing(compare) if compare else None
            output = text_output(Path(path), report_page(self.queries, self._systems(system), pairing))
        else:
            raise SummLensError(
                f"A report cannot be written as {path}. End it in one of: .html, {', '.join(REPORT_FILES)}"
            )
        return write_outputs(self, [output], overwrite=overwrite)

    def _pairing(self, compare: tuple[str, str]) -> Pairing:
        if len(several(compare)) != 2:
            raise SummLensError('compare takes two systems, such as compare=("bart", "t5").')
        return Pairing(self.queries, EVERYTHING, *self._systems(compare))
