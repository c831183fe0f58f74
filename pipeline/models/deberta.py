"""DeBERTa's attention, rearranged for sequences without padding. The result is the same.

transformers multiplies each token with all 512 relative positions in every call, and then picks the few that it needs.
Here the positions are projected once, and only the distances that occur are multiplied.
"""

from typing import Any

import torch
from transformers.models.deberta_v2.modeling_deberta_v2 import DebertaV2Encoder, make_log_bucket_position

from summlens.pipeline.models.checkpoint import MAX_TOKENS


def streamline(network: torch.nn.Module) -> None:
    """Leaves any other kind of model as it is."""
    for encoder in [module for module in network.modules() if isinstance(module, DebertaV2Encoder)]:
        for layer in encoder.layer:
            attention: Any = layer.attention
            own = attention.self
            is_v3 = own.relative_attention and own.share_att_key and own.position_buckets > 0
            if is_v3 and {"c2p", "p2c"} <= set(own.pos_att_type):
                attention.self = _Attention(own, encoder.get_rel_embedding())


class _Attention(torch.nn.Module):
    @torch.no_grad()
    def __init__(self, original: Any, positions: torch.Tensor) -> None:
        super().__init__()
        self.query, self.key, self.value = original.query_proj, original.key_proj, original.value_proj
        self.heads, self.width = original.num_attention_heads, original.attention_head_size
        for parameter in self.query.parameters():
            parameter /= (3 * self.width) ** 0.5
        span, distances = original.position_buckets, torch.arange(1 - MAX_TOKENS, MAX_TOKENS + 1)
        buckets = make_log_bucket_position(distances, span, original.max_relative_positions).long()
        for name, project, sign in (("position_keys", self.key, -1), ("position_queries", self.query, 1)):
            table = project(positions[(span + sign * buckets).clamp(0, 2 * span - 1)])
            self.register_buffer(name, table.view(-1, self.heads, self.width).permute(1, 2, 0).contiguous())

    def forward(self, states: torch.Tensor, *_: Any, **__: Any) -> tuple[torch.Tensor, None]:
        batch, length = states.shape[:2]
        query, key, value = (
            project(states).view(batch, length, self.heads, self.width).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )

        def by_distance(tokens: torch.Tensor, table: Any) -> Any:
            """Row i needs the distances from -i on. Read back in rows one shorter, each row starts at its own."""
            products = tokens @ table[..., MAX_TOKENS - length : MAX_TOKENS + length]
            shifted = products.view(batch, self.heads, -1)[..., : length * (2 * length - 1)]
            return shifted.reshape(batch, self.heads, length, -1)[..., length - 1 :]

        scores = query @ key.transpose(2, 3) + by_distance(query, self.position_keys)
        scores = scores + by_distance(key, self.position_queries).transpose(2, 3)
        return (scores.softmax(-1) @ value).transpose(1, 2).reshape(batch, length, -1), None
