// What the kernels share. Reductions need whole warps, and every thread of the warp or block must call them.

constexpr unsigned ALL_LANES = 0xffffffffu;
constexpr int WARP = 32;

__device__ inline int clamped(int index, int length) { return min(max(index, 0), length - 1); }

// OpenCV's BORDER_REFLECT_101: -1 is 1, however far outside.
__device__ inline int mirrored(int index, int length) {
    if (length == 1) return 0;
    while (index < 0 || index >= length) index = index < 0 ? -index : 2 * length - 2 - index;
    return index;
}

__device__ inline int thread_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

struct Sum {
    template <class T> __device__ T operator()(T a, T b) const { return a + b; }
};
struct Max {
    template <class T> __device__ T operator()(T a, T b) const { return a > b ? a : b; }
};
struct Min {
    template <class T> __device__ T operator()(T a, T b) const { return a < b ? a : b; }
};

// Every thread gets the result, as in warp_reduce(value, Sum()).
template <class T, class Join> __device__ T warp_reduce(T value, Join join) {
    for (int step = WARP / 2; step > 0; step /= 2) value = join(value, __shfl_xor_sync(ALL_LANES, value, step));
    return value;
}

template <class T, class Join> __device__ T block_reduce(T value, Join join) {
    __shared__ T of_warp[WARP];
    const int thread = thread_in_block(), warps = blockDim.x * blockDim.y * blockDim.z / WARP;
    value = warp_reduce(value, join);
    __syncthreads();  // an earlier call may still be reading
    if (thread % WARP == 0) of_warp[thread / WARP] = value;
    __syncthreads();
    value = of_warp[0];
    for (int warp = 1; warp < warps; ++warp) value = join(value, of_warp[warp]);
    return value;
}
