// Resizing, blurring and scaling of pictures and maps. Each has a run of blocks of its own along the grid.
#include "common.cuh"

constexpr int MAX_BLURRED_SIDE = 2048;

struct Place {
    long long plane;
    int y, x;
    bool inside;
};

__device__ inline Place place_in(int height, int width) {
    const unsigned per_plane = (height * width + blockDim.x - 1) / blockDim.x;
    const unsigned cell = blockIdx.x % per_plane * blockDim.x + threadIdx.x;
    const int y = cell / width;
    return {blockIdx.x / per_plane, y, int(cell - y * width), y < height};
}

// OpenCV's INTER_AREA for factors of 1 or 2, bit for bit: a full block rounds halves up, a pair to even.
extern "C" __global__ void average_pixels(const unsigned char* __restrict__ images, int height, int width,
                                          int fy, int fx, unsigned char* __restrict__ out, int rows, int columns) {
    const Place at = place_in(rows, columns);
    if (!at.inside) return;
    const unsigned char* corner = images + 3 * ((at.plane * height + at.y * fy) * width + at.x * fx);
    const bool down = fy == 2 && 2 * at.y + 1 < height, across = fx == 2 && 2 * at.x + 1 < width;
    const long long below = down ? 3LL * width : 0, right = across ? 3 : 0;
    for (int c = 0; c < 3; ++c) {
        const int sum = corner[c] + corner[right + c] + corner[below + c] + corner[below + right + c];
        const int half = down && across ? 2 : 1 + (sum >> 2 & 1);
        out[3 * ((at.plane * rows + at.y) * columns + at.x) + c] = (sum + half) >> 2;
    }
}

struct Between {
    int first, second;
    float share;  // of the second
};

// The two source cells round a cell of the result, where `scale` source cells make one of it.
__device__ inline Between between(int index, double scale, int size) {
    const float position = float((index + 0.5) * scale - 0.5);
    const int first = int(floorf(position));
    return {clamped(first, size), clamped(first + 1, size), position - first};
}

// OpenCV's INTER_LINEAR for bytes, bit for bit: weights of 11 bits, and its order of truncation.
extern "C" __global__ void resize_pixels(const unsigned char* __restrict__ images, int height, int width,
                                         double scale_y, double scale_x, unsigned char* __restrict__ out,
                                         int rows, int columns) {
    const Place at = place_in(rows, columns);
    if (!at.inside) return;
    const Between y = between(at.y, scale_y, height), x = between(at.x, scale_x, width);
    const float across = x.first == x.second ? 0.f : x.share;
    const int left = int(rintf((1.f - across) * 2048.f)), right = int(rintf(across * 2048.f));
    const int up = int(rintf((1.f - y.share) * 2048.f)), down = int(rintf(y.share * 2048.f));
    const unsigned char* above = images + 3 * (at.plane * height + y.first) * width;
    const unsigned char* below = images + 3 * (at.plane * height + y.second) * width;
    for (int c = 0; c < 3; ++c) {
        const int a = (left * above[3 * x.first + c] + right * above[3 * x.second + c]) >> 4;
        const int b = (left * below[3 * x.first + c] + right * below[3 * x.second + c]) >> 4;
        out[3 * ((at.plane * rows + at.y) * columns + at.x) + c] = ((up * a >> 16) + (down * b >> 16) + 2) >> 2;
    }
}

// Bilinear, times `gain`. A thread makes one column of `run` rows, which share their place along x.
extern "C" __global__ void resize_maps(const float* __restrict__ maps, int height, int width, float scale_y,
                                       float scale_x, float gain, int run, float* __restrict__ out, int rows,
                                       int columns) {
    const Place at = place_in((rows + run - 1) / run, columns);
    if (!at.inside) return;
    const float* map = maps + at.plane * height * width;
    const float x = fminf(fmaxf((at.x + 0.5f) * scale_x - 0.5f, 0.f), width - 1.f);
    const int left = int(x), right = min(left + 1, width - 1);
    for (int row = at.y * run; row < min((at.y + 1) * run, rows); ++row) {
        const float y = fminf(fmaxf((row + 0.5f) * scale_y - 0.5f, 0.f), height - 1.f);
        const float *above = map + int(y) * width, *below = map + min(int(y) + 1, height - 1) * width;
        const float a = fmaf(x - left, above[right] - above[left], above[left]);
        const float b = fmaf(x - left, below[right] - below[left], below[left]);
        out[(at.plane * rows + row) * columns + at.x] = gain * fmaf(y - int(y), b - a, a);
    }
}

__device__ inline float weighted_mean(const float* line, int stride, int length, int centre, const float* taps,
                                      int reach) {
    float total = 0.f, weight = 0.f;
    const int last = min(centre + reach, length - 1);
#pragma unroll 8
    for (int i = max(centre - reach, 0); i <= last; ++i) {
        const float tap = taps[abs(i - centre)];
        total = fmaf(tap, line[i * stride], total);
        weight += tap;
    }
    return total / weight;
}

// A Gaussian of `reach` cells either way, renormalised at the borders. A block makes one row.
extern "C" __global__ void blur(const float* __restrict__ maps, int height, int width, float sigma, int reach,
                                float* __restrict__ out) {
    __shared__ float taps[MAX_BLURRED_SIDE], line[MAX_BLURRED_SIDE];
    const float* map = maps + (long long)(blockIdx.x / height) * height * width;
    for (int i = threadIdx.x; i <= reach; i += blockDim.x) taps[i] = expf(-0.5f * (i / sigma) * (i / sigma));
    __syncthreads();
    for (int x = threadIdx.x; x < width; x += blockDim.x)
        line[x] = weighted_mean(map + x, width, height, blockIdx.x % height, taps, reach);
    __syncthreads();
    for (int x = threadIdx.x; x < width; x += blockDim.x)
        out[(long long)blockIdx.x * width + x] = weighted_mean(line, 1, width, x, taps, reach);
}

// A block scales one map.
extern "C" __global__ void peak_to_one(const float* __restrict__ maps, int cells, float least,
                                       float* __restrict__ out) {
    const long long start = (long long)blockIdx.x * cells;
    float peak = 0.f;
    for (int i = threadIdx.x; i < cells; i += blockDim.x) peak = fmaxf(peak, maps[start + i]);
    peak = block_reduce(peak, Max());
    for (int i = threadIdx.x; i < cells; i += blockDim.x) out[start + i] = peak >= least ? maps[start + i] / peak : 0.f;
}
