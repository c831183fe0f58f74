"""A source as a model that writes should get it: behind its prefix or in its chat template, and cut to fit."""

from functools import partial
from typing import NamedTuple

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.models.checkpoint import Checkpoint

_SLOT = "\0"  # stands for the source while the template is filled
_WINDOWS = ("max_encoder_position_embeddings", "max_position_embeddings", "n_positions")


class Frame(NamedTuple):
    opening: list[int]
    lead: str  # split into pieces together with the source, as the model met them in training
    closing: list[int]


class Prompt(NamedTuple):
    ids: list[int]
    first: int  # where the source starts among them
    ends: list[int]  # of the source's pieces, in characters
    was_cut: bool


class Prompter:
    def __init__(self, checkpoint: Checkpoint, prefix: str) -> None:
        self._name, self._prefix, config = checkpoint.name, prefix, checkpoint.config
        self.tokenizer = checkpoint.load_tokenizer()
        self._plain = checkpoint.tokenizer()  # for the source, in which `</s>` or a role marker is only text
        self.is_chat = not config.get("is_encoder_decoder")
        window = next(filter(None, map(config.get("text_config", config).get, _WINDOWS)), 1024)
        self.window: int = min(window, self.tokenizer.model_max_length)

    def frame(self, instruction: str | None) -> Frame:
        if not self.is_chat:
            marked = self._plain.encode("a")
            first, last = marked.special_tokens_mask.index(0), marked.special_tokens_mask[::-1].index(0)
            lead = self._prefix if instruction is None else f"{instruction} ".lstrip()
            return Frame(marked.ids[:first], lead, marked.ids[len(marked) - last :])
        turn = [{"role": "user", "content": f"{instruction}\n\n{_SLOT}" if instruction else _SLOT}]
        options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        before, _, after = self.tokenizer.apply_chat_template(turn, **options).rpartition(_SLOT)
        markers = [token.content for token in self.tokenizer.added_tokens_decoder.values() if token.special]
        cut = max((before.rfind(marker) + len(marker) for marker in markers if marker in before), default=0)
        encode = partial(self.tokenizer.encode, add_special_tokens=False)
        return Frame(encode(before[:cut]), before[cut:], encode(after))

    def prompt(self, frame: Frame, source: str, new_tokens: int) -> Prompt:
        text = self._plain.encode(frame.lead + source, add_special_tokens=False)
        ends = [end - len(frame.lead) for _, end in text.offsets]
        lead = sum(end <= 0 for end in ends)
        room = self.window - len(frame.opening) - len(frame.closing) - new_tokens * self.is_chat
        if room <= lead or new_tokens >= self.window:
            raise SummLensError(
                f"The model {self._name} holds {self.window:,} tokens, and the prompt or the length that "
                "was asked for takes them all."
            )
        ids = [*frame.opening, *text.ids[:room], *frame.closing]
        return Prompt(ids, len(frame.opening) + lead, ends[lead:room], len(text) > room)
