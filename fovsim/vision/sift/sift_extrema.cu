// Extrema of the difference of Gaussians, fitted to a fraction of a pixel: a thread to a pixel, all octaves
// at once.
#include "sift.cuh"

constexpr int SCAN_COLUMNS = 32, SCAN_ROWS = THREADS / SCAN_COLUMNS;
constexpr float EDGE_RATIO = 10;
constexpr float PAPER_CONTRAST = 255 * 0.04f / LAYERS;  // OpenCV's limit on the fitted peak
constexpr int PAPER_STEPS = 5;

// The difference of Gaussians about one cell of an octave.
struct Cell {
    const float* stack;
    int width, height, x, y, layer;

    __device__ int index() const { return (layer * height + y) * width + x; }
    __device__ float operator()(int right, int down, int up) const {
        const float* pixel = stack + index() + (up * height + down) * width + right;
        return pixel[height * width] - pixel[0];
    }
    __device__ bool within(int border) const {
        return x >= border && x < width - border && y >= border && y < height - border;
    }
    // Times `sign`, the strongest of the four neighbours that touch only at a corner, or of all nine.
    __device__ float strongest_corner(float sign, int up) const {
        const Cell& at = *this;
        return fmaxf(fmaxf(sign * at(-1, -1, up), sign * at(1, -1, up)),
                     fmaxf(sign * at(-1, 1, up), sign * at(1, 1, up)));
    }
    __device__ float strongest(float sign, int up) const {
        const Cell& at = *this;
        const float side = fmaxf(fmaxf(sign * at(-1, 0, up), sign * at(1, 0, up)),
                                 fmaxf(sign * at(0, -1, up), sign * at(0, 1, up)));
        return fmaxf(fmaxf(side, sign * at(0, 0, up)), strongest_corner(sign, up));
    }
};

// First and second derivatives along x, y and scale.
struct Shape {
    float value, x, y, s, xx, yy, ss, xy;

    __device__ explicit Shape(const Cell& at) {
        const float left = at(-1, 0, 0), right = at(1, 0, 0), up = at(0, -1, 0), down = at(0, 1, 0);
        const float finer = at(0, 0, -1), coarser = at(0, 0, 1);
        value = at(0, 0, 0);
        x = (right - left) / 2, y = (down - up) / 2, s = (coarser - finer) / 2;
        xx = left + right - 2 * value, yy = up + down - 2 * value, ss = finer + coarser - 2 * value;
        xy = (at(1, 1, 0) - at(-1, 1, 0) - at(1, -1, 0) + at(-1, -1, 0)) / 4;
    }
    __device__ float determinant() const { return xx * yy - xy * xy; }
    __device__ bool is_edge() const {
        return (xx + yy) * (xx + yy) * EDGE_RATIO >= (EDGE_RATIO + 1) * (EDGE_RATIO + 1) * determinant();
    }
};

// `robust`: stronger than ten neighbours, and one Newton step in the plane and one in scale.
__device__ inline bool fit_robust(const Cell& at, float sign, Extremum& peak) {
    const float strength = sign * at(0, 0, 0);
    if (strength <= fmaxf(sign * at(-1, 0, 0), sign * at(0, -1, 0)))
        return false;  // of two equals, the first wins
    if (strength <= fmaxf(sign * at(0, 0, -1), sign * at(0, 0, 1))) return false;
    const Shape d(at);
    if (d.is_edge()) return false;
    peak.x = at.x + (d.xy * d.y - d.yy * d.x) / d.determinant();
    peak.y = at.y + (d.xy * d.x - d.xx * d.y) / d.determinant();
    peak.layer = at.layer - d.s / d.ss;
    peak.contrast = strength;
    return true;
}

// `paper`: stronger than 26 neighbours, and Newton steps in three dimensions until the peak is in the cell.
__device__ inline bool fit_paper(Cell& at, float sign, int border, Extremum& peak) {
    if (sign * at(0, 0, 0) < fmaxf(at.strongest(sign, -1), at.strongest(sign, 1))) return false;
    for (int step = 0; step < PAPER_STEPS; step++) {
        const Shape d(at);
        const float xs = (at(1, 0, 1) - at(-1, 0, 1) - at(1, 0, -1) + at(-1, 0, -1)) / 4;
        const float ys = (at(0, 1, 1) - at(0, -1, 1) - at(0, 1, -1) + at(0, -1, -1)) / 4;
        // The Hessian's cofactors
        const float a = d.yy * d.ss - ys * ys, b = xs * ys - d.xy * d.ss, c = d.xy * ys - xs * d.yy;
        const float e = d.xx * d.ss - xs * xs, f = d.xy * xs - d.xx * ys, g = d.determinant();
        const float determinant = d.xx * a + d.xy * b + xs * c,
                    factor = determinant == 0 ? 0 : -1 / determinant;
        const float dx = (a * d.x + b * d.y + c * d.s) * factor, dy = (b * d.x + e * d.y + f * d.s) * factor;
        const float ds = (c * d.x + f * d.y + g * d.s) * factor;
        if (fabsf(dx) < 0.5f && fabsf(dy) < 0.5f && fabsf(ds) < 0.5f) {
            peak.x = at.x + dx, peak.y = at.y + dy, peak.layer = at.layer + ds;
            peak.contrast = fabsf(d.value + (d.x * dx + d.y * dy + d.s * ds) / 2);
            return peak.contrast >= PAPER_CONTRAST && !d.is_edge();
        }
        if (!(fabsf(dx) < at.width && fabsf(dy) < at.height && fabsf(ds) < LAYERS)) return false;
        at.x += (int)rintf(dx), at.y += (int)rintf(dy), at.layer += (int)rintf(ds);
        if (at.layer < 1 || at.layer > LAYERS || !at.within(border)) return false;
    }
    return false;
}

extern "C" __global__ void __launch_bounds__(THREADS, 4)
    find_extrema(const float* space, int space_size, const Octave* octaves, int octave_count, bool paper,
                 float threshold, int border, int tile_side, int tile_count, int tile_capacity, int* counters,
                 Extremum* extrema) {
    const int index =
        octave_of(blockIdx.x, octaves, octave_count, [](const Octave& o) { return o.first_scan_block; });
    const Octave& octave = octaves[index];
    const int width = octave.width, height = octave.height;
    const int across = (width + SCAN_COLUMNS - 1) / SCAN_COLUMNS,
              block = blockIdx.x - octave.first_scan_block;
    const int x = block % across * SCAN_COLUMNS + threadIdx.x % SCAN_COLUMNS;
    const int y = block / across * SCAN_ROWS + threadIdx.x / SCAN_COLUMNS;
    const Cell finest{of_frame(space, space_size) + octave.stack, width, height, x, y, 0};
    if (!finest.within(border)) return;

    // One read of each layer rules out nearly every pixel.
    float column[LAYERS + 2];
#pragma unroll
    for (int layer = 0; layer < LAYERS + 2; layer++) column[layer] = finest(0, 0, layer);
    int hopeful = 0;
#pragma unroll
    for (int layer = 1; layer <= LAYERS; layer++) {
        const float value = column[layer], finer = column[layer - 1], coarser = column[layer + 1];
        const bool high = value > threshold && value >= fmaxf(finer, coarser);
        const bool low = value < -threshold && value <= fminf(finer, coarser);
        hopeful |= (int)(high || low) << layer;
    }
    while (hopeful) {
        Cell at = finest;
        at.layer = __ffs(hopeful) - 1;
        hopeful &= hopeful - 1;
        const float value = at(0, 0, 0), sign = value > 0 ? 1.f : -1.f;
        if (sign * value < at.strongest(sign, 0)) continue;
        Extremum peak;
        if (!(paper ? fit_paper(at, sign, border, peak) : fit_robust(at, sign, peak))) continue;
        peak.octave = index;
        peak.place = (unsigned)octave.first_scan_block * THREADS * LAYERS + at.index() - width * height;
        const int tile_x = clamped((int)(peak.x / tile_side), octave.tiles_across);
        const int tile_y = clamped((int)(peak.y / tile_side), octave.tiles_down);
        const int tile = paper ? 0 : octave.first_tile + tile_y * octave.tiles_across + tile_x;
        int* counts = of_frame(counters, TILE_COUNTS + tile_count);
        const int slot = atomicAdd(counts + TILE_COUNTS + tile, 1);
        Extremum* list =
            of_frame(extrema, (long long)tile_count * tile_capacity) + (long long)tile * tile_capacity;
        if (slot < tile_capacity) list[slot] = peak;
        else atomicMax(counts + OVERFLOWED, 1);
    }
}
