// What SIFT's kernels hand to each other. Each frame has a `space` of floats that holds all its images,
// and blockIdx.z is the frame. cuda_layout.py places the images and fills the table of octaves.
#pragma once
#include "common.cuh"

constexpr int THREADS = 256;
constexpr int LAYERS = 3;  // that hold keypoints; an octave has LAYERS + 3 Gaussian images

struct Octave {
    int width, height;
    int stack;                               // where its Gaussian images start in the space
    int source, source_stride, source_step;  // the image that they are blurred from
    int first_blur_block, first_scan_block;
    int first_tile, tiles_across, tiles_down;
    float scale_x, scale_y, shift_x, shift_y;  // from its pixels to the frame's
};

// Extrema gather in tiles: squares with a quota for `robust`, and one tile in all for `paper`.
struct Extremum {
    float x, y, layer, contrast;
    int octave;
    unsigned place;  // numbers the cell of scale space that it lies in
};

// Atomics fill every list in any order. Sorting by `key` makes the result repeatable.
struct Keypoint {
    unsigned key;
    float x, y, axes[4];  // in the frame's pixels
};

// A frame's counters. They count on past a list's capacity, which tells the host to try again.
constexpr int OVERFLOWED = 0, KEYPOINT_COUNT = 1, TILE_COUNTS = 2;

__device__ inline float warp_sum(float value) { return warp_reduce(value, Sum()); }
__device__ inline float warp_max(float value) { return warp_reduce(value, Max()); }

template <class Item>
__device__ inline Item* of_frame(Item* first, long long per_frame) {
    return first + blockIdx.z * per_frame;
}

// The octave whose run of blocks holds `block`. The loads do not wait for each other.
template <class FirstBlock>
__device__ inline int octave_of(int block, const Octave* octaves, int count, FirstBlock first_block) {
    int index = 0;
#pragma unroll 8
    for (int k = 1; k < count; k++) index += block >= first_block(octaves[k]);
    return index;
}
