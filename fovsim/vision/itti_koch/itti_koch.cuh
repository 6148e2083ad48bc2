// What the Itti-Koch kernels share.
//
// They repeat the arithmetic of itti_koch_cpu bit for bit, since N counts peaks and a last bit can make one.
// So each product is an fmaf or a __fmul_rn, which the compiler neither splits nor fuses.
#include "common.cuh"

constexpr int CHANNELS = 7;  // I, RG, BY and four orientations
constexpr int TILE = 8, TILE_THREADS = 256;

// A frame's pyramid is CHANNELS planes, each with its levels end to end.
struct Level {
    int start, height, width;

    __device__ int end() const { return start + height * width; }
    __device__ Level next() const { return {end(), (height + 1) / 2, (width + 1) / 2}; }
    __device__ Level up(int steps) const {
        Level level = *this;
        while (steps-- > 0) level = level.next();
        return level;
    }
};

// -1 is 0. Right for an index at most `size` outside, and in bounds for any.
__device__ inline int reflected_once(int index, int size) {
    return clamped(index < 0 ? -1 - index : min(index, 2 * size - 1 - index), size);
}

__device__ inline int reflected(int index, int size) {
    while (index < 0 || index >= size) index = index < 0 ? -1 - index : 2 * size - 1 - index;
    return index;
}

__device__ inline float binomial(const float* cells, int stride) {
    const float outer = cells[0] + cells[5 * stride], middle = cells[stride] + cells[4 * stride];
    const float inner = cells[2 * stride] + cells[3 * stride];
    return fmaf(10 / 32.f, inner, fmaf(5 / 32.f, middle, __fmul_rn(1 / 32.f, outer)));
}

// The side of the square that a tile depends on, that many levels below it.
template <int HALVINGS> constexpr int SPAN = ((TILE + 4) << HALVINGS) - 4;

template <int PLANES> struct TileMemory {
    float cells[PLANES * SPAN<2> * SPAN<2>], columns[PLANES * SPAN<1> * SPAN<2>];
};

template <int HALVINGS, int PLANES> __device__ void halve_to_tile(TileMemory<PLANES>& memory) {
    __syncthreads();
    if constexpr (HALVINGS > 0) {
        constexpr int FROM = SPAN<HALVINGS>, TO = SPAN<HALVINGS - 1>;
        for (int i = threadIdx.x; i < PLANES * TO * FROM; i += TILE_THREADS) {
            const int plane = i / (TO * FROM), y = i / FROM % TO, x = i % FROM;
            memory.columns[i] = binomial(memory.cells + (plane * FROM + 2 * y) * FROM + x, FROM);
        }
        __syncthreads();
        for (int i = threadIdx.x; i < PLANES * TO * TO; i += TILE_THREADS)
            memory.cells[i] = binomial(memory.columns + i / TO * FROM + i % TO * 2, 1);
        halve_to_tile<HALVINGS - 1>(memory);
    }
}

// A block's square of a result. Tiles run along the grid, and then the pictures that they cover.
struct Tile {
    long long picture;
    int top, left, height, width;  // the last two are the whole result's

    __device__ Tile(int rows, int columns) : height(rows), width(columns) {
        const unsigned across = (columns + TILE - 1) / TILE, down = (rows + TILE - 1) / TILE;
        picture = blockIdx.x / (across * down), top = blockIdx.x / across % down * TILE;
        left = blockIdx.x % across * TILE;
    }

    // Leaves (PLANES, TILE, TILE) in memory.cells: what `source(y, x, values)` gives, HALVINGS levels up.
    // Sides are even below the result, so halving a mirrored margin gives the next level's mirrored margin.
    template <int HALVINGS, int PLANES, class Source>
    __device__ void fill(TileMemory<PLANES>& memory, const Source& source) const {
        constexpr int SIDE = SPAN<HALVINGS>, MARGIN = (2 << HALVINGS) - 2;
        // A thread keeps to one column, so that what depends on x alone is worked out once.
        constexpr int ROWS = TILE_THREADS / SIDE, ROUNDS = (SIDE + ROWS - 1) / ROWS;
        const int column = threadIdx.x % SIDE, first_row = threadIdx.x / SIDE;
        const int x = reflected_once((left << HALVINGS) - MARGIN + column, width << HALVINGS);
        if (first_row < ROWS) {
#pragma unroll
            for (int step = 0; step < ROUNDS; ++step) {
                const int row = step * ROWS + first_row;
                if (step == ROUNDS - 1 && row >= SIDE) break;
                float values[PLANES];
                source(reflected_once((top << HALVINGS) - MARGIN + row, height << HALVINGS), x, values);
                for (int plane = 0; plane < PLANES; ++plane)
                    memory.cells[(plane * SIDE + row) * SIDE + column] = values[plane];
            }
        }
        halve_to_tile<HALVINGS>(memory);
    }

    // This thread's place in a plane of the result, or -1.
    __device__ int cell() const {
        const int y = top + threadIdx.x / TILE % TILE, x = left + threadIdx.x % TILE;
        return y < height && x < width ? y * width + x : -1;
    }
};
