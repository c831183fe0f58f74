"""Any encoder or classifier of transformers, as a `Runtime` calls it."""

import torch
from torch import Tensor

from summlens.pipeline.models.checkpoint import Checkpoint


class EncoderNetwork(torch.nn.Module):
    def __init__(self, checkpoint: Checkpoint, layers: int | None) -> None:
        super().__init__()
        depth = {} if layers is None else {"num_hidden_layers": layers}
        model = checkpoint.model("AutoModel", attn_implementation="eager", **depth)
        self.model = model.get_encoder() if model.config.is_encoder_decoder else model

    def forward(self, ids: Tensor, _types: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        return self.model(input_ids=ids, attention_mask=mask)[0], self.model.get_input_embeddings()(ids)


class PairClassifier(torch.nn.Module):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.model = checkpoint.model("AutoModelForSequenceClassification", attn_implementation="eager")
        self._has_types = getattr(self.model.config, "type_vocab_size", 0) > 1

    def forward(self, ids: Tensor, types: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The last states are there to check a conversion by: two or three logits can agree by chance."""
        segments = {"token_type_ids": types} if self._has_types else {}
        output = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=True, **segments)
        return output.logits, (output.get("decoder_hidden_states") or output.hidden_states)[-1][..., :8]
