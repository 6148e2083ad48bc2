// HMAX's S1: |filter ∗ grey| / ‖window‖ at every scale, with reflected borders.
//
// A block of 256 threads has a 16×64 tile of one scale; the grid is (tiles, scales, frames). Four filters
// run side by side in a float4, and each thread has four neighbouring outputs, so a load feeds 16 products.

constexpr int TILE_WIDTH = 16, TILE_HEIGHT = 64, THREADS = 256;
constexpr int RUN = 4;         // outputs per thread
constexpr int LARGEST = 37;    // side of a filter
constexpr int TAPS = 40;       // a row of taps, padded with at least RUN − 1 zeros
constexpr int TALLEST = TILE_HEIGHT + LARGEST - 1;

// Odd pitches keep threads that work on different rows in different banks.
struct Tile {
    float pixels[TALLEST][TILE_WIDTH + LARGEST];
    float4 filtered[TALLEST][TILE_WIDTH + 1];
    int row_starts[TALLEST];  // in the picture; with these at hand, the loads need not wait for each other
};

struct Place {
    int left, top;  // of the tile in the picture
    int x, y;       // of the thread's first output in the tile
};

// cba|abc|cba, however far outside.
__device__ __forceinline__ int reflected(int index, int size) {
    while (index < 0 || index >= size) index = index < 0 ? -1 - index : 2 * size - 1 - index;
    return index;
}

// sums[j] += Σ taps[k]·load(j + k), component by component.
template <typename Load>
__device__ __forceinline__ void slide(
    const float4* __restrict__ taps, int side, Load load, float4 (&sums)[RUN]) {
    float4 recent[RUN] = {};
#pragma unroll 4
    for (int step = 0; step < side + RUN - 1; ++step) {
#pragma unroll
        for (int j = RUN - 1; j > 0; --j) recent[j] = recent[j - 1];
        recent[0] = taps[step];
        const float4 value = load(step);
#pragma unroll
        for (int j = 0; j < RUN; ++j) {
            sums[j].x += recent[j].x * value.x;
            sums[j].y += recent[j].y * value.y;
            sums[j].z += recent[j].z * value.z;
            sums[j].w += recent[j].w * value.w;
        }
    }
}

// Loads the tile, and gives three separable filters of the pixels and, as w, one of their squares.
// `taps` is (2, TAPS): along rows, then down columns.
__device__ __forceinline__ Place filter_separable(
    const float* __restrict__ grey, int height, int width, const float4* __restrict__ taps, int side,
    Tile& tile, float4 (&sums)[RUN]) {
    const int thread = threadIdx.x, block = blockIdx.x, across = (width + TILE_WIDTH - 1) / TILE_WIDTH;
    const Place place = {block % across * TILE_WIDTH, block / across * TILE_HEIGHT,
                         thread % TILE_WIDTH, thread / TILE_WIDTH * RUN};
    const int rows = TILE_HEIGHT + side - 1, columns = TILE_WIDTH + side - 1;
    grey += (long long)blockIdx.z * height * width;
    if (thread < rows) tile.row_starts[thread] = reflected(place.top - side / 2 + thread, height) * width;
    __syncthreads();
    if (thread % 64 < columns) {
        const int x = reflected(place.left - side / 2 + thread % 64, width);
        constexpr int STEP = THREADS / 64;
        float values[TALLEST / STEP];
#pragma unroll
        for (int k = 0; k < TALLEST / STEP; ++k)
            values[k] = grey[tile.row_starts[min(thread / 64 + k * STEP, rows - 1)] + x];
#pragma unroll
        for (int k = 0; k < TALLEST / STEP; ++k) tile.pixels[thread / 64 + k * STEP][thread % 64] = values[k];
    }
    __syncthreads();
    for (int job = thread; job < rows * (TILE_WIDTH / RUN); job += THREADS) {
        const int row = job % rows, column = job / rows * RUN;
        const float* line = &tile.pixels[row][column];
        float4 along[RUN] = {};
        const auto load = [=](int k) { return make_float4(line[k], line[k], line[k], line[k] * line[k]); };
        slide(taps, side, load, along);
#pragma unroll
        for (int j = 0; j < RUN; ++j) tile.filtered[row][column + j] = along[j];
    }
    __syncthreads();
    slide(taps + TAPS, side, [&](int k) { return tile.filtered[place.y + k][place.x]; }, sums);
    return place;
}

__device__ __forceinline__ float inverse_norm(float energy) { return rsqrtf(fmaxf(energy, 1e-8f)); }

// `factors` is (scales, 2, TAPS, 4): the filter's three ranks and a box. `s1` is (frames, scales, h, w).
extern "C" __global__ void __launch_bounds__(THREADS) round_s1(
    const float* __restrict__ grey, const int* __restrict__ sides, const float* __restrict__ factors,
    float* __restrict__ s1, int height, int width) {
    __shared__ Tile tile;
    const float4* taps = reinterpret_cast<const float4*>(factors) + blockIdx.y * 2 * TAPS;
    float4 sums[RUN] = {};
    const Place place = filter_separable(grey, height, width, taps, sides[blockIdx.y], tile, sums);
    s1 += ((long long)blockIdx.z * gridDim.y + blockIdx.y) * height * width;
#pragma unroll
    for (int j = 0; j < RUN; ++j) {
        const int x = place.left + place.x, y = place.top + place.y + j;
        if (x < width && y < height)
            s1[y * width + x] = fabsf(sums[j].x + sums[j].y + sums[j].z) * inverse_norm(sums[j].w);
    }
}

// `filters` is (scales, LARGEST columns, TAPS rows, 4 orientations), and `factors` serves for its box alone.
// `s1` is (frames, scales, h, w, 4).
extern "C" __global__ void __launch_bounds__(THREADS) oriented_s1(
    const float* __restrict__ grey, const int* __restrict__ sides, const float* __restrict__ factors,
    const float* __restrict__ filters, float* __restrict__ s1, int height, int width) {
    __shared__ Tile tile;
    const int side = sides[blockIdx.y];
    const float4* taps = reinterpret_cast<const float4*>(factors) + blockIdx.y * 2 * TAPS;
    float4 boxed[RUN] = {}, sums[RUN] = {};
    const Place place = filter_separable(grey, height, width, taps, side, tile, boxed);
    taps = reinterpret_cast<const float4*>(filters) + blockIdx.y * LARGEST * TAPS;
    for (int column = 0; column < side; ++column) {
        const auto load = [&](int k) {
            const float pixel = tile.pixels[place.y + k][place.x + column];
            return make_float4(pixel, pixel, pixel, pixel);
        };
        slide(taps + column * TAPS, side, load, sums);
    }
    float4* out = reinterpret_cast<float4*>(s1);
    out += ((long long)blockIdx.z * gridDim.y + blockIdx.y) * height * width;
#pragma unroll
    for (int j = 0; j < RUN; ++j) {
        const int x = place.left + place.x, y = place.top + place.y + j;
        const float gain = inverse_norm(boxed[j].w);
        if (x < width && y < height)
            out[y * width + x] = make_float4(fabsf(sums[j].x) * gain, fabsf(sums[j].y) * gain,
                                             fabsf(sums[j].z) * gain, fabsf(sums[j].w) * gain);
    }
}
