// Itti's normalisation N, and the ways in which normalised maps are merged. See itti_koch_cpu/maps.py.
// Stacks are (frames, count, cells). As in itti_koch.cuh, the rounding is the CPU's.
#include "common.cuh"

// A block takes one map.
extern "C" __global__ void normalise(float* maps, int count, int height, int width, int first, bool by_peaks,
                                     float flat, float min_peak, float* __restrict__ tops) {
    const int cells = height * width;
    float* map = maps + ((long long)blockIdx.x * count + first + blockIdx.y) * cells;
    float low = map[0], high = low;
    for (int i = threadIdx.x; i < cells; i += blockDim.x) low = fminf(low, map[i]), high = fmaxf(high, map[i]);
    low = block_reduce(low, Min()), high = block_reduce(high, Max());
    if (threadIdx.x == 0) tops[(long long)blockIdx.x * gridDim.y + blockIdx.y] = high;
    const float gain = high - low >= flat ? __fdiv_rn(1.f, high - low) : 0.f;
    // It keeps the order of values, so it may be applied after taking the largest neighbour.
    const auto stretched = [=](float value) { return fminf(__fmul_rn(value - low, gain), 1.f); };

    float lead = 1.f;
    if (by_peaks) {
        double total = 0;  // exact in any order
        int peaks = 0;
        for (int i = threadIdx.x; i < cells; i += blockDim.x) {
            const int y = i / width, x = i - y * width;
            const auto at = [=](int dy, int dx) {
                const bool inside = y + dy >= 0 && y + dy < height && x + dx >= 0 && x + dx < width;
                return inside ? map[i + dy * width + dx] : low;
            };
            const float earlier = stretched(fmaxf(fmaxf(at(-1, -1), at(-1, 0)), fmaxf(at(-1, 1), at(0, -1))));
            const float later = stretched(fmaxf(fmaxf(at(0, 1), at(1, -1)), fmaxf(at(1, 0), at(1, 1))));
            const float value = stretched(map[i]);
            if (value > earlier && value >= fmaxf(later, min_peak)) total += value, ++peaks;
        }
        total = block_reduce(total, Sum()), peaks = block_reduce(peaks, Sum());  // also ends the reading
        if (peaks > 1) lead = 1.f - float((total - 1) / (peaks - 1));
    }
    const float factor = __fmul_rn(lead, lead);
    for (int i = threadIdx.x; i < cells; i += blockDim.x) map[i] = __fmul_rn(stretched(map[i]), factor);
}

// The grid is (frames, kept, blocks of cells).
extern "C" __global__ void join_opposites(const float* __restrict__ maps, const float* __restrict__ tops, int count,
                                          int cells, int start, float* __restrict__ joined) {
    const int index = blockIdx.y, kept = gridDim.y, cell = blockIdx.z * blockDim.x + threadIdx.x;
    if (cell >= cells) return;
    const long long frame = blockIdx.x, own = frame * count + index, other = own + kept - start;
    float value = maps[own * cells + cell];
    if (index >= start && index < start + count - kept) {
        const float top = fmaxf(tops[own], tops[other]) + 1e-12f;
        value = fmaxf(__fmul_rn(value, __fdiv_rn(tops[own], top)),
                      __fmul_rn(maps[other * cells + cell], __fdiv_rn(tops[other], top)));
    }
    joined[(frame * kept + index) * cells + cell] = value;
}

__device__ inline float weighted_sum(const float* weights, const float* values, int stride, int count) {
    float sum = 0.f;
#pragma unroll 10
    for (int index = 0; index < count; ++index) sum = fmaf(weights[index], values[index * stride], sum);
    return sum;
}

// The grid is (frames, rows of the matrix, blocks of cells).
extern "C" __global__ void mix(const float* __restrict__ maps, int count, int cells,
                               const float* __restrict__ matrix, float* __restrict__ sums) {
    const int cell = blockIdx.z * blockDim.x + threadIdx.x;
    if (cell >= cells) return;
    const float *stack = maps + (long long)blockIdx.x * count * cells + cell, *weights = matrix + blockIdx.y * count;
    sums[((long long)blockIdx.x * gridDim.y + blockIdx.y) * cells + cell] = weighted_sum(weights, stack, cells, count);
}

constexpr int MOST_CELLS = 2048;  // the working size keeps a grid near 1,200

// A block takes one frame's map. `down` is (height, height) and `across` is (width, width).
extern "C" __global__ void smooth_roots(const float* __restrict__ maps, int height, int width,
                                        const float* __restrict__ down, const float* __restrict__ across,
                                        float* __restrict__ smoothed) {
    __shared__ float roots[MOST_CELLS], columns[MOST_CELLS];
    const int cells = height * width;
    const long long start = (long long)blockIdx.x * cells;
    for (int i = threadIdx.x; i < cells; i += blockDim.x) roots[i] = __fsqrt_rn(maps[start + i]);
    __syncthreads();
    for (int i = threadIdx.x; i < cells; i += blockDim.x) {
        const int y = i / width, x = i % width;
        columns[x * height + y] = weighted_sum(down + y * height, roots + x, width, height);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < cells; i += blockDim.x) {
        const int x = i / height, y = i % height;  // so that neighbouring threads share their weights
        const float mean = weighted_sum(across + x * width, columns + y, height, width);
        smoothed[start + y * width + x] = __fmul_rn(mean, mean);
    }
}
