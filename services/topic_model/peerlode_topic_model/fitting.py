"""Fits a model to a corpus: from the start, or by folding what has changed into an earlier chain."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from peerlode_core import arrays
from peerlode_core.arrays import Array
from peerlode_topic_model.sampling import regression
from peerlode_topic_model.sampling.act import Kind, Spec
from peerlode_topic_model.sampling.chain import SWEEPS_AN_M_STEP, BackendName, Chain, open_backend
from peerlode_topic_model.sampling.corpus import Corpus, spans
from peerlode_topic_model.sampling.perplexity import hold_out, perplexity
from peerlode_topic_model.sampling.state import State, random_assignments

SWEEPS_A_CHECK = SWEEPS_AN_M_STEP  # so that a resumed ACT3 refits η exactly where an unbroken run would
HELD_OUT_SHARE, MOST_HELD_OUT = 0.05, 100_000
LEAST_TOKENS_TO_HOLD_OUT = 20_000  # with fewer, the perplexity is noise
PATIENCE, LEAST_GAIN = 3, 0.003  # stop when so many checks together gain less than this share
# Venues' pull would freeze the random start into one topic a venue, so topics first form without it.
SWEEPS_WITHOUT_VENUES = 100
SETTLING_SWEEPS = 10
FOLDING_SWEEPS = 40


@dataclass(frozen=True)
class Options:
    seed: int
    max_sweeps: int
    backend: BackendName = "auto"
    threads: int | None = None


@dataclass
class Progress:
    """All that a training run needs in order to go on."""

    topics: Array
    slots: Array
    sweeps: int = 0
    perplexities: list[float] = field(default_factory=list)

    def to_bytes(self) -> bytes:
        return arrays.pack(**vars(self))

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Progress":
        found = arrays.unpack(packed)
        return cls(found["topics"], found["slots"], int(found["sweeps"]), found["perplexities"].tolist())


class Training:
    """`corpus` has the model's rows as authors. Some tokens are held out to tell when to stop, then put back."""

    def __init__(self, corpus: Corpus, spec: Spec, options: Options, resumed: Progress | None) -> None:
        self._corpus, self._spec, self._options = corpus, spec, options
        self._warm_up = min(SWEEPS_WITHOUT_VENUES, options.max_sweeps // (2 * SWEEPS_A_CHECK) * SWEEPS_A_CHECK)
        self._warm_up *= spec.kind in (Kind.ACT1, Kind.ACT3)
        share = min(HELD_OUT_SHARE, MOST_HELD_OUT / corpus.tokens) if corpus.tokens >= LEAST_TOKENS_TO_HOLD_OUT else 0
        self._held = hold_out(corpus, share, options.seed)
        self._training, self._test = corpus.with_tokens(~self._held), corpus.with_tokens(self._held)
        self.progress = resumed or Progress(*random_assignments(self._training, spec.topics, options.seed))
        self._chain = self._open(self._training, self.progress.topics, self.progress.slots)
        self.backend_name = self._chain.backend.name

    def run(self) -> Iterator[Progress]:
        while (sweeps := self.progress.sweeps) < self._options.max_sweeps and not self._has_converged():
            if sweeps and sweeps == self._warm_up:
                del self._chain
                self._chain = self._open(self._training, self.progress.topics, self.progress.slots)
            self._chain.run(min(SWEEPS_A_CHECK, self._options.max_sweeps - sweeps))
            state, seen = self._chain.backend.state(), self.progress.perplexities
            if self._test.tokens and sweeps >= self._warm_up:
                seen = [*seen, perplexity(self._test, state.counts, self._spec)]
            self.progress = Progress(state.topics, state.slots, self._chain.sweeps, seen)
            yield self.progress

    def finish(self) -> State:
        """The state of the whole corpus."""
        if self._test.tokens:
            topics, slots = random_assignments(self._corpus, self._spec.topics, self._options.seed)
            topics[~self._held], slots[~self._held] = self.progress.topics, self.progress.slots
            del self._chain
            self._chain = self._open(self._corpus, topics, slots)
            self._chain.run(min(SETTLING_SWEEPS, self.progress.sweeps))
        return self._chain.backend.state()

    def _open(self, corpus: Corpus, topics: Array, slots: Array) -> Chain:
        sweeps, options = self.progress.sweeps, self._options
        spec = replace(self._spec, kind=Kind.AT) if sweeps < self._warm_up else self._spec
        state = State.of(corpus, spec.topics, topics, slots)
        return Chain(
            corpus, spec, open_backend(options.backend, corpus, spec, state, options.threads), options.seed, sweeps
        )

    def _has_converged(self) -> bool:
        seen = self.progress.perplexities
        return len(seen) > PATIENCE and min(seen[-PATIENCE:]) > min(seen[:-PATIENCE]) * (1 - LEAST_GAIN)


def fold_in(
    corpus: Corpus, spec: Spec, topics: Array, slots: Array, changed: Array, seed: int, threads: int | None
) -> State:
    """Draws only the `changed` papers, against the counts of all."""
    state, tokens = State.of(corpus, spec.topics, topics, slots), spans(corpus.word_starts, changed)
    if len(tokens):
        part = corpus.with_papers(changed)
        fixed = (
            regression.Regression.of(*regression.fit(corpus, topics, spec.topics)) if spec.kind is Kind.ACT3 else None
        )
        backend = open_backend("numba", part, spec, State(topics[tokens], slots[tokens], state.counts), threads)
        Chain(part, spec, backend, seed, fixed=fixed).run(FOLDING_SWEEPS)
        state.topics[tokens], state.slots[tokens] = backend.state().topics, backend.state().slots
    return state
