// HMAX's S2 and C2: choosing and cutting templates, and their least distance to each prototype.
// `places` has a row for each place where a template fits: its first cell, and the columns of its band.
#include "common.cuh"
#include "pair_tiles.cuh"

constexpr int CHOOSERS = 512;  // threads, and the most templates that can be chosen
constexpr int ENTROPY_BINS = 32;

// One block per frame. `chosen` (frames, wanted) gets, in rising order, the first places of `order` whose
// centre's `inside` exceeds `share` of the largest, and then −1 if there are too few.
extern "C" __global__ void __launch_bounds__(CHOOSERS) choose_places(
    const float* __restrict__ inside, const int* __restrict__ centres, const int* __restrict__ order,
    int* __restrict__ chosen, int cells, int count, int wanted, float share) {
    __shared__ int taken[CHOOSERS], by_warp[CHOOSERS / WARP];
    const int thread = threadIdx.x;
    inside += (long long)blockIdx.x * cells;
    chosen += (long long)blockIdx.x * wanted;
    float largest = 0.0f;
#pragma unroll 4
    for (int place = thread; place < count; place += CHOOSERS)
        largest = fmaxf(largest, inside[centres[place]]);
    const float threshold = share * block_reduce(largest, Max());

    int found = 0;
    for (int first = 0; first < count && found < wanted; first += CHOOSERS) {
        const int place = first + thread < count ? order[first + thread] : -1;
        const bool fits = place >= 0 && inside[centres[place]] > threshold;
        const unsigned votes = __ballot_sync(ALL_LANES, fits);
        if (thread % WARP == 0) by_warp[thread / WARP] = __popc(votes);
        __syncthreads();
        int slot = found + __popc(votes & ((1u << thread % WARP) - 1));
        for (int warp = 0; warp < CHOOSERS / WARP; ++warp) {
            if (warp < thread / WARP) slot += by_warp[warp];
            found += by_warp[warp];
        }
        if (fits && slot < wanted) taken[slot] = place;
        __syncthreads();
    }
    found = min(found, wanted);
    if (thread < found) {
        int rank = 0;
        for (int other = 0; other < found; ++other) rank += taken[other] < taken[thread];
        chosen[rank] = taken[thread];
    } else if (thread < wanted) {
        chosen[thread] = -1;
    }
}

// One thread per value of `templates`, (frames, count, side²·channels); blockIdx.y is the frame. Without
// `chosen`, every place is cut. A place of −1 is filled with `absent`.
extern "C" __global__ void cut_templates(
    const float* __restrict__ maps, const int* __restrict__ places, const int* __restrict__ chosen,
    float* __restrict__ templates, int cells, int channels, int count, int side, float absent) {
    const int value = blockIdx.x * blockDim.x + threadIdx.x, line = side * channels, length = side * line;
    if (value >= count * length) return;
    const long long frame = blockIdx.y;
    const int place = chosen ? chosen[frame * count + value / length] : value / length;
    float cut = absent;
    if (place >= 0) {
        const int cell = places[2 * place] + value % length / line * places[2 * place + 1];
        cut = maps[(frame * cells + cell) * channels + value % line];
    }
    templates[frame * count * length + value] = cut;
}

// Equation 6, in bits, for rows of values in [0, 1]. Larger values count as 1. One thread per row.
extern "C" __global__ void entropies(
    const float* __restrict__ rows, double* __restrict__ bits, int count, int length) {
    const long long row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= count) return;
    int histogram[ENTROPY_BINS] = {};
    for (int value = 0; value < length; ++value)
        ++histogram[(int)fminf(rows[row * length + value] * ENTROPY_BINS, ENTROPY_BINS - 1.0f)];
    double total = 0.0;
    for (int bin = 0; bin < ENTROPY_BINS; ++bin) {
        const double share = (double)histogram[bin] / length;
        if (histogram[bin]) total -= share * log2(share + 1e-12);
    }
    bits[row] = total;
}

// Lowers `nearest` (frames, kinds) to each prototype's distance from the tile's templates; `prototypes` is
// (length, kinds). Floats from 0 up are ordered as their bits, and a minimum is the same in any order.
template <bool SQUARED>
__device__ __forceinline__ void lower_nearest(
    const float* templates, const float* prototypes, float* nearest, int count, int length, int kinds,
    Staged* staged, float (*least)[TILE]) {
    const int top = blockIdx.x * TILE, left = blockIdx.y * TILE;
    const long long frame = blockIdx.z;
    const Rows a = {templates + (frame * count + top) * length, count - top, length, 1};
    const Rows b = {prototypes + left, kinds - left, 1, kinds};
    float sums[OWN][OWN];
    tile_distances<SQUARED>(a, b, 0, length, staged, sums);
#pragma unroll
    for (int j = 0; j < OWN; ++j) {
        float best = 3e38f;
#pragma unroll
        for (int i = 0; i < OWN; ++i)
            if (OWN * (int)threadIdx.y + i < a.count) best = fminf(best, sums[i][j]);
        least[threadIdx.y][OWN * threadIdx.x + j] = best;
    }
    __syncthreads();
    const int column = threadIdx.y * TEAM + threadIdx.x;
    if (column >= min(TILE, b.count)) return;
    float best = least[0][column];
    for (int part = 1; part < TEAM; ++part) best = fminf(best, least[part][column]);
    if (!SQUARED) best /= length;
    atomicMin(reinterpret_cast<int*>(nearest) + frame * kinds + left + column, __float_as_int(best));
}

// Mean |template − prototype|, or ‖template − prototype‖². The grid is (tiles of templates, tiles of
// prototypes, frames).
extern "C" __global__ void __launch_bounds__(256) nearest_templates(
    const float* templates, const float* prototypes, float* nearest, int count, int length, int kinds,
    bool squared) {
    __shared__ Staged staged[2];
    __shared__ float least[TEAM][TILE];
    if (squared) lower_nearest<true>(templates, prototypes, nearest, count, length, kinds, staged, least);
    else lower_nearest<false>(templates, prototypes, nearest, count, length, kinds, staged, least);
}
