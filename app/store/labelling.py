"""People's labels, in and out."""

from pathlib import Path
from typing import TYPE_CHECKING

from summlens.api import File
from summlens.pipeline.analysis.verdict_column import Meaning, read_verdicts
from summlens.pipeline.curate import exchange
from summlens.pipeline.curate.export import write_outputs
from summlens.pipeline.curate.recipe import default_system
from summlens.store.opened import Opened

if TYPE_CHECKING:
    import pandas as pd


class Labelling(Opened):
    def labelled(self) -> "pd.DataFrame":
        """A row for each summary that has a label."""
        import pandas as pd

        return pd.DataFrame(exchange.label_rows(self.queries), columns=list(exchange.COLUMNS))

    def export_labels(self, path: File, *, overwrite: bool = False) -> list[str]:
        """Write those rows in the format that the name ends in. Gives any remarks on what the format changed."""
        return write_outputs(self, [exchange.labels_output(self.queries, Path(path))], overwrite=overwrite)

    def import_labels(self, column: str, system: str | None = None, *, one_means: Meaning | None = None) -> int:
        """Take one system's labels from a column of the input, and say how many were new."""
        from summlens import terminal

        system = system or default_system(self.manifest)
        read = read_verdicts(self.queries, column, [system], one_means, if_unsaid="faithful", further=("keep", "drop"))
        if read.remark:
            terminal.warn(read.remark)
        return exchange.import_labels(self.queries, system, read.words[system])
