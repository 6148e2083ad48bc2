// The gradients about a keypoint, as votes for its orientation and for its descriptor.
// `paper` reads every pixel, as OpenCV does. `robust` reads a 16 x 16 grid, as cpu.py does.
#pragma once
#include "sift.cuh"

constexpr int DIRECTIONS = 36, DESCRIPTOR_BINS = 128;
constexpr float TURN = 6.283185307f;

// Sums in fixed point, which do not depend on the order of the votes. Neighbouring threads tend to
// vote alike, so they use different copies of a bin. No sum can reach 65,536 grey levels.
struct Histogram {
    static constexpr int COPIES = 16;
    unsigned counts[DESCRIPTOR_BINS * COPIES];

    __device__ void clear(int bins) {
        for (int k = threadIdx.x; k < bins * COPIES; k += THREADS) counts[k] = 0;
    }
    __device__ void add(int bin, float weight) {
        atomicAdd(counts + bin * COPIES + threadIdx.x % COPIES, (unsigned)(weight * 65536 + 0.5f));
    }
    __device__ float total(int bin) const {
        unsigned sum = 0;
        for (int k = 0; k < COPIES; k++) sum += counts[bin * COPIES + (k + bin / 2) % COPIES];
        return (float)sum;
    }
};

struct Patch {
    const float* image;
    int width, height;
    float x, y, sigma;
    int cell_x, cell_y;
};

// Shares a gradient at (across, down) spatial bins from the keypoint among its eight nearest bins.
template <class Method>
__device__ inline void pool(Histogram& histogram, float across, float down, float turns, float magnitude) {
    const float weight = magnitude * expf((across * across + down * down) / -8);
    const float u = across + 1.5f, v = down + 1.5f, w = 8 * turns;
    const int column = (int)floorf(u), row = (int)floorf(v), direction = (int)floorf(w);
#pragma unroll
    for (int corner = 0; corner < 4; corner++) {
        const int i = column + corner % 2, j = row + corner / 2;
        if (i < 0 || i > 3 || j < 0 || j > 3) continue;
        const float share = weight * (1 - fabsf(u - i)) * (1 - fabsf(v - j));
        histogram.add(Method::bin(j, i, direction & 7), share * (1 - (w - direction)));
        histogram.add(Method::bin(j, i, (direction + 1) & 7), share * (w - direction));
    }
}

struct EveryPixel {
    static constexpr int SMOOTHINGS = 2;

    __device__ static int bin(int row, int column, int direction) {
        return (4 * row + column) * 8 + direction;
    }

    // The polynomial of cv::fastAtan2, in turns. A vote goes whole to one bin, so its small errors count.
    __device__ static float turns(float gx, float gy) {
        const float t = fminf(fabsf(gx), fabsf(gy)) / (fmaxf(fabsf(gx), fabsf(gy)) + 2.2e-16f), tt = t * t;
        float angle =
            (((-0.044326556f * tt + 0.15557865f) * tt - 0.3258084f) * tt + 0.99978784f) * t * (1 / TURN);
        if (fabsf(gy) > fabsf(gx)) angle = 0.25f - angle;
        if (gx < 0) angle = 0.5f - angle;
        return gy < 0 ? 1 - angle : angle;
    }

    // Calls vote(i, j, gradient) for the offsets up to `radius` that `wanted(i, j)`. The gradient's y points
    // up.
    template <class Wanted, class Vote>
    __device__ static void scan(const Patch& patch, int radius, Wanted wanted, Vote vote) {
        const int left = max(patch.cell_x - radius, 1), top = max(patch.cell_y - radius, 1);
        const int columns = min(patch.cell_x + radius, patch.width - 2) - left + 1;
        const int rows = min(patch.cell_y + radius, patch.height - 2) - top + 1;
        for (int k = threadIdx.x; k < rows * columns; k += THREADS) {
            const int x = left + k % columns, y = top + k / columns;
            const float i = x - patch.cell_x, j = y - patch.cell_y;
            if (!wanted(i, j)) continue;
            const float* pixel = patch.image + y * patch.width + x;
            const float gx = pixel[1] - pixel[-1], gy = pixel[-patch.width] - pixel[patch.width];
            vote(i, j, turns(gx, gy), sqrtf(gx * gx + gy * gy));
        }
    }

    __device__ static void orient(const Patch& patch, float*, Histogram& histogram) {
        const float falloff = -1 / (4.5f * patch.sigma * patch.sigma);
        scan(
            patch, (int)rintf(4.5f * patch.sigma), [](float, float) { return true; },
            [&](float i, float j, float angle, float magnitude) {
                const int bin = (DIRECTIONS - (int)rintf(angle * DIRECTIONS)) % DIRECTIONS;
                histogram.add(bin, magnitude * expf((i * i + j * j) * falloff));
            });
    }

    __device__ static void describe(const Patch& patch, float heading, float c, float s, float*,
                                    Histogram& histogram) {
        const float side = 3 * patch.sigma, u = c / side, v = s / side;
        scan(
            patch, (int)(2.5f * side * (fabsf(c) + fabsf(s))),
            [&](float i, float j) { return fmaxf(fabsf(i * u + j * v), fabsf(j * u - i * v)) < 2.5f; },
            [&](float i, float j, float angle, float magnitude) {
                pool<EveryPixel>(histogram, i * u + j * v, j * u - i * v, angle + heading, magnitude);
            });
    }

    // Each lane of a warp has four bins. Lowe's clipping, OpenCV's rounding to bytes, then unit length.
    __device__ static void normalise(float (&bins)[4]) {
        const auto length = [&] {
            return fmaxf(sqrtf(warp_sum(bins[0] * bins[0] + bins[1] * bins[1] + bins[2] * bins[2] +
                                        bins[3] * bins[3])),
                         1e-9f);
        };
        const float limit = 0.2f * length();
        for (float& value : bins) value = fminf(value, limit);
        const float to_bytes = 512 / length();
        for (float& value : bins) value = fminf(rintf(value * to_bytes), 255.f);
        const float to_unit = 1 / length();
        for (float& value : bins) value *= to_unit;
    }
};

struct FixedGrid {
    static constexpr int SMOOTHINGS = 3, SIDE = 18;  // a gradient to a thread, and a rim

    struct Gradient {
        float i, j, turns, magnitude;
    };

    __device__ static int bin(int row, int column, int direction) {
        return (8 * row + direction) * 4 + column;
    }

    // The whole block samples the turned grid into `values`, and each thread gets one gradient.
    __device__ static Gradient sample(const Patch& patch, float c, float s, float* values) {
        const float u = 0.75f * patch.sigma * c, v = 0.75f * patch.sigma * s, half = (SIDE - 1) / 2.f;
        for (int k = threadIdx.x; k < SIDE * SIDE; k += THREADS) {
            const float i = k % SIDE - half, j = k / SIDE - half;
            const float x = fminf(fmaxf(patch.x + i * u - j * v, 0.f), patch.width - 1.01f);
            const float y = fminf(fmaxf(patch.y + i * v + j * u, 0.f), patch.height - 1.01f);
            // Beyond 2^18 pixels, a float cannot hold the hundredth that keeps x and y off the last pixel.
            const int column = min((int)x, patch.width - 2), row = min((int)y, patch.height - 2);
            const float *top = patch.image + row * patch.width + column, *low = top + patch.width;
            const float upper = top[0] + (x - column) * (top[1] - top[0]),
                        lower = low[0] + (x - column) * (low[1] - low[0]);
            values[k] = upper + (y - row) * (lower - upper);
        }
        __syncthreads();
        const int i = 1 + threadIdx.x % (SIDE - 2), j = 1 + threadIdx.x / (SIDE - 2), k = j * SIDE + i;
        const float gx = values[k + 1] - values[k - 1], gy = values[k + SIDE] - values[k - SIDE];
        const float slope = (fabsf(gy) - fabsf(gx)) / (fabsf(gy) + fabsf(gx) + 1e-9f);
        float angle = 0.125f + slope * (0.15624f - 0.03124f * slope * slope);
        if (gx < 0) angle = 0.5f - angle;
        return {i - half, j - half, gy < 0 ? 1 - angle : angle, sqrtf(gx * gx + gy * gy)};
    }

    __device__ static void orient(const Patch& patch, float* values, Histogram& histogram) {
        const Gradient g = sample(patch, 1, 0, values);
        const float squared = g.i * g.i + g.j * g.j, position = fmaxf(g.turns, 0.f) * DIRECTIONS;
        if (squared >= 5.6f * 5.6f) return;
        const float weight = g.magnitude * expf(squared / (-2 * 2.3f * 2.3f));
        const int low = (int)position;
        histogram.add(low % DIRECTIONS, weight * (1 - (position - low)));
        histogram.add((low + 1) % DIRECTIONS, weight * (position - low));
    }

    __device__ static void describe(const Patch& patch, float, float c, float s, float* values,
                                    Histogram& histogram) {
        const Gradient g = sample(patch, c, s, values);
        pool<FixedGrid>(histogram, g.i / 4, g.j / 4, g.turns, g.magnitude);
    }

    __device__ static void normalise(float (&bins)[4]) {
        const float total = fmaxf(warp_sum(bins[0] + bins[1] + bins[2] + bins[3]), 1.f);
        for (float& value : bins) value = sqrtf(value / total);
    }
};
