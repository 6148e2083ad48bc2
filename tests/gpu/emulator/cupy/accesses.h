// Checks every load and store, which g++'s address instrumentation reports here. It finds any access outside
// a kernel's arguments, and any two threads that use one byte, one of them writing, with no barrier between.
#define UNCHECKED __attribute__((no_sanitize("kernel-address"), no_sanitize("undefined")))
extern "C" [[gnu::visibility("hidden")]] char __ehdr_start[], _end[];

namespace emulator {
struct Visit { unsigned long long epoch; unsigned warp_epoch; int thread; };
struct History { Visit write, read; };
struct Region { char *start, *stop; History* history; };
static Region regions[64];  // shared memory, then the arguments
static int region_count;

extern "C" [[gnu::visibility("default")]] UNCHECKED void allow(char** bounds, int count) {
    for (int r = 0; r < region_count; ++r) free(regions[r].history);
    regions[0] = {__start_block_memory, __stop_block_memory};
    for (int r = 0; r < count; ++r) regions[r + 1] = {bounds[2 * r], bounds[2 * r + 1]};
    region_count = count + 1;
    for (int r = 0; r < region_count; ++r)
        regions[r].history = (History*)calloc(regions[r].stop - regions[r].start, sizeof(History));
}

UNCHECKED static bool unordered(const Visit& earlier, bool shared) {
    if (earlier.epoch < first_epoch) return earlier.epoch && !shared;  // another block
    if (earlier.epoch != epoch || earlier.thread == current) return false;
    return earlier.thread / warpSize != current / warpSize || earlier.warp_epoch == warp_epoch;
}

UNCHECKED static void check(char* address, size_t size, bool writing) {
    if (!in_kernel || (address >= stacks && address < stacks + MOST_THREADS * STACK)) return;
    for (Region* region = regions; region < regions + region_count; ++region) {
        if (address < region->start || address + size > region->stop) continue;
        History& history = region->history[address - region->start];
        const bool shared = region == regions;
        if (!in_atomic && (unordered(history.write, shared) || (writing && unordered(history.read, shared))))
            fail(shared ? "a race in shared memory" : "a race in global memory");
        if (!in_atomic) (writing ? history.write : history.read) = {epoch, warp_epoch, current};
        return;
    }
    if (address < __ehdr_start || address >= _end) fail("an access outside the arguments");
}
}  // namespace emulator

#define HOOKS(size)                                                                                     \
    extern "C" UNCHECKED void __asan_load##size##_noabort(char* at) { emulator::check(at, size, false); } \
    extern "C" UNCHECKED void __asan_store##size##_noabort(char* at) { emulator::check(at, size, true); }
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
extern "C" UNCHECKED void __asan_loadN_noabort(char* at, size_t size) { emulator::check(at, size, false); }
extern "C" UNCHECKED void __asan_storeN_noabort(char* at, size_t size) { emulator::check(at, size, true); }
extern "C" void __asan_handle_no_return() {}
extern "C" void __asan_before_dynamic_init(const char*) {}
extern "C" void __asan_after_dynamic_init() {}

// A GPU saturates a float that an integer cannot hold, and the host does not. Neither defines an overflow.
extern "C" void __ubsan_handle_float_cast_overflow(void* at, void*) {
    emulator::fail("a float overflows an integer", ((Place*)at)->line);
}
#define OVERFLOWS(kind)                                                         \
    extern "C" void __ubsan_handle_##kind##_overflow(void* at, void*, void*) { \
        emulator::fail("an integer overflows", ((Place*)at)->line);            \
    }
OVERFLOWS(add) OVERFLOWS(sub) OVERFLOWS(mul) OVERFLOWS(divrem)
extern "C" void __ubsan_handle_negate_overflow(void* at, void*) {
    emulator::fail("an integer overflows", ((Place*)at)->line);
}
