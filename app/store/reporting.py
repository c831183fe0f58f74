"""Comparing systems."""

from pathlib import Path
from typing import Any

from summlens import report_files
from summlens.api import File, Names, several
from summlens.pipeline.analysis.report import build_report
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.basics.errors import SummLensError
from summlens.store.opened import Opened


class Reporting(Opened):
    def report(
        self, system: Names = (), compare: tuple[str, str] | None = None, by: str | None = None
    ) -> dict[str, Any]:
        """What `summlens report --json` prints. `compare` is a pair of systems, and `by` a column to group by."""
        self.require_finished()
        if compare and len(several(compare)) != 2:
            raise SummLensError('compare takes two systems, such as compare=("bart", "t5").')
        pair = (self._systems(compare)[0], compare[1]) if compare else None
        return build_report(self.queries, Selection(systems=self._systems(system)), pair, by)

    def write_report(
        self,
        path: File,
        system: Names = (),
        compare: tuple[str, str] | None = None,
        by: str | None = None,
        *,
        overwrite: bool = False,
    ) -> list[str]:
        """Write the report as its name ends: .html, .md, .csv, .tex or .json. Gives any remarks on the format."""
        return report_files.write(self.queries, self.report(system, compare, by), [Path(path)], overwrite=overwrite)
