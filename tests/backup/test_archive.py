import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerlode.backup import archive
from peerlode_core.errors import ConflictError, InvalidError

HEADER = archive.Header("2027-01-01T00:00:00Z", {"network": "0001"})
VALUES = (
    st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False) | st.text() | st.binary()
)


def written(rows):
    archive.write(file := io.BytesIO(), HEADER, [archive.Rows("network", name, ("a", "b"), rows) for name in "xy"])
    return file.getvalue()


def read(packed):
    header, frames = archive.read(io.BytesIO(packed))
    return header, [(frame.table, row) for frame in frames for row in frame.rows]


SAMPLE = written([(number, f"row {number}") for number in range(30)])


@given(st.lists(st.tuples(VALUES, VALUES)))
def test_rows_come_back_as_they_were(rows):
    assert read(written(rows)) == (HEADER, [(name, row) for name in "xy" for row in rows])


def test_a_table_larger_than_a_frame_comes_back():
    rows = [(number, bytes([number]) * (1 << 20)) for number in range(11)]
    assert [row for _, row in read(written(rows))[1]] == rows * 2


def test_a_backup_cut_anywhere_is_refused():
    for length in range(len(SAMPLE)):
        with pytest.raises(InvalidError):
            read(SAMPLE[:length])


def test_a_flipped_bit_never_changes_what_is_read():
    for place in range(8 * len(SAMPLE)):
        damaged = bytearray(SAMPLE)
        damaged[place // 8] ^= 1 << place % 8
        try:
            assert read(bytes(damaged)) == read(SAMPLE)
        except InvalidError as error:
            assert "damaged" in str(error)  # noqa: PT017


def test_a_missing_frame_and_a_second_backup_are_refused():
    magic = SAMPLE[:4]
    frames = [magic + frame for frame in SAMPLE.split(magic)[1:]]
    for packed in b"".join(frames[:1] + frames[2:]), SAMPLE * 2, SAMPLE + b"Backed up 30 papers.\n":
        with pytest.raises(InvalidError, match="damaged"):
            read(packed)


def test_a_newer_format_is_refused(monkeypatch):
    monkeypatch.setattr(archive, "VERSION", archive.VERSION - 1)
    with pytest.raises(ConflictError, match="newer peerlode"):
        read(SAMPLE)
