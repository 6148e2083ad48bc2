"""The launcher and the graphs, and that the emulator catches the faults that it is there to catch."""

import pickle
import sys

import numpy as np
import pytest

from fovsim.inputs.errors import InputError
from fovsim.vision.core.arrays import check_options
from fovsim.vision.core.cuda import kernels
from fovsim.vision.core.cuda.graphs import GRAPHS_KEPT, Replayed
from fovsim.vision.core.cuda.runtime import cupy, per_device

SOURCE = """#include "common.cuh"
extern "C" __global__ void row_sums(const float* __restrict__ rows, int width, float gain, float* sums) {
    float sum = 0;
    for (int x = threadIdx.x; x < width; x += blockDim.x) sum += rows[blockIdx.x * width + x];
    sum = block_reduce(sum, Sum());
    int votes = __syncthreads_count(threadIdx.x < 5);
    votes += __popc(__ballot_sync(ALL_LANES, threadIdx.x % 2));
    if (threadIdx.x == 0) sums[blockIdx.x] = gain * sum + votes - 21;
}
extern "C" __global__ void faulty(float* out, int fault) {
    __shared__ float values[64];
    const int t = threadIdx.x;
    values[t + (fault == 1)] = t;
    if (fault == 2 && t == 40) return;
    if (fault != 3) __syncthreads();
    if (fault == 4 && t % 2) __syncwarp();
    if (fault == 5) *(float4*)(out + 1) = make_float4(0, 0, 0, 0);
    if (fault == 8) out[t] = int(out[t]);
    if (fault == 9) out[t] = t * 0x4000000;
    out[t + (fault == 6)] = fault == 7 ? out[-1] : values[63 - t];
}
"""


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("kernels") / "sample.cu"
    path.write_text(SOURCE)
    return kernels.Kernels(str(path))


@per_device
def _offsets(count):
    return cupy().asarray(np.arange(count, dtype=np.float32))


def _doubled(array):
    return 2 * array


def test_a_graph_follows_new_inputs_and_keeps_old_results(cuda, sample):
    def sums(rows, gain):
        out = cuda.empty(len(rows), np.float32)
        sample.row_sums(len(rows), 96, rows, rows.shape[1], gain, out)
        return out + _offsets(len(rows))

    replayed, rng = Replayed(sums), np.random.default_rng(0)
    heights = [3, 3, *range(1, GRAPHS_KEPT + 3), 3, 3]
    inputs = [rng.random((300, height), np.float32).T for height in heights]
    results = [replayed(cuda.asarray(rows) if turn % 2 else rows, 0.5) for turn, rows in enumerate(inputs)]
    for rows, result in zip(inputs, results, strict=True):
        np.testing.assert_allclose(result.get(), 0.5 * rows.sum(axis=1) + np.arange(len(rows)), rtol=1e-5)


def test_a_graph_runs_on_the_callers_stream_and_after_pickling(cuda):
    replayed = Replayed(_doubled)
    assert replayed(np.arange(3)).get().tolist() == [0, 2, 4]
    with cuda.cuda.Stream(non_blocking=True):
        assert replayed(np.ones(3, int)).get().tolist() == [2, 2, 2]
    assert pickle.loads(pickle.dumps(replayed))(np.arange(2)).get().tolist() == [0, 2]


def test_an_evicted_graph_gives_its_memory_back(cuda, monkeypatch):
    pools, new_pool = [], cuda.cuda.MemoryPool
    monkeypatch.setattr(cuda.cuda, "MemoryPool", lambda: pools.append(new_pool()) or pools[-1])
    replayed = Replayed(lambda array: _doubled(_doubled(array)))
    results = [replayed(np.ones(size, np.float32)) for size in range(1, GRAPHS_KEPT + 3)]
    assert [pool.total_bytes() > 0 for pool in pools] == [False] * 2 + [True] * GRAPHS_KEPT
    assert results[0].get().tolist() == [4]


def test_arrays_that_do_not_fit_a_kernel_are_refused(cuda, sample):
    good = cuda.zeros((4, 4), np.float32)
    for bad in (good.T, good.astype(float), good.get()):
        with pytest.raises(TypeError, match="rows"):
            sample.row_sums(4, 32, bad, 4, 1, good)


def test_the_error_without_cupy_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(InputError, match=r"pip install '\.\[gpu\]'"):
        check_options("robust", "cuda")


@pytest.mark.parametrize(
    ("fault", "message"),
    [(1, "out of bounds"), (2, "__syncthreads"), (4, "every lane"), (5, "misaligned"), (6, "wrote outside")],
)
def test_the_emulator_reports_a_faulty_kernel(emulator, sample, fault, message):
    with pytest.raises(RuntimeError, match=message):
        sample.faulty(1, 64, emulator.empty(64, np.float32), fault)


@pytest.mark.parametrize("barrier", [True, False])
def test_the_emulator_needs_barriers(emulator, sample, barrier):
    out = emulator.empty(64, np.float32)
    sample.faulty(1, 64, out, 0 if barrier else 3)
    assert np.array_equal(out.get(), np.arange(64)[::-1]) == barrier


def test_the_emulator_refuses_a_block_that_may_lack_registers(emulator, sample):
    with pytest.raises(RuntimeError, match="launch bounds"):
        sample.row_sums(1, 1024, None, 0, 1, emulator.empty(1, np.float32))


@pytest.mark.parametrize(
    "illegal",
    [lambda a: a * float(a.sum()), lambda a: a @ a, lambda a: a[[1, 0]], lambda a: cupy().stack([a] * 9)],
)
def test_the_emulator_refuses_what_a_capture_forbids(emulator, illegal):
    with pytest.raises(RuntimeError, match="capturing"):
        Replayed(illegal)(np.ones((2, 2)))


@pytest.mark.parametrize(
    ("grid", "fault", "message"),
    [
        (1, 3, "race in shared"),
        (2, 0, "race in global"),
        (1, 7, "outside"),
        (1, 8, "float overflows"),
        (1, 9, "integer overflows"),
    ],
)
def test_the_emulator_can_check_every_access(emulator, sample, monkeypatch, grid, fault, message):
    monkeypatch.setenv("FOVSIM_CHECK_ACCESSES", "1")
    sample.faulty(1, 64, emulator.empty(64, np.float32), 0)
    with pytest.raises(RuntimeError, match=message):
        sample.faulty(grid, 64, emulator.empty(64, np.float32), fault)
