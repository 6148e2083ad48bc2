// SIFT's images: grey levels, their reductions and enlargements, and the Gaussian stack of each octave.
#include "sift.cuh"

// OpenCV's fixed-point luma, so that both devices see the same grey levels.
extern "C" __global__ void load_grey(const unsigned char* pixels, int channels, int count,
                                     unsigned char* grey, float* space, int space_size) {
    const int k = blockIdx.x * THREADS + threadIdx.x;
    if (k >= count) return;
    const unsigned char* pixel = of_frame(pixels, (long long)count * channels) + (long long)k * channels;
    const int level =
        channels == 1 ? pixel[0] : (9798 * pixel[0] + 19235 * pixel[1] + 3735 * pixel[2] + 16384) >> 15;
    of_frame(grey, count)[k] = level;
    of_frame(space, space_size)[k] = level;
}

// Each new pixel is the mean over the area that it covers, rounded to a grey level.
extern "C" __global__ void shrink(float* space, int space_size, int source, int stride, int source_width,
                                  int source_height, int target, int width, int height) {
    const int k = blockIdx.x * THREADS + threadIdx.x;
    if (k >= width * height) return;
    float* images = of_frame(space, space_size);
    const double across = (double)source_width / width, down = (double)source_height / height;
    const double left = k % width * across, top = k / width * down;
    const double right = fmin(left + across, (double)source_width),
                 bottom = fmin(top + down, (double)source_height);
    double sum = 0;
    for (int y = (int)top; y < bottom; y++)
        for (int x = (int)left; x < right; x++) {
            const double area = (fmin(x + 1.0, right) - fmax((double)x, left)) *
                                (fmin(y + 1.0, bottom) - fmax((double)y, top));
            sum += area * images[source + y * stride + x];
        }
    images[target + k] = floorf((float)(sum / (across * down)) + 0.5f);
}

// Keys' cubic with a = -0.75, a quarter of a pixel before (even) or after (odd) a source pixel.
__device__ inline float cubic_weight(int position, int tap) {
    const int k = position & 1 ? tap : 3 - tap;
    return (k == 0 ? -27 : k == 1 ? 225 : k == 2 ? 67 : -9) / 256.f;
}

// Twice the size: cubic and rounded as cv2.resize gives it, or linear with pixel x at 2x as in OpenCV's SIFT.
extern "C" __global__ void enlarge(float* space, int space_size, int source, int stride, int source_width,
                                   int source_height, int target, bool cubic) {
    const int k = blockIdx.x * THREADS + threadIdx.x;
    if (k >= 4 * source_width * source_height) return;
    float* images = of_frame(space, space_size);
    const int x = k % (2 * source_width), y = k / (2 * source_width);
    const auto at = [&](int column, int row) {
        return images[source + clamped(row, source_height) * stride + clamped(column, source_width)];
    };
    const int right = (x + 1) / 2, below = (y + 1) / 2;
    if (!cubic) {
        images[target + k] = (at(x / 2, y / 2) + at(right, y / 2) + at(x / 2, below) + at(right, below)) / 4;
        return;
    }
    float sum = 0;
#pragma unroll
    for (int j = 0; j < 4; j++)
#pragma unroll
        for (int i = 0; i < 4; i++)
            sum += cubic_weight(x, i) * cubic_weight(y, j) * at(right - 2 + i, below - 2 + j);
    images[target + k] = fminf(fmaxf(rintf(sum), 0.f), 255.f);
}

// A block blurs 208 x 16 pixels: down the columns from global memory, then along the rows from shared.
// Runs of 13 in rows of 272 floats put the 32 lanes of a warp in 32 different banks.
constexpr int MAX_RADIUS = 24, BLUR_ROWS = 16, RUN = 13;
constexpr int BLUR_COLUMNS = RUN * THREADS / BLUR_ROWS, PITCH = THREADS + 16;

template <int RADIUS, int COUNT>
__device__ __forceinline__ void convolve(const float (&values)[COUNT + 2 * RADIUS], const float* weights,
                                         float (&sums)[COUNT]) {
#pragma unroll
    for (int k = 0; k < COUNT; k++) sums[k] = weights[0] * values[RADIUS + k];
#pragma unroll
    for (int tap = 1; tap <= RADIUS; tap++) {
        const float weight = weights[tap];
#pragma unroll
        for (int k = 0; k < COUNT; k++)
            sums[k] += weight * (values[RADIUS + k - tap] + values[RADIUS + k + tap]);
    }
}

template <int RADIUS>
__device__ __forceinline__ void blur_tile(const float* source, const int* row_starts, int step, int left,
                                          int width, const float* weights, float* columns, float* blurred) {
    const int thread = threadIdx.x, used = min(BLUR_COLUMNS, width - left);
    const int runs = (used + RUN - 1) / RUN;
    if (thread < runs * RUN + 2 * RADIUS) {
        const float* column = source + mirrored(left + thread - RADIUS, width) * step;
        float values[BLUR_ROWS + 2 * RADIUS], sums[BLUR_ROWS];
#pragma unroll
        for (int k = 0; k < BLUR_ROWS + 2 * RADIUS; k++)
            values[k] = column[row_starts[MAX_RADIUS - RADIUS + k]];
        convolve<RADIUS, BLUR_ROWS>(values, weights, sums);
#pragma unroll
        for (int k = 0; k < BLUR_ROWS; k++) columns[k * PITCH + thread] = sums[k];
    }
    __syncthreads();
    const int run = thread % (THREADS / BLUR_ROWS),
              start = thread / (THREADS / BLUR_ROWS) * PITCH + run * RUN;
    if (run < runs) {
        float values[RUN + 2 * RADIUS], sums[RUN];
#pragma unroll
        for (int k = 0; k < RUN + 2 * RADIUS; k++) values[k] = columns[start + k];
        convolve<RADIUS, RUN>(values, weights, sums);
#pragma unroll
        for (int k = 0; k < RUN; k++) blurred[start + k] = sums[k];
    }
}

// Every layer comes straight from its octave's source, through the product of the blurs that lead to it,
// so no layer waits for another. `filters` holds each layer's weights from the centre outwards.
extern "C" __global__ void __launch_bounds__(THREADS, 2)
    blur(float* space, int space_size, const Octave* octaves, int octave_count, int first_block,
         const float* filters) {
    __shared__ float columns[BLUR_ROWS * PITCH], blurred[BLUR_ROWS * PITCH], weights[MAX_RADIUS + 1];
    __shared__ int row_starts[BLUR_ROWS + 2 * MAX_RADIUS];
    const int thread = threadIdx.x, block = first_block + blockIdx.x;
    const int layer = LAYERS + 2 - blockIdx.y;  // the slowest first
    const Octave octave =
        octaves[octave_of(block, octaves, octave_count, [](const Octave& o) { return o.first_blur_block; })];
    const int across = (octave.width + BLUR_COLUMNS - 1) / BLUR_COLUMNS,
              tile = block - octave.first_blur_block;
    const int left = tile % across * BLUR_COLUMNS, top = tile / across * BLUR_ROWS;
    if (thread <= MAX_RADIUS) weights[thread] = filters[layer * (MAX_RADIUS + 1) + thread];
    if (thread < BLUR_ROWS + 2 * MAX_RADIUS)
        row_starts[thread] = mirrored(top + thread - MAX_RADIUS, octave.height) * octave.source_stride;
    __syncthreads();

    float* images = of_frame(space, space_size);
    const float* source = images + octave.source;
    const int step = octave.source_step, width = octave.width;
    if (weights[7] == 0) blur_tile<6>(source, row_starts, step, left, width, weights, columns, blurred);
    else if (weights[13] == 0)
        blur_tile<12>(source, row_starts, step, left, width, weights, columns, blurred);
    else if (weights[19] == 0)
        blur_tile<18>(source, row_starts, step, left, width, weights, columns, blurred);
    else blur_tile<MAX_RADIUS>(source, row_starts, step, left, width, weights, columns, blurred);
    __syncthreads();

    if (thread >= min(BLUR_COLUMNS, width - left)) return;
    float* target = images + octave.stack + (layer * octave.height + top) * width + left + thread;
    const int rows = min(BLUR_ROWS, octave.height - top);
    for (int k = 0; k < rows; k++) target[k * width] = blurred[k * PITCH + thread];
}
