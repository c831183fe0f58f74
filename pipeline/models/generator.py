"""A sequence-to-sequence model or a chat model, writing."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import DynamicCache, EncoderDecoderCache, NoRepeatNGramLogitsProcessor

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.models import gpu
from summlens.pipeline.models.batching import Batcher
from summlens.pipeline.models.checkpoint import Checkpoint
from summlens.pipeline.models.prompts import Prompt, Prompter

_USUAL_NEW_TOKENS = 256  # for a model that sets no length
_CPU_BATCH_TOKENS = 16_384


class Decoding(NamedTuple):
    """None leaves a choice to the model."""

    prompt: str | None = None  # stands before the source
    min_tokens: int | None = None
    max_tokens: int | None = None
    beams: int | None = None
    block_trigrams: bool | None = None


class Output(NamedTuple):
    text: str
    prompt: Prompt
    ids: list[int]


class _BeamCache(EncoderDecoderCache):
    """The beams of one source all hold the same keys for it. Only their own need to change places at each step."""

    def reorder_cache(self, beam_idx: Any) -> None:
        self.self_attention_cache.reorder_cache(beam_idx)


class Generator:
    """The weights are loaded when they are first needed."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, config = checkpoint, checkpoint.config
        task = (config.get("task_specific_params") or {}).get("summarization", {})
        self._task = dict(task) if "prefix" in task else {}  # T5 keeps its settings there
        self._prompter = Prompter(checkpoint, self._task.pop("prefix", config.get("prefix")) or "")
        self._tokenizer, self.is_chat = self._prompter.tokenizer, self._prompter.is_chat
        classifies = any("Classification" in name for name in config.get("architectures") or ())
        if classifies or (self.is_chat and not self._tokenizer.chat_template):
            raise SummLensError(
                f"The model {checkpoint.name} cannot write summaries: it must be a sequence-to-sequence model, "
                "or have a chat template.\nFor example: --model bart-cnndm"
            )

    @cached_property
    def _loaded(self) -> tuple[Any, gpu.Gpu | None]:
        build = partial(self._checkpoint.model, "AutoModelForCausalLM" if self.is_chat else "AutoModelForSeq2SeqLM")
        gpus = gpu.find_gpus()[:1]
        # T5 and PEGASUS overflow in half precision, so a GPU gets the weights as they were published.
        copies = gpu.trusted_copies(self._checkpoint.name, gpus, partial(build, dtype="auto"), self._probe, half=False)
        return (copies[0], gpus[0]) if copies else (build(), None)

    @property
    def model(self) -> Any:
        return self._loaded[0]

    @cached_property
    def _turn(self) -> AbstractContextManager[object]:
        return found.turn if (found := self._loaded[1]) else threading.Lock()

    @cached_property
    def _batcher(self) -> Batcher:
        found = self._loaded[1]
        return Batcher(found.batch_tokens, found.turn) if found else Batcher(_CPU_BATCH_TOKENS, nullcontext())

    @torch.inference_mode()
    def _probe(self, model: Any, device: str) -> gpu.Outputs:
        ids = torch.arange(100, 148, device=device).view(2, -1)
        inputs = {"input_ids": ids} if self.is_chat else {"input_ids": ids, "decoder_input_ids": ids}
        return [model(**inputs).logits.float().cpu().numpy()]

    def __call__(self, sources: Sequence[str], decoding: Decoding, seed: int) -> Iterator[dict[int, Output]]:
        """In batches of about one length, by the sources' places. `seed` is for a model that samples."""
        options = self._options(decoding)
        frame = self._prompter.frame(decoding.prompt)
        prompts = [self._prompter.prompt(frame, source, options["max_new_tokens"]) for source in sources]
        sizes = [(len(prompt.ids) + options["max_new_tokens"]) * options["num_beams"] for prompt in prompts]
        if options["do_sample"]:  # each alone, so that its draws are the same in any company and after a resume
            sizes = [sys.maxsize] * len(prompts)
        return self._batcher.run(partial(self._write, options=options, seed=seed), prompts, sizes)

    def _options(self, decoding: Decoding) -> dict[str, Any]:
        own, window = self._task | self.model.generation_config.to_diff_dict(), self._prompter.window
        longest = own.get("max_new_tokens") or (0 if self.is_chat else own.get("max_length", 1) - 1)
        longest = min(longest or _USUAL_NEW_TOKENS, window // 2 if self.is_chat else window - 1)
        longest = decoding.max_tokens or max(longest, (decoding.min_tokens or 0) * 5 // 4)
        shortest = own.get("min_new_tokens") or max(0, own.get("min_length", 0) - 1)
        shortest = shortest if shortest < longest else longest // 2  # or every summary would stop in mid-sentence
        blocked = {None: own.get("no_repeat_ngram_size", 0), True: 3, False: 0}[decoding.block_trigrams]
        return {name: own[name] for name in self._task} | {
            "max_new_tokens": longest,
            "min_new_tokens": shortest if decoding.min_tokens is None else decoding.min_tokens,
            "min_length": 0,
            "num_beams": decoding.beams or own.get("num_beams", 1),
            "do_sample": bool(own.get("do_sample")) and not decoding.beams,
            "num_return_sequences": 1,
            "no_repeat_ngram_size": blocked,
        }

    @torch.inference_mode()
    def _write(self, prompts: list[Prompt], options: dict[str, Any], seed: int) -> list[Output]:
        width, pad = max(len(prompt.ids) for prompt in prompts), self._tokenizer.pad_token_id
        pad = self._tokenizer.eos_token_id if pad is None else pad
        ids, mask = torch.full((len(prompts), width), pad), torch.zeros((len(prompts), width), dtype=torch.long)
        for row, prompt in enumerate(prompts):
            place = slice(width - len(prompt.ids), width) if self.is_chat else slice(len(prompt.ids))
            ids[row, place], mask[row, place] = torch.tensor(prompt.ids), 1
        start = width if self.is_chat else 0
        if self.is_chat and (size := options["no_repeat_ngram_size"]):  # or it could not quote its source
            block: Any = NoRepeatNGramLogitsProcessor(size)
            processors = [lambda written, scores: block(written[:, start:], scores)]
            options = options | {"no_repeat_ngram_size": 0, "logits_processor": processors}
        if not self.is_chat and self.model.generation_config.use_cache is not False:
            options = options | {"cache": _BeamCache(DynamicCache(), DynamicCache()), "cache_implementation": None}
        device = self.model.device
        with torch.random.fork_rng(devices=[]):  # the caller's own draws go on as they would have
            torch.manual_seed(seed)
            rows = self.model.generate(ids.to(device), attention_mask=mask.to(device), pad_token_id=pad, **options)
        written = rows[:, start:].tolist()
        return [Output(self._text(own), prompt, own) for prompt, own in zip(prompts, written, strict=True)]

    def _text(self, ids: list[int]) -> str:
        text: str = self._tokenizer.decode(ids, skip_special_tokens=True)
        return text.replace("<n>", "\n").strip()  # PEGASUS's line break

    @torch.inference_mode()
    def attention(self, output: Output) -> tuple[list[int], NDArray[np.float32]]:
        """Where each written piece ends in the text, and its attention to each of the source's pieces as it was chosen.

        That is the mean of the heads in the upper half of the layers; the lower ones look at little but position.
        """
        with self._turn:
            return self._attention(output)

    def _attention(self, output: Output) -> tuple[list[int], NDArray[np.float32]]:
        model, prompt = self.model, output.prompt
        tensor = partial(torch.tensor, device=model.device)
        if self.is_chat:  # the prompt's attention to itself would take gigabytes
            past = model.base_model(tensor([prompt.ids[:-1]]), use_cache=True).cache
            inputs = {"input_ids": tensor([prompt.ids[-1:] + output.ids[:-1]]), "cache": past}
        else:
            encoded = model.get_encoder()(tensor([prompt.ids]))
            inputs = {"encoder_outputs": encoded, "decoder_input_ids": tensor([output.ids[:-1]])}
        usual = model.config._attn_implementation
        model.set_attn_implementation("eager")  # the faster kinds give no weights
        try:
            result = model(**inputs, output_attentions=True)
        finally:
            model.set_attn_implementation(usual)
        layers = result.attentions if self.is_chat else result.cross_attentions
        weights = torch.stack([layer[0].float().mean(0) for layer in layers[len(layers) // 2 :]]).mean(0)
        counts = range(len(output.ids) - len(weights) + 1, len(output.ids) + 1)
        ends = [len(self._text(output.ids[:count])) for count in counts]
        source = slice(prompt.first, prompt.first + len(prompt.ends))
        # A piece that is only the space before a word is a place where attention rests, and no part of that word.
        is_written = [bool(self._tokenizer.decode([own]).strip()) for own in prompt.ids[source]]
        return ends, weights[:, source].cpu().numpy() * np.array(is_written)
