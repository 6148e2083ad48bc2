// Pairs each keypoint with the sample's nearest, and rates the pair against the nearest rival.
// A block takes eight keypoints. Its threads share out the sample's features, four each at a time.
#include "sift.cuh"

constexpr int ROWS = THREADS / 32, COLUMNS = 4, SWEEP = THREADS * COLUMNS, FULL_DIMENSIONS = 128;

// A frame's result is a list of these, after one more whose first two words are the list's header.
struct Pair {
    unsigned key;
    float sample_x, sample_y, x, y, map[4], size, ratio;
};
constexpr int PAIR_COUNT = 1;  // the header's other word is OVERFLOWED

struct alignas(16) Queries {
    float values[FULL_DIMENSIONS][ROWS];
};

// `sample` is (dimensions, count). Columns past its end repeat the last.
__device__ __forceinline__ void find_cosines(const Queries& queries, const float* sample, int dimensions,
                                             int count, int first, float (&cosines)[COLUMNS][ROWS]) {
#pragma unroll
    for (int k = 0; k < COLUMNS * ROWS; k++) cosines[k / ROWS][k % ROWS] = 0;
#pragma unroll 8
    for (int d = 0; d < dimensions; d++)
#pragma unroll
        for (int c = 0; c < COLUMNS; c++) {
            const float value = sample[d * count + min(first + c * THREADS, count - 1)];
#pragma unroll
            for (int row = 0; row < ROWS; row++) cosines[c][row] += value * queries.values[d][row];
        }
}

// `basis` is (128, dimensions), or null for all 128. `places` is (3, count): x, y and the squared reach
// within which other features are twins and no rivals.
extern "C" __global__ void __launch_bounds__(THREADS, 2)
    pair_keypoints(const int* counters, int counter_count, const Keypoint* keypoints,
                   const float* descriptors, int capacity, const float* basis, const float* sample,
                   int dimensions, int sample_count, const float* places, const float* inverse_axes,
                   float max_ratio, Pair* pairs, int pair_capacity) {
    __shared__ Queries whole, reduced;
    __shared__ float scores[ROWS][THREADS], winner_places[ROWS][3];
    __shared__ int indices[ROWS][THREADS], winners[ROWS];
    const int thread = threadIdx.x, own_row = thread / 32, lane = thread % 32;
    const int* counts = of_frame(counters, counter_count);
    Pair* list = of_frame(pairs, pair_capacity + 1) + 1;
    int* header = (int*)(list - 1);
    if (counts[OVERFLOWED]) {
        if (thread == 0) atomicMax(header + OVERFLOWED, 1);
        return;
    }
    const int count = counts[KEYPOINT_COUNT];
    for (int start = blockIdx.x * ROWS; start < count; start += gridDim.x * ROWS) {
        const int own = min(start + own_row, count - 1);
        const float* descriptor =
            of_frame(descriptors, (long long)capacity * FULL_DIMENSIONS) + (long long)own * FULL_DIMENSIONS;
        for (int d = lane; d < FULL_DIMENSIONS; d += 32) whole.values[d][own_row] = descriptor[d];
        __syncthreads();
        if (basis) {
            for (int d = lane; d < dimensions; d += 32) {
                float sum = 0;
#pragma unroll 32
                for (int k = 0; k < FULL_DIMENSIONS; k++)
                    sum += whole.values[k][own_row] * basis[k * dimensions + d];
                reduced.values[d][own_row] = sum;
            }
            __syncthreads();
        }
        const Queries& queries = basis ? reduced : whole;

        float cosines[COLUMNS][ROWS], best[ROWS];
        int nearest[ROWS];
#pragma unroll
        for (int row = 0; row < ROWS; row++) best[row] = -2, nearest[row] = 0;
        const int last_sweep = (sample_count - 1) / SWEEP * SWEEP;
        for (int sweep = 0; sweep <= last_sweep; sweep += SWEEP) {
            find_cosines(queries, sample, dimensions, sample_count, sweep + thread, cosines);
#pragma unroll
            for (int k = 0; k < COLUMNS * ROWS; k++) {
                const int row = k % ROWS, column = min(sweep + thread + k / ROWS * THREADS, sample_count - 1);
                if (cosines[k / ROWS][row] > best[row])
                    best[row] = cosines[k / ROWS][row], nearest[row] = column;
            }
        }
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            scores[row][thread] = best[row], indices[row][thread] = nearest[row];
        __syncthreads();

        // A warp to a keypoint. Of equals, the first wins.
        float top = -2;
        for (int k = lane; k < THREADS; k += 32) top = fmaxf(top, scores[own_row][k]);
        top = warp_max(top);
        int winner = sample_count - 1;
        for (int k = lane; k < THREADS; k += 32)
            if (scores[own_row][k] == top) winner = min(winner, indices[own_row][k]);
        winner = warp_reduce(winner, Min());
        if (lane < 3) winner_places[own_row][lane] = places[lane * sample_count + winner];
        if (lane == 0) winners[own_row] = winner;
        __syncthreads();

        // Who is a rival depends on the winner. Going backwards, the last sweep's cosines are still at hand.
#pragma unroll
        for (int row = 0; row < ROWS; row++) best[row] = 0;
        for (int sweep = last_sweep; sweep >= 0; sweep -= SWEEP) {
            if (sweep < last_sweep)
                find_cosines(queries, sample, dimensions, sample_count, sweep + thread, cosines);
#pragma unroll
            for (int c = 0; c < COLUMNS; c++) {
                const int column = min(sweep + thread + c * THREADS, sample_count - 1);
                const float x = places[column], y = places[sample_count + column];
#pragma unroll
                for (int row = 0; row < ROWS; row++) {
                    const float dx = x - winner_places[row][0], dy = y - winner_places[row][1];
                    if (column != winners[row] && dx * dx + dy * dy >= winner_places[row][2])
                        best[row] = fmaxf(best[row], cosines[c][row]);
                }
            }
        }
#pragma unroll
        for (int row = 0; row < ROWS; row++) scores[row][thread] = best[row];
        __syncthreads();
        float rival = 0;
        for (int k = lane; k < THREADS; k += 32) rival = fmaxf(rival, scores[own_row][k]);
        rival = warp_max(rival);

        const float ratio = sqrtf((1.00001f - top) / (1.00001f - rival));
        if (lane > 0 || start + own_row >= count || !(ratio < max_ratio)) continue;
        const int slot = atomicAdd(header + PAIR_COUNT, 1);
        if (slot >= pair_capacity) {
            atomicMax(header + OVERFLOWED, 1);
            continue;
        }
        const Keypoint point = of_frame(keypoints, capacity)[own];
        const float *a = point.axes, *b = inverse_axes + 4 * winner;
        list[slot] = {point.key,
                      places[winner],
                      places[sample_count + winner],
                      point.x,
                      point.y,
                      {a[0] * b[0] + a[1] * b[2], a[0] * b[1] + a[1] * b[3], a[2] * b[0] + a[3] * b[2],
                       a[2] * b[1] + a[3] * b[3]},
                      sqrtf(a[0] * a[0] + a[1] * a[1]),
                      ratio};
    }
}
