// Distances between every row of one matrix and every row of another, a 64×64 tile to a block.
//
// A block is 16×16 threads, and each keeps 4×4 pairs in registers, so that two shared loads feed 32
// operations. Differences are taken first: expanding the square would cancel away small distances.

constexpr int TILE = 64;
constexpr int OWN = 4;            // rows and columns of the tile that one thread has
constexpr int TEAM = TILE / OWN;  // threads along the tile's side, and values staged at a time

struct Rows {
    const float* values;  // the tile's first row
    int count;            // rows from there on; those beyond read as zeros
    int row_step, value_step;
};

struct Staged {
    float4 values[TEAM][TILE / 4 + 1];  // the extra column spreads the stores over the banks
};

__device__ __forceinline__ void stage_rows(const Rows& rows, int first, int end, Staged& staged) {
    const int value = first + threadIdx.x;
    float* line = reinterpret_cast<float*>(staged.values[threadIdx.x]);
#pragma unroll
    for (int part = 0; part < OWN; ++part) {
        const int row = part * TEAM + threadIdx.y;
        const bool present = row < rows.count && value < end;
        line[row] = present ? rows.values[row * rows.row_step + value * rows.value_step] : 0.0f;
    }
}

// sums[i][j] = Σ (a − b)² or Σ |a − b| over the values from `begin` to `end`, for row 4·threadIdx.y + i of
// `a` and row 4·threadIdx.x + j of `b`. `staged` is two buffers in shared memory.
template <bool SQUARED>
__device__ __forceinline__ void tile_distances(
    const Rows& a, const Rows& b, int begin, int end, Staged* staged, float (&sums)[OWN][OWN]) {
#pragma unroll
    for (int pair = 0; pair < OWN * OWN; ++pair) sums[pair / OWN][pair % OWN] = 0.0f;
    for (int first = begin; first < end; first += TEAM) {
        stage_rows(a, first, end, staged[0]);
        stage_rows(b, first, end, staged[1]);
        __syncthreads();
#pragma unroll
        for (int value = 0; value < TEAM; ++value) {
            const float4 p = staged[0].values[value][threadIdx.y], q = staged[1].values[value][threadIdx.x];
            const float left[OWN] = {p.x, p.y, p.z, p.w}, right[OWN] = {q.x, q.y, q.z, q.w};
#pragma unroll
            for (int i = 0; i < OWN; ++i) {
#pragma unroll
                for (int j = 0; j < OWN; ++j) {
                    const float difference = left[i] - right[j];
                    sums[i][j] += SQUARED ? difference * difference : fabsf(difference);
                }
            }
        }
        __syncthreads();
    }
}
