"""The Numba back end's kernels: draw papers against frozen counts, then apply the changes.

A paper's authors are summed out once, as q_z = ψ_zc · Σ_x θ_xz / (n_z + Vβ). A token draws z from q_z · (n_zw + β),
then x given z. The paper's own copies of its author and venue counts follow every draw.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from peerlode_topic_model.sampling import simd
from peerlode_topic_model.sampling.corpus import NO_VENUE, Array
from peerlode_topic_model.sampling.regression import Regression
from peerlode_topic_model.sampling.state import LANES, Counts

f32, u64 = np.float32, np.uint64
LOG2_E = 1 / math.log(2)
ONE = f32(1)
GOLDEN = u64(0x9E3779B97F4A7C15)
RING = 8  # papers in hand; a power of two
WIDEST_FULL_RING = 512  # with more topics, the first-level cache holds only half as many papers
AHEAD = 3  # papers between fetching a row and using it

# Without reference counting, which would cost more than a draw; so these kernels cannot allocate.
kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"}, _nrt=False)
_fix = simd.with_shape
inline = njit(error_model="numpy", fastmath={"contract"}, _nrt=False, forceinline=True)


class Tokens(NamedTuple):
    words: Array
    word_starts: Array
    rows: Array
    row_starts: Array
    venues: Array
    topics: Array
    slots: Array
    new_topics: Array
    new_slots: Array


class Priors(NamedTuple):
    topics: int
    alpha: np.float32
    beta: np.float32
    mu: np.float32
    stamps: bool


class Scratch(NamedTuple):
    """One thread's copies for the papers in hand."""

    team: Array  # [seat, topic]: m_xz + α
    shares: Array  # [seat]: 1 / (m_x + Tα)
    vectors: Array  # [member, THETA … EXPONENTS, topic]
    members: Array  # [member] of MEMBER


VECTORS = 6
THETA, FACTOR, Q, SUMS, RESTS, EXPONENTS = range(VECTORS)
MEMBER = np.dtype(
    [(name, u64) for name in ("token", "end", "seat", "size", "stamped", "bits", "word", "ahead", "old", "new", "lane")]
    + [(name, f32) for name in ("q_old", "step", "stamp", "top")],
    align=True,
)


@njit(cache=True, nogil=True, error_model="numpy")
def scale_topics(venue_topic: Array, all_beta: float, all_mu: float, topics: int, scales: Array) -> None:
    """`act.topic_scales`, into `scales`. The threads wait for this in every round, and NumPy's calls would add up."""
    stamps = np.zeros(topics, np.int64)
    for venue in range(NO_VENUE + 1, len(venue_topic)):
        for z in range(topics):
            stamps[z] += venue_topic[venue, z]
    for z in range(topics):
        total = stamps[z] + venue_topic[NO_VENUE, z]
        by_words, by_venues = total + all_beta, stamps[z] + all_mu
        less_one = by_words / (max(total - 1, 0) + all_beta)
        scales[0, 0, z], scales[0, 1, z] = 1 / by_words, less_one
        scales[1, 0, z] = 1 / (by_words * by_venues)
        scales[1, 1, z] = less_one * by_venues / (max(stamps[z] - 1, 0) + all_mu)


@kernel
def draw(
    first: int,
    last: int,
    tokens: Tokens,
    counts: Counts,
    scales: Array,
    priors: Priors,
    regression: Regression | None,
    key: int,
    scratch: Scratch,
    blocks: tuple[int, ...],
) -> None:
    """A draw is one long chain of dependent steps, so a ring of papers passes through the steps as through a pipeline.

    In a turn, each step works on a different paper, whose last step ended a turn or two ago: none waits for another.

    A tuple's length is part of its type: `blocks`, with an item for each vector in a row, compiles a kernel whose
    loops are unrolled for that width. Empty, it gives one kernel for any width.
    """
    if tokens.word_starts[first] == tokens.word_starts[last]:
        return  # there may be no row of n_zw for an idle member to read
    width = len(blocks) * LANES or scales.shape[2]
    row = (width,)
    counts = Counts(_fix(counts.word_topic, row), _fix(counts.row_topic, row), _fix(counts.venue_topic, row))
    scales, vectors, members = _fix(scales, (2, width)), _fix(scratch.vectors, (VECTORS, width)), scratch.members
    scratch = Scratch(_fix(scratch.team, row), scratch.shares, vectors, members)
    ring = u64(RING if width <= WIDEST_FULL_RING else RING // 2)
    paper, seats, turn, idle = first, u64(len(scratch.shares) // RING), u64(0), u64(0)
    while idle < ring:
        m = _behind(turn, 0, ring)
        member = members[m]
        while member.token == member.end and paper < last:
            _fetch_paper(min(paper + AHEAD, last - 1), tokens, counts)
            member.token, member.end = tokens.word_starts[paper], tokens.word_starts[paper + 1]
            if member.token < member.end:
                member.seat, member.bits = m * seats, _mix(u64(key) + u64(paper) * GOLDEN)
                _open_paper(paper, member, vectors[m], tokens, counts, scales, priors, scratch)
                if regression is not None:
                    _open_regression(tokens.venues[paper], member, vectors[m, EXPONENTS], tokens, regression)
            paper += 1
        idle += u64(1)
        if member.token < member.end:
            idle = u64(0)
            _take_out(member, vectors[m], tokens, counts, scales, priors, scratch)
            if regression is not None:
                _fetch_row(regression.gram, np.int64(member.old), width)
        # A member without a paper takes the middle steps too: they write only to its own copies.
        if regression is not None:
            m = _behind(turn, 1, ring)
            _regress(members[m], vectors[m, EXPONENTS], regression.gram)
        m = _behind(turn, 2, ring)
        _weigh(members[m], vectors[m], counts.word_topic, priors.beta, regression is not None)
        m = _behind(turn, 4, ring)
        _draw_lane(members[m], vectors[m])
        m = _behind(turn, 5, ring)
        _draw_topic(members[m], vectors[m], priors.topics)
        m = _behind(turn, 6, ring)
        if members[m].token < members[m].end:
            _put_back(members[m], vectors[m], tokens, scales, scratch)
        turn += u64(1)


@inline
def _behind(turn: np.uint64, lag: int, ring: np.uint64) -> np.uint64:
    """The member that began its draw `lag` turns ago, in a full ring."""
    return (turn - u64(lag) * ring // u64(RING)) & (ring - u64(1))


@inline
def _fetch_paper(paper: int, tokens: Tokens, counts: Counts) -> None:
    width, start = counts.row_topic.shape[1], tokens.word_starts[u64(paper)]
    for token in range(start, tokens.word_starts[u64(paper + 1)] + LANES, LANES):
        simd.prefetch(tokens.words, token + 64)
        simd.prefetch(tokens.topics, token + 64)
        simd.prefetch(tokens.slots, token + 64)
        simd.prefetch(tokens.new_topics, token + 64)
        simd.prefetch(tokens.new_slots, token + 64)
    if start < len(tokens.words):
        _fetch_row(counts.word_topic, tokens.words[u64(start)], width)
    for seat in range(u64(tokens.row_starts[u64(paper)]), u64(tokens.row_starts[u64(paper + 1)])):
        _fetch_row(counts.row_topic, tokens.rows[seat], width)


@inline
def _fetch_row(table: Array, row: int, width: int) -> None:
    for column in range(0, width + LANES, 2 * LANES):
        simd.prefetch(table, row * width + column)


@inline
def _open_paper(
    paper: int,
    member: Any,
    own: Array,
    tokens: Tokens,
    counts: Counts,
    scales: Array,
    priors: Priors,
    scratch: Scratch,
) -> None:
    width, first, venue = own.shape[1], u64(tokens.row_starts[u64(paper)]), tokens.venues[u64(paper)]
    member.size = u64(tokens.row_starts[u64(paper + 1)]) - first
    member.stamped = member.stamp = priors.stamps and venue != NO_VENUE
    for slot in range(member.size):
        row, seat, total = tokens.rows[first + slot] * width, member.seat + slot, simd.splat(0)
        for block in range(0, width, LANES):
            counted = simd.load(counts.row_topic, row + block)
            simd.store(scratch.team[seat], block, counted + priors.alpha)
            total = total + counted
        scratch.shares[seat] = ONE / (simd.sum_of(total) + f32(priors.topics) * priors.alpha)
    for block in range(0, width, LANES):
        theta, factor = simd.splat(0), simd.load(scales[member.stamped, 0], block)
        for seat in range(member.seat, member.seat + member.size):
            theta = theta + simd.load(scratch.team[seat], block) * scratch.shares[seat]
        if member.stamped:
            factor = factor * (simd.load(counts.venue_topic, venue * width + block) + priors.mu)
        simd.store(own[THETA], block, theta)
        simd.store(own[FACTOR], block, factor)
        simd.store(own[Q], block, theta * factor)


@inline
def _take_out(
    member: Any, own: Array, tokens: Tokens, counts: Counts, scales: Array, priors: Priors, scratch: Scratch
) -> None:
    token, stamped = member.token, member.stamped
    old, seat = u64(tokens.topics[token]), member.seat + u64(tokens.slots[token])
    scratch.team[seat, old] -= ONE
    theta = own[THETA, old] = own[THETA, old] - scratch.shares[seat]
    factor = own[FACTOR, old] = own[FACTOR, old] - member.stamp * scales[stamped, 0, old]
    member.old, member.q_old = old, theta * factor
    # The frozen n_zw and n_z hold this token; scaling q takes it out without writing to shared memory.
    member.word = word = u64(tokens.words[token])
    n = f32(counts.word_topic[word, old])
    own[Q, old] = theta * factor * (scales[stamped, 1, old] * (n - ONE + priors.beta) / (n + priors.beta))
    member.ahead = tokens.words[min(token + u64(1), member.end - u64(1))]
    member.bits = member.bits * u64(6364136223846793005) + GOLDEN


@inline
def _mix(bits: np.uint64) -> np.uint64:
    """SplitMix64. Each paper seeds its own generator, so that a draw does not depend on the thread that makes it."""
    bits = (bits ^ (bits >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return bits ^ (bits >> u64(31))


@inline
def _uniform(bits: np.uint64) -> np.float32:
    """From the top 24 bits."""
    return f32(np.int32(bits >> u64(40))) * f32(2.0**-24)


@inline
def _weigh(member: Any, own: Array, word_topic: Array, beta: np.float32, regresses: bool) -> None:
    """Running sums of q_z · (n_zw + β), and of ACT3's factor, down each lane."""
    row, ahead, top, total = word_topic[member.word], word_topic[member.ahead], member.top, simd.splat(0)
    for block in range(0, len(row), LANES):
        simd.prefetch(ahead, block)
        q = simd.load(own[Q], block)
        if regresses:
            q = q * simd.exp2(simd.load(own[EXPONENTS], block) - top)
        total = total + q * (simd.load(row, block) + beta)
        simd.store(own[SUMS], block, total)


@inline
def _draw_lane(member: Any, own: Array) -> None:
    """The distribution is inverted without a branch: first the lane, then the topic within that lane."""
    total = simd.load(own[SUMS], own.shape[1] - LANES)
    through = simd.running_sum(total)
    target = simd.last(through) * _uniform(member.bits)
    member.lane = min(simd.count_at_most(through, target), LANES - 1)
    simd.store(own[RESTS], 0, target - (through - total))


@inline
def _draw_topic(member: Any, own: Array, topics: int) -> None:
    topic, blocks = member.lane, u64(own.shape[1] // LANES)
    rest = own[RESTS, topic]
    while blocks > u64(1):
        half = blocks >> u64(1)
        step = half * u64(LANES)
        topic = simd.choose(own[SUMS, topic + step - u64(LANES)] <= rest, topic + step, topic)
        blocks -= half
    member.new = topic if topic < u64(topics) else member.old  # rounding can reach the padding


@inline
def _put_back(member: Any, own: Array, tokens: Tokens, scales: Array, scratch: Scratch) -> None:
    """Draws the author given the topic, and counts the token again."""
    new, seat = member.new, member.seat
    target, reached, slot = _uniform(member.bits << u64(20)) * own[THETA, new], f32(0), u64(0)
    for other in range(seat, seat + member.size - u64(1)):
        reached += scratch.team[other, new] * scratch.shares[other]
        slot += u64(reached <= target)
    scratch.team[seat + slot, new] += ONE
    theta = own[THETA, new] = own[THETA, new] + scratch.shares[seat + slot]
    factor = own[FACTOR, new] = own[FACTOR, new] + member.stamp * scales[member.stamped, 0, new]
    own[Q, member.old] = member.q_old
    own[Q, new] = theta * factor
    tokens.new_topics[member.token], tokens.new_slots[member.token] = new, slot
    member.token += u64(1)


@inline
def _open_regression(venue: int, member: Any, exponents: Array, tokens: Tokens, regression: Regression) -> None:
    """ACT3's exponents, to base 2, for the paper's first token."""
    width, length = len(exponents), f32(member.end - member.token)
    step = member.step = f32(LOG2_E * (venue != NO_VENUE)) / (length * length)
    member.new = tokens.topics[member.token]
    for block in range(0, width, LANES):
        exponent = simd.load(regression.pull, venue * width + block) * length - simd.load(regression.own, block)
        simd.store(exponents, block, exponent * step)
    for token in range(member.token + u64(1), member.end):
        row = tokens.topics[token] * width
        for block in range(0, width, LANES):
            simd.store(exponents, block, simd.load(exponents, block) - simd.load(regression.gram, row + block) * step)


@inline
def _regress(member: Any, exponents: Array, gram: Array) -> None:
    """ACT3's exponents, now that this token has left its topic and the one before it has joined another."""
    width, top, step = len(exponents), simd.splat(-np.inf), member.step
    left, joined = np.int64(member.old) * width, np.int64(member.new) * width
    for block in range(0, width, LANES):
        change = simd.load(gram, left + block) - simd.load(gram, joined + block)
        exponent = simd.load(exponents, block) + change * step
        simd.store(exponents, block, exponent)
        top = simd.maximum(top, exponent)
    member.top = simd.largest(top)


@kernel
def move_words(first: int, last: int, tokens: Tokens, counts: Counts, low: int, high: int) -> None:
    """Applies the papers' draws to the words from `low` to `high`, which no other thread writes."""
    for token in range(u64(tokens.word_starts[first]), u64(tokens.word_starts[last])):
        word = tokens.words[token]
        if low <= word < high:
            counts.word_topic[u64(word), u64(tokens.topics[token])] -= 1
            counts.word_topic[u64(word), u64(tokens.new_topics[token])] += 1


@kernel
def move_rows(first: int, last: int, tokens: Tokens, counts: Counts, low: int, high: int) -> None:
    """Likewise for the rows of θ from `low` to `high`."""
    for paper in range(u64(first), u64(last)):
        _fetch_cells(min(paper + u64(AHEAD), u64(last - 1)), tokens, counts.row_topic)
        seat = u64(tokens.row_starts[paper])
        for token in range(u64(tokens.word_starts[paper]), u64(tokens.word_starts[paper + u64(1)])):
            old, new = tokens.rows[seat + u64(tokens.slots[token])], tokens.rows[seat + u64(tokens.new_slots[token])]
            if low <= old < high:
                counts.row_topic[u64(old), u64(tokens.topics[token])] -= 1
            if low <= new < high:
                counts.row_topic[u64(new), u64(tokens.new_topics[token])] += 1


@inline
def _fetch_cells(paper: np.uint64, tokens: Tokens, row_topic: Array) -> None:
    """The two cells that each token moves between, or the team's whole rows if those take fewer cache lines."""
    width, first, last = row_topic.shape[1], tokens.word_starts[paper], tokens.word_starts[paper + u64(1)]
    seat, end = u64(tokens.row_starts[paper]), u64(tokens.row_starts[paper + u64(1)])
    if np.int64(end - seat) * width < 2 * (last - first) * 2 * LANES:
        for other in range(seat, end):
            _fetch_row(row_topic, tokens.rows[other], width)
        return
    for token in range(u64(first), u64(last)):
        old, new = tokens.rows[seat + u64(tokens.slots[token])], tokens.rows[seat + u64(tokens.new_slots[token])]
        simd.prefetch(row_topic, old * width + tokens.topics[token])
        simd.prefetch(row_topic, new * width + tokens.new_topics[token])


@kernel
def move_venues(first: int, last: int, tokens: Tokens, counts: Counts, low: int, high: int) -> None:
    """Likewise for the venues from `low` to `high`."""
    for paper in range(first, last):
        venue = tokens.venues[paper]
        if low <= venue < high:
            for token in range(u64(tokens.word_starts[paper]), u64(tokens.word_starts[paper + 1])):
                counts.venue_topic[u64(venue), u64(tokens.topics[token])] -= 1
                counts.venue_topic[u64(venue), u64(tokens.new_topics[token])] += 1
