"""Encoding words with a loaded model. Importing this takes seconds, so known words are answered without it."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers.utils import logging

import udict
from udict_encoder.checkpoints import Checkpoint
from udict_encoder.precision import speed_up

_LONGEST = 64  # tokens of a phrase
_TOKENS_AT_ONCE = {"cpu": 768, "cuda": 65_536, "mps": 8192}


class Engine:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        self._lock = threading.Lock()  # a tokenizer serves one thread at a time
        logging.disable_progress_bar()
        try:
            self._model = SentenceTransformer(
                str(checkpoint.folder),
                device=self.device,
                local_files_only=True,
                trust_remote_code=False,
                model_kwargs={"use_safetensors": True},
            ).eval()
        except Exception as error:  # each library that reads a part of it has errors of its own
            cause = str(error).strip().partition("\n")[0]
            raise udict.UdictError(f"The encoder {checkpoint.name} cannot be loaded ({cause}).") from None
        self._model.float().requires_grad_(False)
        self.precision = speed_up(self._model, self.device)

    def encode(self, words: Sequence[str], advance: Callable[[int], None] = lambda count: None) -> np.ndarray:
        """A row of length 1 for each. Words of equal length in tokens go together, so that none is padded."""
        texts = [word.replace("_", " ").encode(errors="replace").decode() for word in words]
        with self._lock:
            tokens = self._model.tokenizer(texts, truncation=True, max_length=_LONGEST)["input_ids"]
        lengths = np.array(list(map(len, tokens)))
        order = np.argsort(lengths, kind="stable")
        parts = []
        for length in np.unique(lengths).tolist():
            alike = order[lengths[order] == length]
            for rows in np.array_split(alike, -(-len(alike) * length // _TOKENS_AT_ONCE[self.device])):
                batch = torch.tensor([tokens[row] for row in rows], device=self.device)
                output = self._model({"input_ids": batch, "attention_mask": torch.ones_like(batch)})
                parts.append(torch.nn.functional.normalize(output["sentence_embedding"].float()).cpu().numpy())
                advance(len(rows))
        return np.nan_to_num(np.concatenate(parts))[np.argsort(order)]


@lru_cache(1)
def loaded(checkpoint: Checkpoint) -> Engine:
    return Engine(checkpoint)
