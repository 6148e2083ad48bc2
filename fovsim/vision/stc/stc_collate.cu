// STC's scores: equation 7 summed over all pairs of templates, and then over the cells of the map.
#include "pair_tiles.cuh"

// One block per pair of tiles; grid (tiles, tiles, frames). The score is symmetric, so only blocks on and
// above the diagonal work, and they sum both ways. `partial` is (2, frames, tiles, count): what each tile
// adds to each template's Σs and Σw. Every entry is written once, so no sum depends on the blocks' order.
extern "C" __global__ void __launch_bounds__(256, 3) collate(
    const float* templates, const float* positions, const float* gains, float* partial, int count,
    int samples, float offset, float squared_reach) {
    __shared__ Staged staged[2];
    __shared__ float totals[2][2][TEAM][TILE + 1];  // rows or columns; Σs or Σw; contributor; template
    if (blockIdx.x < blockIdx.y) return;
    const int top = blockIdx.y * TILE, left = blockIdx.x * TILE, length = 3 * samples;
    const long long frame = blockIdx.z;
    gains += frame * count;
    const Rows a = {templates + (frame * count + top) * length, count - top, length, 1};
    const Rows b = {templates + (frame * count + left) * length, count - left, length, 1};

    float lightness[OWN][OWN], colour[OWN][OWN], squares[OWN][OWN];
    tile_distances<true>(a, b, samples, 2 * samples, staged, colour);
    tile_distances<true>(a, b, 2 * samples, length, staged, squares);
#pragma unroll
    for (int pair = 0; pair < OWN * OWN; ++pair) {
        const int i = pair / OWN, j = pair % OWN;
        colour[i][j] = sqrtf(colour[i][j]) + sqrtf(squares[i][j]);
    }
    tile_distances<true>(a, b, 0, samples, staged, lightness);

    float sums[2][2][OWN] = {};
#pragma unroll
    for (int pair = 0; pair < OWN * OWN; ++pair) {
        const int i = pair / OWN, j = pair % OWN;
        const int first = top + OWN * threadIdx.y + i, second = left + OWN * threadIdx.x + j;
        if (first < count && second < count) {
            const float dx = positions[2 * first] - positions[2 * second];
            const float dy = positions[2 * first + 1] - positions[2 * second + 1];
            const float apart = dx * dx + dy * dy;
            const float weight = apart <= squared_reach ? 1.0f - sqrtf(apart) : 0.0f;
            const float l = sqrtf(lightness[i][j]), c = colour[i][j];
            const float score = (l * c + offset * (l + c)) * weight * gains[first] * gains[second];
            sums[0][0][i] += score;
            sums[0][1][i] += weight;
            sums[1][0][j] += score;
            sums[1][1][j] += weight;
        }
    }
#pragma unroll
    for (int k = 0; k < 2 * OWN; ++k) {
        const int kind = k / OWN, own = k % OWN;
        totals[0][kind][threadIdx.x][OWN * threadIdx.y + own] = sums[0][kind][own];
        totals[1][kind][threadIdx.y][OWN * threadIdx.x + own] = sums[1][kind][own];
    }
    __syncthreads();

    const int thread = threadIdx.y * TEAM + threadIdx.x;
    const int columns = thread / (2 * TILE), kind = thread / TILE % 2, place = thread % TILE;
    const int index = (columns ? left : top) + place, other = columns ? blockIdx.y : blockIdx.x;
    if (index >= count || (columns && top == left)) return;
    float total = 0.0f;
    for (int part = 0; part < TEAM; ++part) total += totals[columns][kind][part][place];
    partial[((kind * gridDim.z + frame) * gridDim.x + other) * count + index] = total;
}

constexpr int CELLS_PER_BLOCK = 128;

// `sums` is (frames, 2, size): the scores in each cell, and how many there are; grid (blocks, frames). Each
// cell looks through all the templates, which fixes the order of its sum as atomics would not.
extern "C" __global__ void cell_sums(
    const float* scores, const int* cells, float* sums, int count, int size) {
    __shared__ int staged_cells[CELLS_PER_BLOCK];
    __shared__ float staged_scores[CELLS_PER_BLOCK];
    const int cell = blockIdx.x * CELLS_PER_BLOCK + threadIdx.x;
    const long long frame = blockIdx.y;
    float total = 0.0f, number = 0.0f;
    for (int first = 0; first < count; first += CELLS_PER_BLOCK) {
        const int index = first + threadIdx.x;
        staged_cells[threadIdx.x] = index < count ? cells[index] : -1;
        staged_scores[threadIdx.x] = index < count ? scores[frame * count + index] : 0.0f;
        __syncthreads();
#pragma unroll 16
        for (int k = 0; k < CELLS_PER_BLOCK; ++k) {
            const float score = staged_scores[k];
            const bool mine = staged_cells[k] == cell;
            total += mine ? score : 0.0f;
            number += mine ? 1.0f : 0.0f;
        }
        __syncthreads();
    }
    if (cell < size) {
        sums[frame * 2 * size + cell] = total;
        sums[(frame * 2 + 1) * size + cell] = number;
    }
}
