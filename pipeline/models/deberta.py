"""DeBERTa-v3 with an adapter: a verdict on a claim, and on each of its pieces."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.models.checkpoint import Checkpoint

_REACH = 2048  # in pieces: no input is longer
_HIDDEN = -1e4  # a score that softmax turns into 0, in half precision too


class ClaimNetwork(torch.nn.Module):
    """Gives the claim's logits, and each token's log-odds of being supported."""

    buckets: Tensor

    def __init__(self, checkpoint: Checkpoint, adapter: Path | None = None) -> None:
        from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

        super().__init__()
        self.model = checkpoint.model("AutoModelForSequenceClassification")
        self.piece_head = torch.nn.Linear(self.model.config.hidden_size, 1)
        self._heads, encoder = self.model.config.num_attention_heads, self.model.deberta.encoder
        span, distances = encoder.position_buckets, torch.arange(1 - _REACH, _REACH + 1)
        buckets = make_log_bucket_position(distances, span, encoder.max_relative_positions).long()
        self.register_buffer("buckets", torch.stack([span - buckets, span + buckets]).clamp(0, 2 * span - 1))
        self._scale = (3 * self.model.config.hidden_size / self._heads) ** -0.5
        if adapter:
            self._merge(adapter)
        self.project_positions()

    @torch.no_grad()
    def project_positions(self) -> None:
        """transformers does this anew in every call, and then multiplies each token with all 512 of them."""
        encoder = self.model.deberta.encoder
        positions = encoder.get_rel_embedding()
        for layer in encoder.layer:
            own = layer.attention.self
            own.register_buffer("position_keys", own.key_proj(positions))
            own.register_buffer("position_queries", own.query_proj(positions) * self._scale)

    def forward(self, ids: Tensor, types: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        embeddings, length = self.model.deberta.embeddings, ids.shape[1]
        states = embeddings.LayerNorm(embeddings.word_embeddings(ids))
        hidden = states.new_zeros(()) if mask is None else (mask[:, None, None, :] == 0).to(states.dtype) * _HIDDEN
        buckets = self.buckets[:, _REACH - length : _REACH + length]
        for layer in self.model.deberta.encoder.layer:
            states = layer.attention.output(self._attend(layer.attention.self, states, hidden, buckets), states)
            states = layer.output(layer.intermediate(states), states)
        pooled = torch.nn.functional.gelu(self.model.pooler.dense(states[:, 0]))
        return self.model.classifier(pooled), self.piece_head(states)[..., 0]

    def _attend(self, own: Any, states: Tensor, hidden: Tensor, buckets: Tensor) -> Any:
        batch, length = states.shape[:2]
        query, key, value = (
            rows.view(batch, length, self._heads, -1).transpose(1, 2)
            for rows in (own.query_proj(states) * self._scale, own.key_proj(states), own.value_proj(states))
        )

        def by_distance(tokens: Tensor, table: Tensor) -> Tensor:
            """Row i needs the distances from -i on. Read back in rows one shorter, each row starts at its own."""
            products = tokens @ table.view(2 * length, self._heads, -1).permute(1, 2, 0)
            shifted = products.view(batch, self._heads, -1)[..., : length * (2 * length - 1)]
            return shifted.reshape(batch, self._heads, length, -1)[..., length - 1 :]

        scores = query @ key.transpose(2, 3) + by_distance(query, own.position_keys[buckets[0]])
        scores = scores + by_distance(key, own.position_queries[buckets[1]]).transpose(2, 3) + hidden
        return (scores.softmax(-1) @ value).transpose(1, 2).reshape(batch, length, -1)

    @torch.no_grad()
    def _merge(self, path: Path) -> None:
        """An adapter holds, by parameter, either a new value or the two factors of a low-rank change."""
        adapter = load_file(path)
        for name, parameter in self.named_parameters():
            if name in adapter:
                parameter.copy_(adapter.pop(name))
            elif f"{name}.up" in adapter:
                parameter.addmm_(adapter.pop(f"{name}.up").float(), adapter.pop(f"{name}.down").float())
        if adapter:
            raise SummLensError(f"The adapter {path.name} is not for this model, which has no {min(adapter)}.")
