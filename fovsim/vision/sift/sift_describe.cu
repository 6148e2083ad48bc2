// Orientations and descriptors: a block to an extremum.
#include "sift_gradients.cuh"

struct Workspace {
    Histogram histogram;
    float values[FixedGrid::SIDE * FixedGrid::SIDE], sums[DESCRIPTOR_BINS];
    float smooth[DIRECTIONS], headings[DIRECTIONS];
    int peak_bins[DIRECTIONS], peak_count, first_slot;
};

struct Output {
    int* counters;
    Keypoint* keypoints;
    float* descriptors;
    int capacity;
};

// Lists the peaks of the orientation histogram, in turns, and claims a keypoint's slot for each.
template <class Method>
__device__ inline void find_headings(const Patch& patch, int most, Workspace& work, const Output& output) {
    const int thread = threadIdx.x;
    work.histogram.clear(DIRECTIONS);
    __syncthreads();
    Method::orient(patch, work.values, work.histogram);
    __syncthreads();
    if (thread < DIRECTIONS) work.sums[thread] = work.histogram.total(thread);
    __syncthreads();
    if (thread < DIRECTIONS) {
        constexpr int ORDER = 2 * Method::SMOOTHINGS;  // passes of (1 2 1) make a binomial filter
        float sum = 0;
#pragma unroll
        for (int k = 0, weight = 1; k <= ORDER; weight = weight * (ORDER - k) / (k + 1), k++)
            sum += weight * work.sums[(thread + k - ORDER / 2 + DIRECTIONS) % DIRECTIONS];
        work.smooth[thread] = sum;
    }
    __syncthreads();
    if (thread < 32) {
        const float strongest = warp_max(fmaxf(work.smooth[thread], work.smooth[thread + DIRECTIONS - 32]));
        int count = 0;
        for (int first = 0; first < DIRECTIONS; first += 32) {
            const int bin = first + thread;
            const float left = work.smooth[(bin + DIRECTIONS - 1) % DIRECTIONS],
                        peak = work.smooth[bin % DIRECTIONS];
            const float right = work.smooth[(bin + 1) % DIRECTIONS];
            const bool is_peak = bin < DIRECTIONS && peak > left && peak >= right && peak > 0.8f * strongest;
            const unsigned peaks = __ballot_sync(ALL_LANES, is_peak);
            if (is_peak) {
                const int rank = count + __popc(peaks & ((1u << thread) - 1));
                work.peak_bins[rank] = bin;
                work.headings[rank] =
                    (bin + (right - left) / (2 * ((peak - left) + (peak - right)))) / DIRECTIONS;
            }
            count += __popc(peaks);
        }
        if (thread == 0) {
            work.peak_count = min(count, most);
            work.first_slot = atomicAdd(output.counters + KEYPOINT_COUNT, work.peak_count);
            if (work.first_slot + work.peak_count > output.capacity)
                atomicMax(output.counters + OVERFLOWED, 1);
        }
    }
    __syncthreads();
}

// `order` places this extremum's keypoints among the others.
template <class Method>
__device__ inline void describe(const Extremum& peak, unsigned order, const float* images,
                                const Octave& octave, float base_sigma, int most_headings, Workspace& work,
                                const Output& output) {
    const int thread = threadIdx.x, width = octave.width, height = octave.height;
    const int cell = peak.place - (unsigned)octave.first_scan_block * THREADS * LAYERS;
    const float* image = images + octave.stack + (1 + cell / (width * height)) * width * height;
    const float sigma = base_sigma * exp2f(peak.layer / LAYERS);
    const Patch patch{image, width, height, peak.x, peak.y, sigma, cell % width, cell / width % height};
    find_headings<Method>(patch, most_headings, work, output);
    const int first_slot = work.first_slot, count = min(work.peak_count, output.capacity - first_slot);
    for (int k = 0; k < count; k++) {
        const float heading = work.headings[k], c = cospif(2 * heading), s = sinpif(2 * heading);
        work.histogram.clear(DESCRIPTOR_BINS);
        __syncthreads();
        Method::describe(patch, heading, c, s, work.values, work.histogram);
        __syncthreads();
        if (thread < DESCRIPTOR_BINS) work.sums[thread] = work.histogram.total(thread);
        __syncthreads();
        if (thread >= 32) continue;
        float bins[4];
        for (int i = 0; i < 4; i++) bins[i] = work.sums[32 * i + thread];
        Method::normalise(bins);
        for (int i = 0; i < 4; i++)
            output.descriptors[(long long)(first_slot + k) * DESCRIPTOR_BINS + 32 * i + thread] = bins[i];
        if (thread > 0) continue;
        const float across = octave.scale_x, down = octave.scale_y;
        output.keypoints[first_slot + k] = {
            order * DIRECTIONS + work.peak_bins[k],
            across * peak.x + octave.shift_x,
            down * peak.y + octave.shift_y,
            {across * sigma * c, -across * sigma * s, down * sigma * s, down * sigma * c}};
    }
}

// With a `quota` (`robust`), block b takes the extremum of rank b % quota in tile b / quota.
// Without one (`paper`), the blocks share out the one tile's extrema.
extern "C" __global__ void __launch_bounds__(THREADS, 4)
    describe_extrema(const float* space, int space_size, const Octave* octaves, const Extremum* extrema,
                     int tile_count, int tile_capacity, int quota, float base_sigma, int most_headings,
                     int* counters, Keypoint* keypoints, float* descriptors, int capacity) {
    __shared__ Workspace work;
    __shared__ int chosen;
    const float* images = of_frame(space, space_size);
    const Output output{of_frame(counters, TILE_COUNTS + tile_count), of_frame(keypoints, capacity),
                        of_frame(descriptors, (long long)capacity * DESCRIPTOR_BINS), capacity};
    const int tile = quota ? blockIdx.x / quota : 0, count = output.counters[TILE_COUNTS + tile];
    if (count > tile_capacity) return;
    const Extremum* list =
        of_frame(extrema, (long long)tile_count * tile_capacity) + (long long)tile * tile_capacity;
    if (!quota) {
        for (int k = blockIdx.x; k < count; k += gridDim.x) {
            const Extremum peak = list[k];
            describe<EveryPixel>(peak, peak.place, images, octaves[peak.octave], base_sigma, most_headings,
                                 work, output);
        }
        return;
    }
    const int rank = blockIdx.x % quota;
    if (rank >= count) return;
    for (int k = threadIdx.x; k < count; k += THREADS) {
        const float contrast = list[k].contrast;
        const unsigned place = list[k].place;
        int stronger = 0;
#pragma unroll 8
        for (int other = 0; other < count; other++)
            stronger += (list[other].contrast > contrast) |
                        ((list[other].contrast == contrast) & (list[other].place < place));
        if (stronger == rank) chosen = k;
    }
    __syncthreads();
    const Extremum peak = list[chosen];
    describe<FixedGrid>(peak, blockIdx.x, images, octaves[peak.octave], base_sigma, most_headings, work,
                        output);
}
