"""What systems are compared by: the store's metrics, and three shares that no single summary has a score for."""

from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.flags import NOT_IN_INPUT
from summlens.pipeline.basics.quadrants import LINE
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.store.described import MetricInfo
from summlens.pipeline.store.manifest import Manifest

RATE = "unfaithful_rate"
SHARES = {
    name: MetricInfo(name, meaning, "Shares", "built-in", (0, 1), "lower")
    for name, meaning in {
        RATE: "The share of summaries that are unfaithful, estimated from a checked random sample and all the scores.",
        "flagged": f"The share of scored summaries that the checker flags: `semantic` is under {LINE}.",
        "missing": "The share of examples with no usable output: it is absent, empty, unreadable or a refusal.",
    }.items()
}
CONTENT = ("completeness", "reference_recall")
HEADLINE = ("semantic", "flagged", "lexical", "summary_words", *CONTENT, "rouge1", "rouge2", "rougeL")

IS_EXPECTED = f"NOT list_contains(flags, '{NOT_IN_INPUT}')"  # SQL: the system should have a summary here
_SHARE_SQL = {
    "flagged": f"(semantic < {LINE})::INT",
    "missing": f"CASE WHEN {IS_EXPECTED} THEN (summary_words IS NULL)::INT END",
}


def column(queries: Queries, name: str) -> str:
    return _SHARE_SQL.get(name) or queries.index.number(name)


def described(manifest: Manifest, name: str) -> MetricInfo:
    """`name` is as a user types it."""
    return SHARES.get(name) or manifest.metric(name)


def title(name: str) -> str:
    """A column of the input keeps its prefix only where it could be taken for a built-in metric."""
    bare = name.removeprefix(OWN)
    return name if bare in METRICS or bare in SHARES else bare


def own_metrics(queries: Queries) -> list[str]:
    """The user's metrics and per-summary columns that have a value."""
    metrics = queries.store.manifest.metrics
    return [name for name in queries.computed() if metrics[name].origin in ("added", "summary")]


def expected_metrics(queries: Queries) -> list[str]:
    """Those that have a value, and those whose total lack needs explaining."""
    manifest = queries.store.manifest
    shares = ["flagged", "missing"] if manifest.has_quadrants else ["missing"]
    expected = {*queries.computed(), "summary_words", *(["semantic"] if manifest.has_quadrants else [])}
    return [name for name, info in manifest.metrics.items() if name in expected and info.origin != "example"] + shares


def headline_metrics(queries: Queries) -> list[str]:
    expected = expected_metrics(queries)
    return [*(name for name in HEADLINE if name in expected), *own_metrics(queries)]
