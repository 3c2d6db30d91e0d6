"""A Gibbs chain. It holds the model's logic; a back end supplies only the sweep."""

import os
from importlib.util import find_spec
from typing import Literal, Protocol

import numpy as np

from peerlode_topic_model.sampling import regression
from peerlode_topic_model.sampling.act import Kind, Spec
from peerlode_topic_model.sampling.corpus import Array, Corpus
from peerlode_topic_model.sampling.cpu import NumbaBackend
from peerlode_topic_model.sampling.regression import Regression
from peerlode_topic_model.sampling.state import State

BackendName = Literal["auto", "numba", "torch", "triton"]
SWEEPS_AN_M_STEP = 10
LEAST_TOKENS_FOR_A_GPU = 1_000_000  # a CPU finishes a smaller corpus before torch has loaded


class Backend(Protocol):
    name: str

    def sweep(self, key: int, regression: Regression | None) -> None:
        """Draws every token once, with random numbers that depend on `key` alone."""

    def topics(self) -> Array:
        """Each token's topic, in the host's memory."""

    def state(self) -> State:
        """The current state, in the host's memory."""


class Chain:
    """`corpus` has the model's rows as its authors (`act.with_rows`). The counts may also hold other papers."""

    def __init__(
        self, corpus: Corpus, spec: Spec, backend: Backend, seed: int, sweeps: int = 0, fixed: Regression | None = None
    ) -> None:
        self._corpus, self._spec, self._seed = corpus, spec, seed
        self._regression, self._fits = fixed, spec.kind is Kind.ACT3 and fixed is None
        self.backend, self.sweeps = backend, sweeps

    def run(self, sweeps: int) -> None:
        for _ in range(sweeps):
            if self._fits and (self._regression is None or self.sweeps % SWEEPS_AN_M_STEP == 0):
                fitted = regression.fit(self._corpus, self.backend.topics(), self._spec.topics)
                self._regression = Regression.of(*fitted)
            key = np.random.SeedSequence([self._seed, self.sweeps]).generate_state(1, np.uint64)[0]
            self.backend.sweep(int(key) >> 1, self._regression)
            self.sweeps += 1


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_backend(name: BackendName, corpus: Corpus, spec: Spec, state: State, threads: int | None = None) -> Backend:
    if name == "auto":
        name = "numba"
        if corpus.tokens >= LEAST_TOKENS_FOR_A_GPU and find_spec("torch"):
            import torch

            if torch.cuda.is_available():
                name = "triton" if find_spec("triton") else "torch"
    if name == "numba":
        return NumbaBackend(corpus, spec, state, threads or usable_cores())
    if name == "torch":
        from peerlode_topic_model.sampling.batched import TorchBackend

        return TorchBackend(corpus, spec, state)
    from peerlode_topic_model.sampling.fused import TritonBackend

    return TritonBackend(corpus, spec, state)
