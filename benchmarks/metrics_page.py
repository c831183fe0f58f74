"""Writes the tables of docs/metrics.md from the catalogue: python -m benchmarks.metrics_page"""

from pathlib import Path

from summlens.pipeline.flags import FLAGS
from summlens.pipeline.metrics.catalogue import GROUPS, Metric

PAGE = Path(__file__).parents[1] / "docs" / "metrics.md"
MARK = "<!-- From here on, `python -m benchmarks.metrics_page` writes this page. -->\n"


def _row(metric: Metric) -> str:
    low, high = metric.range
    extent = f"up to {high}" if low is None else f"{low} or more" if high is None else f"{low} to {high}"
    return f"| `{metric.name}` | {extent} | {metric.better.replace('neither', '')} | {metric.meaning} |\n"


def tables() -> str:
    head = "| column | range | better | meaning |\n| --- | --- | --- | --- |\n"
    parts = [f"\n## {group}\n\n{head}{''.join(map(_row, metrics))}" for group, metrics in GROUPS.items()]
    flags = "".join(f"| `{flag}` | {meaning} |\n" for flag, meaning in FLAGS.items())
    return "".join(parts) + f"\n## Flags\n\n| in `flags` | meaning |\n| --- | --- |\n{flags}"


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + tables(), encoding="utf-8")
