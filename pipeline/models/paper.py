from dataclasses import dataclass


@dataclass(frozen=True)
class PaperModel:
    """A model as BERTScore uses it: one layer, and what its P, R and F are for unrelated texts."""

    name: str
    layer: int
    baseline: tuple[float, float, float]


ROBERTA_LARGE = PaperModel("FacebookAI/roberta-large", 17, (0.83150584, 0.8314941, 0.83122575))  # bert-score's table
