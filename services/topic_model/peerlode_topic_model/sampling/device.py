"""A chain's arrays on a torch device, for both GPU back ends."""

from typing import Any

import torch
from torch import Tensor

from peerlode_topic_model.sampling.act import Spec
from peerlode_topic_model.sampling.corpus import Array, Corpus
from peerlode_topic_model.sampling.state import State


class DeviceChain:
    def __init__(self, corpus: Corpus, spec: Spec, state: State, library: str) -> None:
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.name = f"{library}, {torch.cuda.get_device_name() if self._device.type == 'cuda' else 'CPU'}"
        self._corpus, self._spec, self._host = corpus, spec, state
        self._words, self._word_starts = self._upload(corpus.words), self._upload(corpus.word_starts)
        self._rows, self._row_starts = self._upload(corpus.authors), self._upload(corpus.author_starts)
        self._venues = self._upload(corpus.venues)
        self._topics, self._slots = self._upload(state.topics), self._upload(state.slots)
        self._word_topic = self._upload(state.counts.word_topic, torch.int32)
        self._venue_topic = self._upload(state.counts.venue_topic, torch.int32)
        # Floats count exactly up to 2^24, in any order of addition, and no author has so many tokens.
        self._row_topic = self._upload(state.counts.row_topic, torch.float32)
        self._row_total = self._row_topic.sum(1)

    def topics(self) -> Array:
        return self._topics.cpu().numpy()

    def state(self) -> State:
        host = self._host
        here = self._topics, self._slots, self._word_topic, self._row_topic, self._venue_topic
        for array, tensor in zip((host.topics, host.slots, *host.counts), here, strict=True):
            target = torch.from_numpy(array)
            target.copy_(tensor.to(target.dtype))
        return host

    def _upload(self, array: Array, dtype: Any = None) -> Tensor:
        return torch.tensor(array, device=self._device).to(dtype)
