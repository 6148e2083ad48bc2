// The pyramids of Itti-Koch, and the differences between their levels.
// `height` and `width` are those of the first level, and `cells` is the length of a plane.
#include "itti_koch.cuh"

constexpr int GABOR_RADIUS = 4, GABOR_SIDE = 2 * GABOR_RADIUS + 1, GABOR_FACTORS = 5;

// I, RG and BY of each block of BLOCK×BLOCK pixels.
template <int BLOCK> struct Opponents {
    const unsigned char* image;
    int row_bytes;
    float damping, dark;

    __device__ float mean(const unsigned char* at) const {
        if constexpr (BLOCK == 1) return at[0];
        else return (at[0] + at[3] + at[row_bytes] + at[row_bytes + 3] + 2) >> 2;
    }

    __device__ void operator()(int y, int x, float* values) const {
        const unsigned char* pixel = image + BLOCK * (y * row_bytes + 3 * x);
        const float r = mean(pixel), g = mean(pixel + 1), b = mean(pixel + 2);
        const float divisor = fmaxf(fmaxf(r, g), b) + damping;
        const float scale = divisor >= dark ? __fdiv_rn(1.f, fmaxf(divisor, dark)) : 0.f;
        values[0] = __fmul_rn(r + g + b, float(1.0 / 765));
        values[1] = __fmul_rn(r - g, scale);
        values[2] = __fmul_rn(b - fminf(r, g), scale);
    }
};

// The first level of I, RG and BY, from images with four times its sides.
extern "C" __global__ void opponent_channels(const unsigned char* __restrict__ images, bool per_pixel,
                                             float damping, float dark, float* __restrict__ pyramids,
                                             int height, int width, int cells) {
    __shared__ TileMemory<3> memory;
    const Tile tile(height, width);
    const int row_bytes = 3 * 4 * width;
    const unsigned char* image = images + tile.picture * 4 * height * row_bytes;
    if (per_pixel) tile.fill<2>(memory, Opponents<1>{image, row_bytes, damping, dark});
    else tile.fill<1>(memory, Opponents<2>{image, row_bytes, damping, dark});
    const int channel = threadIdx.x / (TILE * TILE), cell = tile.cell();
    if (channel < 3 && cell >= 0)
        pyramids[(tile.picture * CHANNELS + channel) * cells + cell] = memory.cells[threadIdx.x];
}

// Makes `count` levels of I, RG and BY above the level `first`. Only for one may several blocks share a plane.
extern "C" __global__ void __launch_bounds__(512) halve(float* pyramids, int height, int width, int cells,
                                                        int first, int count) {
    float* plane = pyramids + ((long long)(blockIdx.x / 3) * CHANNELS + blockIdx.x % 3) * cells;
    for (Level from = Level{0, height, width}.up(first); count-- > 0; from = from.next()) {
        const Level to = from.next();
        for (int i = blockIdx.y * blockDim.x + threadIdx.x; i < to.height * to.width; i += gridDim.y * blockDim.x) {
            int rows[6], columns[6];
#pragma unroll
            for (int k = 0; k < 6; ++k) {
                rows[k] = from.start + reflected(i / to.width * 2 - 2 + k, from.height) * from.width;
                columns[k] = reflected(i % to.width * 2 - 2 + k, from.width);
            }
            float column[6], row[6];
#pragma unroll
            for (int x = 0; x < 6; ++x) {
#pragma unroll
                for (int y = 0; y < 6; ++y) column[y] = plane[rows[y] + columns[x]];
                row[x] = binomial(column, 1);
            }
            plane[to.start + i] = binomial(row, 1);
        }
        __syncthreads();
    }
}

__device__ inline float energy(const float* gains, float cosine, float sine, float box) {
    return fmaf(gains[1], fabsf(fmaf(-gains[0], box, cosine)), __fmul_rn(gains[2], fabsf(sine)));
}

// The four orientations of every level, a cell per thread. See filters.gabor_factors for the tables.
extern "C" __global__ void orientations(float* pyramids, int height, int width, int cells,
                                        const float* __restrict__ taps, const float* __restrict__ gains) {
    const int cell = blockIdx.y * blockDim.x + threadIdx.x;
    if (cell >= cells) return;
    float* planes = pyramids + (long long)blockIdx.x * CHANNELS * cells;
    Level level{0, height, width};
    while (cell >= level.end()) level = level.next();
    const int y = (cell - level.start) / level.width, x = (cell - level.start) % level.width;
    int rows[GABOR_SIDE], columns[GABOR_SIDE];
#pragma unroll
    for (int k = 0; k < GABOR_SIDE; ++k) {
        rows[k] = level.start + reflected(y + k - GABOR_RADIUS, level.height) * level.width;
        columns[k] = reflected(x + k - GABOR_RADIUS, level.width);
    }
    float box = 0.f, cos0 = 0.f, sin0 = 0.f, cos90 = 0.f, sin90 = 0.f, cc = 0.f, sc = 0.f, cs = 0.f, ss = 0.f;
#pragma unroll
    for (int k = 0; k < GABOR_SIDE; ++k) {
        float sum = 0.f, column[GABOR_FACTORS] = {};
#pragma unroll
        for (int row = 0; row < GABOR_SIDE; ++row) {
            const float value = planes[rows[row] + columns[k]];
            sum += value;
#pragma unroll
            for (int f = 0; f < GABOR_FACTORS; ++f) column[f] = fmaf(taps[f * GABOR_SIDE + row], value, column[f]);
        }
        const float* tap = taps + k;
        box += sum;
        cos0 = fmaf(tap[0], column[1], cos0), sin0 = fmaf(tap[0], column[2], sin0);
        cos90 = fmaf(tap[GABOR_SIDE], column[0], cos90), sin90 = fmaf(tap[2 * GABOR_SIDE], column[0], sin90);
        cc = fmaf(tap[3 * GABOR_SIDE], column[3], cc), sc = fmaf(tap[4 * GABOR_SIDE], column[3], sc);
        cs = fmaf(tap[3 * GABOR_SIDE], column[4], cs), ss = fmaf(tap[4 * GABOR_SIDE], column[4], ss);
    }
    planes[3 * cells + cell] = energy(gains, cos0, sin0, box);
    planes[4 * cells + cell] = energy(gains + 3, cc - ss, sc + cs, box);
    planes[5 * cells + cell] = energy(gains, cos90, sin90, box);
    planes[6 * cells + cell] = energy(gains + 3, cc + ss, sc - cs, box);
}

struct Contrast {
    const float* plane;
    Level centre, surround;
    float shrink, sign;

    // Exact, fused or not, since `shrink` is a power of two.
    __device__ float position(int index, int size) const {
        return fminf(fmaxf((index + 0.5f) * shrink - 0.5f, 0.f), size - 1.f);
    }

    __device__ void operator()(int y, int x, float* value) const {
        const float row = position(y, surround.height), column = position(x, surround.width);
        const int up = int(row), left = int(column), right = min(left + 1, surround.width - 1);
        const float* above = plane + surround.start + up * surround.width;
        const float* below = plane + surround.start + min(up + 1, surround.height - 1) * surround.width;
        const float a = fmaf(column - left, above[right] - above[left], above[left]);
        const float b = fmaf(column - left, below[right] - below[left], below[left]);
        const float c = plane[centre.start + y * centre.width + x], s = fmaf(row - up, b - a, a);
        *value = sign != 0.f ? fmaxf(sign * c - fmaxf(sign * s, 0.f), 0.f) : fabsf(c - s);
    }
};

// Maps (frames, polarities, scales) on the grid of the third level. The grid's y is the scale, z the polarity.
extern "C" __global__ void contrasts(const float* __restrict__ pyramids, int height, int width, int cells,
                                     const int2* __restrict__ scales, const int2* __restrict__ polarities,
                                     const float* __restrict__ fade, float* __restrict__ maps) {
    __shared__ TileMemory<1> memory;
    const Tile tile(height / 4, width / 4);
    const int level = scales[blockIdx.y].x, gap = scales[blockIdx.y].y;
    const int channel = polarities[blockIdx.z].x, sign = polarities[blockIdx.z].y;
    const Level centre = Level{0, height, width}.up(level);
    const float* plane = pyramids + (tile.picture * CHANNELS + channel) * cells;
    const Contrast contrast{plane, centre, centre.up(gap), __fdiv_rn(1.f, float(1 << gap)), float(sign)};
    if (level == 0) tile.fill<2>(memory, contrast);
    else if (level == 1) tile.fill<1>(memory, contrast);
    else tile.fill<0>(memory, contrast);
    const long long map = (tile.picture * gridDim.z + blockIdx.z) * gridDim.y + blockIdx.y;
    const int cell = tile.cell();
    if (threadIdx.x < TILE * TILE && cell >= 0)
        maps[map * tile.height * tile.width + cell] = __fmul_rn(memory.cells[threadIdx.x], fade[cell]);
}
