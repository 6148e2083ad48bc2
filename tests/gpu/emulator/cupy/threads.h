// Runs a CUDA kernel on the host: one block at a time, and each of its threads as a fibre.
// A thread runs until it reaches a barrier, so a missing barrier gives wrong numbers, not a rare race.
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <utility>

struct uint3 { unsigned x, y, z; };
static uint3 threadIdx, blockIdx, blockDim, gridDim;
constexpr int warpSize = 32;

namespace emulator {
constexpr int MOST_THREADS = 1024;
constexpr size_t STACK = (64 << 10) + 320;  // staggered, or the stacks would share cache sets
enum State { READY, AT_WARP_BARRIER, AT_BLOCK_BARRIER, DONE };
struct Thread { jmp_buf context; State state; int barrier, exchanges; uint3 index; };

static Thread threads[MOST_THREADS];
static int current;
static jmp_buf scheduler;
static char failure[200], *stacks;
static void (*body)(void**);
static void** arguments;
static unsigned long long epoch, first_epoch;  // counts block barriers and blocks; where this block began
static unsigned warp_epoch;
static volatile bool in_kernel, in_atomic;

[[gnu::noinline]] static void pause(State state, int barrier = 0) {
    threads[current].state = state;
    threads[current].barrier = barrier;
    in_kernel = false;
    if (!_setjmp(threads[current].context)) _longjmp(scheduler, 1);
    in_kernel = state != DONE;
}

[[gnu::noinline]] static void resume(int thread) {
    current = thread;
    threadIdx = threads[thread].index;
    if (!_setjmp(scheduler)) _longjmp(threads[thread].context, 1);
}

[[noreturn]] static void fail(const char* what, int line = 0) {
    in_kernel = false;
    snprintf(failure, sizeof failure, "%s (line %d, block %u,%u,%u, thread %d)", what, line, blockIdx.x,
             blockIdx.y, blockIdx.z, current);
    _longjmp(scheduler, 1);
}

static void serve() {
    for (;;) { pause(DONE); body(arguments); }
}

[[gnu::noinline]] static void start(int thread) {
    ucontext_t fresh;
    getcontext(&fresh);
    fresh.uc_stack = {stacks + thread * STACK, 0, STACK};
    makecontext(&fresh, serve, 0);
    current = thread;
    if (!_setjmp(scheduler)) setcontext(&fresh);
}

// Whether the threads wait at a barrier. If one does, all must, and at the same one.
static bool all_wait(int first, int count, State state, const char* otherwise) {
    int waiting = 0;
    for (int t = first; t < first + count; ++t)
        waiting += threads[t].state == state && threads[t].barrier == threads[first].barrier;
    for (int t = first; t < first + count; ++t)
        if (threads[t].state == state && waiting < count && !*failure)
            snprintf(failure, sizeof failure, "%s (line %d)", otherwise, threads[t].barrier);
    return waiting == count && !*failure;
}

static void run_block(int count, bool backwards) {
    const int warps = (count + warpSize - 1) / warpSize;
    for (int t = count; t < warps * warpSize; ++t) threads[t].state = DONE;
    for (int t = 0; t < count; ++t) threads[t].exchanges = 0;
    first_epoch = epoch + 1;
    do {
        ++epoch;
        for (int w = 0; w < warps; ++w) {
            const int first = (backwards ? warps - 1 - w : w) * warpSize;
            do {
                ++warp_epoch;
                for (int lane = 0; lane < warpSize && !*failure; ++lane)
                    if (int t = first + (backwards ? warpSize - 1 - lane : lane); t < count) resume(t);
            } while (all_wait(first, warpSize, AT_WARP_BARRIER, "not every lane reaches a warp operation"));
        }
    } while (all_wait(0, count, AT_BLOCK_BARRIER, "not every thread reaches __syncthreads"));
}

// Every __shared__ array is linked between these two.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] char __start_block_memory[], __stop_block_memory[];

static const char* run_grid(const uint3* sizes, bool backwards) {
    if (!stacks)
        stacks = (char*)mmap(0, MOST_THREADS * STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    static int started;
    if (*failure) started = *failure = 0;  // a failed launch leaves fibres in the middle of a kernel
    gridDim = sizes[0], blockDim = sizes[1];
    const int count = blockDim.x * blockDim.y * blockDim.z;
    while (started < count) start(started++);
    for (unsigned t = 0; t < count; ++t)
        threads[t].index = {t % blockDim.x, t / blockDim.x % blockDim.y, t / blockDim.x / blockDim.y};
    const size_t total = size_t(gridDim.x) * gridDim.y * gridDim.z;
    for (size_t turn = 0; turn < total && !*failure; ++turn) {
        const size_t b = backwards ? total - 1 - turn : turn;
        blockIdx = {unsigned(b % gridDim.x), unsigned(b / gridDim.x % gridDim.y), unsigned(b / gridDim.x / gridDim.y)};
        if (__start_block_memory) memset(__start_block_memory, 0xff, __stop_block_memory - __start_block_memory);
        run_block(count, backwards);
    }
    return failure;
}

template <class... A> [[gnu::noipa]] void enter(void (*kernel)(A...), A... values) {
    in_kernel = true;
    kernel(values...);
}

template <class... A, size_t... I> void unpack(void (*kernel)(A...), void** values, std::index_sequence<I...>) {
    enter<A...>(kernel, *static_cast<A*>(values[I])...);
}

template <auto kernel, class... A>
const char* launch(void (*)(A...), const uint3* sizes, void** values, const char* bytes, bool backwards) {
    const char expected[] = {sizeof(A)..., 0};
    if (strcmp(expected, bytes)) return "the arguments do not have the sizes that the kernel declares";
    body = [](void** values) { unpack(kernel, values, std::index_sequence_for<A...>()); };
    arguments = values;
    return run_grid(sizes, backwards);
}
}  // namespace emulator

// g++'s checks call these. A GPU stops at a misaligned access, where the host would carry on.
struct Place { const char* file; unsigned line; };
extern "C" void __ubsan_handle_type_mismatch_v1(void* at, void*) {
    emulator::fail("misaligned access", ((Place*)at)->line);
}
extern "C" void __ubsan_handle_out_of_bounds(void* at, void*) {
    emulator::fail("index out of bounds", ((Place*)at)->line);
}
