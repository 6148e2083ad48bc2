// STC's templates: colour conversion, cutting and entropy. blockIdx.y is the frame.
#include "common.cuh"

constexpr int ENTROPY_BINS = 32;
constexpr int SQUARES_PER_BLOCK = 4;

// One channel of the square of 2^halvings pixels at `first`, rounded at each halving as OpenCV does.
template <int HALVINGS>
__device__ __forceinline__ int halved(const unsigned char* first, int pitch) {
    if constexpr (HALVINGS == 0) {
        return *first;
    } else {
        constexpr int HALF = 1 << (HALVINGS - 1);
        int total = 2;
#pragma unroll
        for (int part = 0; part < 4; ++part)
            total += halved<HALVINGS - 1>(first + HALF * (part / 2 * pitch + part % 2 * 3), pitch);
        return total >> 2;
    }
}

// `lab` is (frames, h, w, 3), and `rgb` is 2^halvings times as large each way, with at most two halvings.
// `table` holds the Lab bytes of every colour, at 3·(red + 256·green + 65536·blue).
extern "C" __global__ void to_lab(
    const unsigned char* __restrict__ rgb, const unsigned char* __restrict__ table,
    unsigned char* __restrict__ lab, int height, int width, int halvings) {
    const int pixel = blockIdx.x * blockDim.x + threadIdx.x, pitch = 3 * width << halvings;
    if (pixel >= height * width) return;
    const long long row = (long long)blockIdx.y * height + pixel / width;
    const unsigned char* first = rgb + ((row * pitch + pixel % width * 3) << halvings);
    int colour = 0;
    for (int channel = 0; channel < 3; ++channel, ++first) {
        const int level =
            halvings == 2 ? halved<2>(first, pitch) : halvings ? halved<1>(first, pitch) : *first;
        colour |= level << 8 * channel;
    }
    lab += (row * width + pixel % width) * 3;
    for (int channel = 0; channel < 3; ++channel) lab[channel] = table[3 * colour + channel];
}

// One thread per value of `templates`, (frames, count, 3, samples²): the mean of a block of pixels.
extern "C" __global__ void cut_templates(
    const unsigned char* __restrict__ lab, const int* __restrict__ corners, float* __restrict__ templates,
    int height, int width, int count, int samples, int block) {
    const int value = blockIdx.x * blockDim.x + threadIdx.x, area = samples * samples;
    if (value >= count * 3 * area) return;
    const long long frame = blockIdx.y;
    const int index = value / (3 * area), channel = value / area % 3, sample = value % area;
    const int x = corners[2 * index] + sample % samples * block;
    const int y = corners[2 * index + 1] + sample / samples * block;
    const unsigned char* first = lab + ((frame * height + y) * width + x) * 3 + channel;
    int total = 0;
    for (int row = 0; row < block; ++row)
        for (int column = 0; column < block; ++column) total += first[(row * width + column) * 3];
    const float mean = (float)total / (block * block);
    templates[frame * count * 3 * area + value] = channel ? mean : mean * (100.0f / 255.0f);
}

// Equation 6, in bits. Blocks are (ENTROPY_BINS, SQUARES_PER_BLOCK): a row of threads has one square.
extern "C" __global__ void entropies(
    const unsigned char* __restrict__ lab, const int* __restrict__ corners, float* __restrict__ bits,
    int height, int width, int count, int side) {
    __shared__ int histograms[SQUARES_PER_BLOCK][ENTROPY_BINS];
    int* histogram = histograms[threadIdx.y];
    const int index = blockIdx.x * SQUARES_PER_BLOCK + threadIdx.y, area = side * side;
    const long long frame = blockIdx.y;
    histogram[threadIdx.x] = 0;
    __syncthreads();
    if (index < count) {
        const int x = corners[2 * index], y = corners[2 * index + 1];
        const unsigned char* first = lab + ((frame * height + y) * width + x) * 3;
        for (int pixel = threadIdx.x; pixel < area; pixel += ENTROPY_BINS)
            atomicAdd(&histogram[first[(pixel / side * width + pixel % side) * 3] / (256 / ENTROPY_BINS)], 1);
    }
    __syncthreads();
    const float share = (float)histogram[threadIdx.x] / area;
    const float total = warp_reduce(share > 0.0f ? -share * log2f(share) : 0.0f, Sum());
    if (index < count && threadIdx.x == 0) bits[frame * count + index] = total;
}
