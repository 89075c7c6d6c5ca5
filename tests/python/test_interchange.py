"""Input through the Arrow C stream and DLPack."""

import numpy as np
import polars
import pyarrow
import pytest
from support import assert_same

import hepcl


class Tensor:
    """Offers DLPack and nothing else."""

    def __init__(self, array, device=1):
        self._array, self._device = np.array(array), device

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._device, 0


class Batches:
    """Offers the Arrow stream and nothing else, and counts the batches that have been taken."""

    def __init__(self, table, rows):
        self._table, self._rows, self.taken = table, rows, 0

    def __arrow_c_stream__(self, requested_schema=None):
        def batches():
            for self.taken, batch in enumerate(self._table.to_batches(self._rows), 1):  # noqa: B020
                yield batch

        reader = pyarrow.RecordBatchReader.from_batches(self._table.schema, batches())
        return reader.__arrow_c_stream__(requested_schema)


def test_polars_frames_and_series(tracker, seeder):
    expected = seeder.run(tracker.hits)
    frame = polars.DataFrame(tracker.hits.to_arrow()).with_columns(note=polars.lit("text"))
    lists = frame.group_by("event", maintain_order=True)
    records = lists.agg(polars.struct("x", "y", "z").alias("hit"))
    for data in (frame, lists.all(), records, frame.to_dict(), lists.all().to_dict()):
        assert_same(seeder.run(data), expected)
    seeds = hepcl.Gbts("trackml").run(frame)
    assert_same(hepcl.Table(polars.DataFrame(seeds.to_arrow())), seeds)
    assert hepcl.score(expected, frame, *tracker[1:]) == hepcl.score(expected, *tracker)


def test_a_stream_is_taken_batch_by_batch(tracker, seeder):
    table, expected = tracker.hits.to_arrow(), seeder.run(tracker.hits)
    assert_same(seeder.run(Batches(table, 100)), expected)
    assert_same(seeder.run(table.to_reader(1000)), expected)
    assert not len(seeder.run(Batches(table[:0], 100)).events["event"])
    hepcl.write(table.to_reader(100), "hits.h5")
    assert_same(hepcl.read("hits.h5"), tracker.hits)
    streams = [Batches(part.to_arrow(), 100) for part in (expected, *tracker)]
    assert hepcl.score(*streams, field=2) == hepcl.score(expected, *tracker, field=2)

    event = {name: tracker.hits.event(0)[name] for name in "xyz"}
    many = hepcl.concat({**event, "event": number} for number in range(2000)).to_arrow()
    source = Batches(many, 5000)
    next(seeder.iterate(source))
    assert 0 < source.taken < len(many) / 5000 / 2


def test_an_error_of_the_stream_is_passed_on(tracker, seeder):
    table = tracker.hits.to_arrow()

    def batches():
        yield from table.to_batches(1000)
        raise OSError("the connection broke")

    with pytest.raises(hepcl.InputError, match="the Arrow stream: .*the connection broke"):
        seeder.run(pyarrow.RecordBatchReader.from_batches(table.schema, batches()))


def test_an_interrupt_while_python_reads_ends_the_run(tracker, seeder, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    hepcl.write(tracker.hits, "hits.parquet")
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(hepcl._blocks.BlockReader, "_table", interrupt)
        seeder.run("hits.parquet")
    assert_same(seeder.run("hits.parquet"), seeder.run(tracker.hits))


def test_tensors(tracker, seeder):
    hits, expected = tracker.hits, seeder.run(tracker.hits)
    assert_same(seeder.run({name: Tensor(hits[name]) for name in hits}), expected)
    lists = {name: [Tensor(hits.event(i)[name]) for i in range(3)] for name in "xyz"}
    assert_same(seeder.run(lists), expected)
    positions = np.column_stack([hits.event(0)[name] for name in "xyz"])
    for matrix in (positions, Tensor(positions)):
        assert_same(seeder.run(matrix), expected.event(0))
    for data in (Tensor(positions, device=2), {name: Tensor(hits[name], 2) for name in "xyz"}):
        with pytest.raises(hepcl.InputError, match=r"in a GPU's memory.*tensor.cpu\(\)"):
            seeder.run(data)
