"""The Triton back end's kernels. One program draws a piece of a paper, with θ and ψ in its registers.

A piece is three numbers: its paper, its first token and its number of tokens.
"""

# mypy: allow-untyped-decorators

from typing import TypeAlias

import triton
import triton.language as tl

Pointer: TypeAlias = tl.tensor
WARP = tl.constexpr(32)
ROWS_IN_FLIGHT = tl.constexpr(4)
VENUES_A_TILE = tl.constexpr(512)


@triton.jit
def _uniform(seed: tl.tensor, draw: tl.tensor) -> tl.tensor:
    """A 32-bit integer hash: a tenth of the cost of Philox, for the few numbers that one paper needs."""
    bits = seed + draw.to(tl.uint32) * 0x61C88647
    bits = (bits ^ (bits >> 16)) * 0x21F0AAAD
    bits = (bits ^ (bits >> 15)) * 0x735A2D97
    return (bits >> 8).to(tl.float32) * 2.0**-24


@triton.jit
def _piece(pieces: Pointer) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    piece = pieces + 3 * tl.program_id(0)
    return tl.load(piece), tl.load(piece + 1), tl.load(piece + 2).to(tl.int32)


@triton.jit
def _last(sums: tl.tensor) -> tl.tensor:
    """Positive floats sort as their bits do, and a warp finds the largest integer in one instruction."""
    return tl.max(sums.to(tl.int32, bitcast=True), 0).to(tl.float32, bitcast=True)


@triton.jit
def rescale(
    venue_topic: Pointer,
    scales: Pointer,
    venue_count: int,
    topic_count: int,
    all_beta: float,
    all_mu: float,
    WIDTH: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    """`scales[stamped, own]` is 1/(n_z + Vβ), times 1/(n_z + Cμ) if stamped, with `own` tokens left out of n_z."""
    z = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    counted = tl.zeros([VENUES_A_TILE, BLOCK], tl.int32)
    for first in range(0, venue_count, VENUES_A_TILE):
        venue = first + tl.arange(0, VENUES_A_TILE)[:, None]
        counted += tl.load(venue_topic + venue * WIDTH + z[None, :], venue < venue_count, 0)
    total = tl.sum(counted, 0)
    stamps = total - tl.load(venue_topic + z)
    for own in tl.static_range(2):
        scale = tl.where(z < topic_count, 1 / (tl.maximum(total - own, 0) + all_beta), 0.0)
        tl.store(scales + own * WIDTH + z, scale)
        tl.store(scales + (2 + own) * WIDTH + z, scale / (tl.maximum(stamps - own, 0) + all_mu))


@triton.jit
def draw(
    pieces: Pointer,
    words: Pointer,
    rows: Pointer,
    row_starts: Pointer,
    venues: Pointer,
    topics: Pointer,
    slots: Pointer,
    new_topics: Pointer,
    new_slots: Pointer,
    word_topic: Pointer,
    row_topic: Pointer,
    row_total: Pointer,
    venue_topic: Pointer,
    scales: Pointer,
    word_starts: Pointer,
    pull: Pointer,
    gram: Pointer,
    half: Pointer,
    key: Pointer,
    topic_count: int,
    alpha: float,
    beta: float,
    mu: float,
    WIDTH: tl.constexpr,
    BLOCK: tl.constexpr,
    STAMPS: tl.constexpr,
    REGRESSES: tl.constexpr,
) -> None:
    paper, start, length = _piece(pieces)
    seat, venue = tl.load(row_starts + paper), tl.load(venues + paper)
    size = (tl.load(row_starts + paper + 1) - seat).to(tl.int32)
    seed = tl.randint(tl.load(key), start.to(tl.int32)).to(tl.uint32)
    z, lane = tl.arange(0, BLOCK), tl.arange(0, WARP)
    stored, all_alpha = z < WIDTH, topic_count * alpha

    theta = tl.zeros([BLOCK], tl.float32)
    for first in range(0, size, ROWS_IN_FLIGHT):
        for later in tl.static_range(ROWS_IN_FLIGHT):
            row = tl.load(rows + seat + tl.minimum(first + later, size - 1)).to(tl.int64)
            share = (first + later < size).to(tl.float32) / (tl.load(row_total + row) + all_alpha)
            theta += (tl.load(row_topic + row * WIDTH + z, stored, 0.0) + alpha) * share
    psi, stamp = tl.full([BLOCK], 1.0, tl.float32), tl.zeros([], tl.float32)
    if STAMPS:  # noqa: SIM102, because the first condition is settled at compile time
        if venue != 0:
            psi, stamp = tl.load(venue_topic + venue * WIDTH + z, stored, 0) + mu, stamp + 1
            scales += 2 * WIDTH
    scale, own_scale = tl.load(scales + z, stored, 0.0), tl.load(scales + WIDTH + z, stored, 0.0)
    if REGRESSES:
        opening = tl.load(word_starts + paper)
        whole = (tl.load(word_starts + paper + 1) - opening).to(tl.int32)
        step = (venue != 0).to(tl.float32) / whole / whole
        exponents = tl.load(pull + venue * WIDTH + z, stored, 0.0) * whole - tl.load(half + z, stored, 1e30)
        for token in range(whole):
            exponents -= tl.load(gram + tl.load(topics + opening + token).to(tl.int32) * WIDTH + z, stored, 0.0)

    words, topics, slots, rows = words + start, topics + start, slots + start, rows + seat
    ahead = tl.load(word_topic + tl.load(words).to(tl.int64) * WIDTH + z, stored, 0)
    for token in range(length):
        counted = ahead.to(tl.float32)
        next_word = tl.load(words + tl.minimum(token + 1, length - 1)).to(tl.int64)
        ahead = tl.load(word_topic + next_word * WIDTH + z, stored, 0)
        old, old_slot = tl.load(topics + token).to(tl.int32), tl.load(slots + token).to(tl.int32)
        own = z == old
        theta = tl.where(own, theta - 1 / (tl.load(row_total + tl.load(rows + old_slot)) + all_alpha), theta)
        psi = tl.where(own, psi - stamp, psi)
        weights = theta * psi * tl.where(own, (counted - 1 + beta) * own_scale, (counted + beta) * scale)
        if REGRESSES:
            exponents += tl.load(gram + old * WIDTH + z, stored, 0.0)
            weights *= tl.exp(tl.maximum((exponents - tl.max(exponents, 0)) * step, -27.0))
        sums = tl.cumsum(weights, 0)
        new = tl.sum((sums <= _last(sums) * _uniform(seed, token * (size + 1))).to(tl.int32), 0)
        new = tl.where(new < topic_count, new, old)  # rounding can reach the padding

        # The author, given the topic. Each further 32 authors take over with their share of the weight so far.
        new_slot, reached = old_slot, tl.zeros([], tl.float32)
        for first in range(0, tl.where(size > 1, size, 0), WARP):
            seated = first + lane < size
            team = tl.load(rows + first + lane, seated, 0).to(tl.int64)
            holds = ((first + lane == old_slot) & (new == old)).to(tl.float32)
            mass = (tl.load(row_topic + team * WIDTH + new) - holds + alpha) / (tl.load(row_total + team) + all_alpha)
            masses = tl.cumsum(tl.where(seated, mass, 0.0), 0)
            reached += _last(masses)
            passed = masses <= reached * _uniform(seed, token * (size + 1) + first + 1)
            chosen = tl.sum(passed.to(tl.int32), 0)
            new_slot = tl.where(chosen < tl.minimum(size - first, WARP), first + chosen, new_slot)

        joined = z == new
        theta = tl.where(joined, theta + 1 / (tl.load(row_total + tl.load(rows + new_slot)) + all_alpha), theta)
        psi = tl.where(joined, psi + stamp, psi)
        if REGRESSES:
            exponents -= tl.load(gram + new * WIDTH + z, stored, 0.0)
        tl.store(new_topics + start + token, new.to(tl.int16))
        tl.store(new_slots + start + token, new_slot.to(tl.int16))


@triton.jit
def _shift(table: Pointer, source: tl.tensor, target: tl.tensor, mask: tl.tensor) -> None:
    tl.atomic_add(table + source, -1, mask & (source != target), sem="relaxed")
    tl.atomic_add(table + target, 1, mask & (source != target), sem="relaxed")


@triton.jit
def move(
    pieces: Pointer,
    words: Pointer,
    rows: Pointer,
    row_starts: Pointer,
    venues: Pointer,
    topics: Pointer,
    slots: Pointer,
    new_topics: Pointer,
    new_slots: Pointer,
    word_topic: Pointer,
    row_topic: Pointer,
    row_total: Pointer,
    venue_topic: Pointer,
    WIDTH: tl.constexpr,
) -> None:
    paper, start, length = _piece(pieces)
    end, venue = start + length, tl.load(venues + paper).to(tl.int64)
    rows += tl.load(row_starts + paper)
    for first in range(start, end, WARP):
        token = first + tl.arange(0, WARP)
        mask = token < end
        old, new = tl.load(topics + token, mask, 0), tl.load(new_topics + token, mask, 0)
        new_slot = tl.load(new_slots + token, mask, 0)
        old_row, new_row = tl.load(rows + tl.load(slots + token, mask, 0)), tl.load(rows + new_slot)
        word = tl.load(words + token, mask, 0).to(tl.int64)
        _shift(word_topic, word * WIDTH + old, word * WIDTH + new, mask)
        _shift(row_topic, old_row.to(tl.int64) * WIDTH + old, new_row.to(tl.int64) * WIDTH + new, mask)
        _shift(row_total, old_row, new_row, mask)
        _shift(venue_topic, venue * WIDTH + old, venue * WIDTH + new, mask)
        tl.store(topics + token, new, mask)
        tl.store(slots + token, new_slot, mask)
