// HMAX's C1: pooling over square windows. One thread per cell and channel; blockIdx.y is the frame.
// `windows` has a row (left, top, side, band) for each cell, and `pooled` is (frames, cells, channels).

// `s1` is (frames, 2·bands, h, w, channels), and never negative. A band pools two scales.
extern "C" __global__ void max_pool(
    const float* __restrict__ s1, const int* __restrict__ windows, float* __restrict__ pooled, int bands,
    int height, int width, int channels, int cells) {
    const int value = blockIdx.x * blockDim.x + threadIdx.x;
    if (value >= cells * channels) return;
    const long long frame = blockIdx.y, plane = (long long)height * width * channels;
    const int* window = windows + value / channels * 4;
    const int side = window[2];
    const float* line = s1 + (frame * bands + window[3]) * 2 * plane;
    line += (window[1] * width + window[0]) * channels + value % channels;
    float largest = 0.0f;
    for (int row = 0; row < side; ++row, line += width * channels) {
#pragma unroll 4
        for (int column = 0; column < side; ++column)
            largest = fmaxf(largest, fmaxf(line[column * channels], line[plane + column * channels]));
    }
    pooled[frame * cells * channels + value] = largest;
}

// `image` is (frames, h, w, channels). Sums are double, as OpenCV's are: the means of a mask then match the
// CPU's to the last bit, and so do the templates that a threshold on them selects.
extern "C" __global__ void mean_pool(
    const float* __restrict__ image, const int* __restrict__ windows, float* __restrict__ pooled, int height,
    int width, int channels, int cells) {
    const int value = blockIdx.x * blockDim.x + threadIdx.x;
    if (value >= cells * channels) return;
    const long long frame = blockIdx.y;
    const int* window = windows + value / channels * 4;
    const int side = window[2];
    const float* line = image + frame * height * width * channels;
    line += (window[1] * width + window[0]) * channels + value % channels;
    double total = 0.0;
    for (int row = 0; row < side; ++row, line += width * channels) {
#pragma unroll 4
        for (int column = 0; column < side; ++column) total += line[column * channels];
    }
    pooled[frame * cells * channels + value] = (float)(total * (1.0 / (side * side)));
}
