// CUDA's built-in names, as its programming guide defines them.
#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static __attribute__((section("block_memory")))

#define VECTORS(name, T)                                                   \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                     \
    struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };               \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }             \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTORS(float, float) VECTORS(int, int) VECTORS(uint, unsigned) VECTORS(uchar, unsigned char)
VECTORS(short, short) VECTORS(ushort, unsigned short)
struct float3 { float x, y, z; };
inline float3 make_float3(float x, float y, float z) { return {x, y, z}; }

template <class To, class From> To bits_as(From value) {
    To result{};
    memcpy(&result, &value, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return result;
}

namespace emulator {
// Two sets of slots, since a thread may be one exchange ahead of the others.
static unsigned long long slots[2][MOST_THREADS];

// Publishes this lane's value, and gives the whole warp's.
template <class T> const unsigned long long* exchange(int line, unsigned mask, T value) {
    if (mask != ~0u) fail("only the full mask is emulated", line);
    auto* set = slots[threads[current].exchanges++ & 1];
    set[current] = bits_as<unsigned long long>(value);
    pause(AT_WARP_BARRIER, line);
    return set + current / warpSize * warpSize;
}

enum Shuffle { INDEX, UP, DOWN, XOR };
template <class T> T shuffle(int line, Shuffle kind, unsigned mask, T value, int by, int width = warpSize) {
    const int lane = current % warpSize, first = lane / width * width;
    int source = kind == INDEX ? first + (by & (width - 1)) : kind == UP ? lane - by : kind == DOWN ? lane + by : lane ^ by;
    if (source >= first + width || (source < first && kind != XOR)) source = lane;
    return bits_as<T>(exchange(line, mask, value)[source]);
}

inline unsigned ballot(int line, unsigned mask, bool vote) {
    const auto* votes = exchange(line, mask, vote);
    unsigned bits = 0;
    for (int lane = 0; lane < warpSize; ++lane) bits |= votes[lane] << lane;
    return bits;
}

inline int count_in_block(int line, bool vote) {
    static int votes[3];  // one being counted, one being read, and one being cleared
    static unsigned long long cleared_in;
    static int now;
    if (cleared_in != epoch) cleared_in = epoch, now = (now + 1) % 3, votes[now] = 0;
    int& count = votes[now];
    count += vote;
    pause(AT_BLOCK_BARRIER, line);
    return count;
}
}  // namespace emulator

#define __syncthreads() emulator::pause(emulator::AT_BLOCK_BARRIER, __LINE__)
#define __syncthreads_count(vote) emulator::count_in_block(__LINE__, vote)
#define __syncthreads_or(vote) (__syncthreads_count(vote) > 0)
#define __syncthreads_and(vote) (__syncthreads_count(!(vote)) == 0)
#define __syncwarp(...) emulator::pause(emulator::AT_WARP_BARRIER, __LINE__)
#define __shfl_sync(...) emulator::shuffle(__LINE__, emulator::INDEX, __VA_ARGS__)
#define __shfl_up_sync(...) emulator::shuffle(__LINE__, emulator::UP, __VA_ARGS__)
#define __shfl_down_sync(...) emulator::shuffle(__LINE__, emulator::DOWN, __VA_ARGS__)
#define __shfl_xor_sync(...) emulator::shuffle(__LINE__, emulator::XOR, __VA_ARGS__)
#define __ballot_sync(...) emulator::ballot(__LINE__, __VA_ARGS__)
#define __any_sync(...) (__ballot_sync(__VA_ARGS__) != 0)
#define __all_sync(...) (__ballot_sync(__VA_ARGS__) == ~0u)
inline void __threadfence() {}

template <class A, class B> auto min(A a, B b) -> decltype(a + b) { return b < a || a != a ? b : a; }
template <class A, class B> auto max(A a, B b) -> decltype(a + b) { return b > a || a != a ? b : a; }
#define fminf(a, b) min<float, float>(a, b)  // the host's are library calls, and slow
#define fmaxf(a, b) max<float, float>(a, b)

#define ATOMIC(name, result)                                    \
    template <class T, class V> T name(T* address, V given) {   \
        emulator::in_atomic = true;                             \
        const T old = *(volatile T*)address, value = given;     \
        *(volatile T*)address = result;                         \
        emulator::in_atomic = false;                            \
        return old;                                             \
    }
ATOMIC(atomicAdd, old + value) ATOMIC(atomicSub, old - value) ATOMIC(atomicExch, value)
ATOMIC(atomicMin, min(old, value)) ATOMIC(atomicMax, max(old, value))
ATOMIC(atomicOr, old | value) ATOMIC(atomicAnd, old & value)
template <class T> T atomicCAS(T* address, T expected, T value) {
    const T old = atomicAdd(address, 0);
    return old == expected ? atomicExch(address, value) : old;
}

template <class T> T __ldg(const T* address) { return *address; }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
inline int __float_as_int(float value) { return bits_as<int>(value); }
inline unsigned __float_as_uint(float value) { return bits_as<unsigned>(value); }
inline float __int_as_float(int bits) { return bits_as<float>(bits); }
inline float __uint_as_float(unsigned bits) { return bits_as<float>(bits); }
inline int __float2int_rn(float value) { return int(rintf(value)); }
inline int __float2int_rd(float value) { return int(floorf(value)); }
inline int __float2int_rz(float value) { return int(value); }
inline int __double2int_rn(double value) { return int(rint(value)); }
inline float __saturatef(float value) { return min(max(value, 0.f), 1.f); }
inline float rsqrtf(float value) { return 1 / sqrtf(value); }
inline float __fdividef(float a, float b) { return a / b; }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
// These are never fused with a neighbour.
inline float __fadd_rn(float a, float b) { volatile float x = a, y = b; return x + y; }
inline float __fsub_rn(float a, float b) { return __fadd_rn(a, -b); }
inline float __fmul_rn(float a, float b) { volatile float product = a * b; return product; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fsqrt_rn(float value) { return sqrtf(value); }
#define __expf expf
#define __logf logf
#define __sincosf sincosf

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 255) * (b >> shift & 255);
    return sum;
}
inline int __dp4a(int a, int b, int sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += (signed char)(a >> shift) * (signed char)(b >> shift);
    return sum;
}
inline unsigned __vsadu4(unsigned a, unsigned b) {
    unsigned sum = 0;
    for (int shift = 0; shift < 32; shift += 8) sum += abs(int(a >> shift & 255) - int(b >> shift & 255));
    return sum;
}
