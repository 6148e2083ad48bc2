// Whitening of STC's templates, (frames, count, 48). In double precision, so that the covariance may come
// from raw moments in one pass. It calls no solver library, whose calls cannot all be captured in a graph.

constexpr int VALUES = 48;
constexpr int SIDE = VALUES + 1;  // a last value of 1 makes the sums part of the products
constexpr int ROWS_PER_BLOCK = 64;

// Σ x·xᵀ over each block's templates, as (frames, blocks, SIDE, SIDE); grid (blocks, frames).
extern "C" __global__ void moments(const float* templates, double* partial, int count) {
    __shared__ double rows[ROWS_PER_BLOCK][SIDE];
    const long long frame = blockIdx.y;
    const int first = blockIdx.x * ROWS_PER_BLOCK, present = min(count - first, ROWS_PER_BLOCK);
    for (int at = threadIdx.x; at < present * SIDE; at += blockDim.x) {
        const int row = at / SIDE, value = at % SIDE;
        rows[row][value] = value < VALUES ? templates[(frame * count + first + row) * VALUES + value] : 1.0f;
    }
    __syncthreads();
    for (int at = threadIdx.x; at < SIDE * SIDE; at += blockDim.x) {
        double total = 0.0;
        for (int row = 0; row < present; ++row) total += rows[row][at / SIDE] * rows[row][at % SIDE];
        partial[(frame * gridDim.x + blockIdx.x) * SIDE * SIDE + at] = total;
    }
}

// One block per frame. `factors` is (frames, SIDE, VALUES): the Cholesky factor of covariance + ridge·I with
// its diagonal inverted, and then the mean. ridge = noise + trace_share·trace.
extern "C" __global__ void factorise(
    const double* __restrict__ partial, double* __restrict__ factors, int parts, int count, double noise,
    double trace_share) {
    __shared__ double matrix[SIDE][SIDE];
    const long long frame = blockIdx.x;
    const double* mean = matrix[VALUES];
    for (int at = threadIdx.x; at < SIDE * SIDE; at += blockDim.x) {
        double total = 0.0;
#pragma unroll 8
        for (int part = 0; part < parts; ++part) total += partial[(frame * parts + part) * SIDE * SIDE + at];
        matrix[at / SIDE][at % SIDE] = total / count;
    }
    __syncthreads();
    double trace = 0.0;
    for (int i = 0; i < VALUES; ++i) trace += matrix[i][i] - mean[i] * mean[i];
    __syncthreads();
    for (int at = threadIdx.x; at < VALUES * VALUES; at += blockDim.x) {
        const int i = at / VALUES, j = at % VALUES;
        matrix[i][j] += (i == j ? noise + trace_share * trace : 0.0) - mean[i] * mean[j];
    }
    __syncthreads();
    // Step k reads column k and writes only to its right. Columns are scaled at the end.
    for (int k = 0; k < VALUES; ++k) {
        const double inverse = 1.0 / matrix[k][k];
        for (int at = (k + 1) * VALUES + threadIdx.x; at < VALUES * VALUES; at += blockDim.x) {
            const int i = at / VALUES, j = at % VALUES;
            if (k < j && j <= i) matrix[i][j] -= matrix[i][k] * matrix[j][k] * inverse;
        }
        __syncthreads();
    }
    for (int at = threadIdx.x; at < SIDE * VALUES; at += blockDim.x) {
        const int i = at / VALUES, j = at % VALUES;
        const double entry = i == j ? 1.0 : j < i ? matrix[i][j] : 0.0;
        factors[frame * SIDE * VALUES + at] = i == VALUES ? entry : entry / sqrt(matrix[j][j]);
    }
}

// whitened = deviation·factor⁻¹·(template − mean), one thread per template; grid (blocks, frames).
extern "C" __global__ void __launch_bounds__(ROWS_PER_BLOCK) substitute(
    const float* __restrict__ templates, const double* __restrict__ factors, float* __restrict__ whitened,
    int count, double deviation) {
    __shared__ double factor[SIDE][VALUES];
    const long long frame = blockIdx.y;
    for (int at = threadIdx.x; at < SIDE * VALUES; at += ROWS_PER_BLOCK)
        factor[at / VALUES][at % VALUES] = factors[frame * SIDE * VALUES + at];
    __syncthreads();
    const int index = blockIdx.x * ROWS_PER_BLOCK + threadIdx.x;
    if (index >= count) return;
    const long long first = (frame * count + index) * VALUES;
    double solved[VALUES];
#pragma unroll
    for (int i = 0; i < VALUES; ++i) {
        double rest = templates[first + i] - factor[VALUES][i];
#pragma unroll
        for (int j = 0; j < i; ++j) rest -= factor[i][j] * solved[j];
        solved[i] = rest * factor[i][i];
        whitened[first + i] = (float)(deviation * solved[i]);
    }
}
