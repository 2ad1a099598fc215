/*
 * A dispatcher for a gpu-dispatch ring (see io.ringcall.cudaq.SlotRing). nvcc builds its loop as a
 * resident kernel, and a C compiler as a thread.
 */
#include "device.h"

/* The FNV-1a hashes of the names. */
#define ADD_THEM 0x5a6c901eu
#define NOOP 0xa6ab766du
#define ACCUMULATE 0x585e0593u
#define SUM 0xdd4e3aa8u
#define DECODE 0xb345874fu

/* Ringcall's status for arguments that a service cannot take. */
#define BAD_ARGUMENTS ((uint32_t)-3)

/* Pointers as the dispatcher sees them. */
typedef struct {
    volatile uint64_t *request_flags, *response_flags, *stop;
    uint8_t *responses;
    uint32_t slots, slot_size;
} ring;

#ifdef __CUDACC__
DEVICE void idle(uint64_t) {}
#else
#include <time.h>

/* A kernel has its processor to itself, and a thread does not. */
DEVICE void idle(uint64_t empty_polls) {
    static const struct timespec nap = {0, 50000};
    if (empty_polls > 10000) nanosleep(&nap, NULL);
}
#endif

/* Returns 0 for a request that is dropped, as CUDA-Q's dispatchers drop an unknown function. */
DEVICE int answer(frame *request, frame *response, uint64_t *total) {
    uint64_t argument = request->payload[0];
    int has_argument = request->length >= sizeof argument;
    uint32_t status = 0, length = 0;

    if (request->magic != REQUEST_MAGIC) return 0;
    switch (request->code) {
    case ADD_THEM:
        response->payload[0] = (uint32_t)argument + (uint32_t)(argument >> 32);
        if (has_argument) length = sizeof(uint32_t);
        else status = SHORT_ARGUMENTS;
        break;
    case ACCUMULATE:
        if (has_argument) *total += argument;
        else status = SHORT_ARGUMENTS;
        break;
    case SUM:
        response->payload[0] = *total;
        length = sizeof *total;
        break;
    case DECODE:
        response->payload[0] = likeliest_flips(request->payload[1], argument ? 7 : 3);
        if (request->length < sizeof request->payload) status = SHORT_ARGUMENTS;
        else if (argument > 1) status = BAD_ARGUMENTS;
        else length = sizeof(uint64_t);
        break;
    case NOOP:
        break;
    default:
        return 0;
    }
    put_header(response, request, status, length);
    return 1;
}

DEVICE void dispatch(ring r) {
    uint64_t total = 0, empty_polls = 0;
    uint32_t slot = 0;

    while (!load_acquire(r.stop)) {
        uint64_t request = load_acquire(&r.request_flags[slot]);
        if (!request) {
            idle(++empty_polls);
            continue;
        }
        uint8_t *response = r.responses + (size_t)slot * r.slot_size;
        if (answer((frame *)(uintptr_t)request, (frame *)response, &total))
            store_release(&r.response_flags[slot], (uintptr_t)response);
        store_release(&r.request_flags[slot], 0);
        slot = (slot + 1) % r.slots;
        empty_polls = 0;
    }
}

/* What differs is how memory is shared, and how the loop is launched and joined. Each step returns
 * NULL, or why it failed. join_and_unmap undoes as much as was done. */
typedef struct {
    ring r;
    uint8_t *base;
    volatile uint64_t *stop;
#ifdef __CUDACC__
    void *registered;
    cudaStream_t stream;
#else
    uint64_t stop_flag;
    pthread_t thread;
    int running;
#endif
} session;

#ifdef __CUDACC__
static __global__ void kernel(ring r) { dispatch(r); }

static const char *map(session *s, void *memory, size_t bytes) {
    TRY(cudaHostRegister(memory, bytes, cudaHostRegisterMapped));
    s->registered = memory;
    TRY(cudaHostGetDevicePointer((void **)&s->base, memory, 0));
    TRY(cudaHostAlloc((void **)&s->stop, sizeof *s->stop, cudaHostAllocMapped));
    *s->stop = 0;
    TRY(cudaHostGetDevicePointer((void **)&s->r.stop, (void *)s->stop, 0));
    return NULL;
}

static const char *launch(session *s) {
    TRY(cudaStreamCreateWithFlags(&s->stream, cudaStreamNonBlocking));
    kernel<<<1, 1, 0, s->stream>>>(s->r);
    TRY(cudaGetLastError());
    return NULL;
}

static const char *join_and_unmap(session *s) {
    if (s->stream) {
        TRY(cudaStreamSynchronize(s->stream));
        TRY(cudaStreamDestroy(s->stream));
    }
    if (s->stop) TRY(cudaFreeHost((void *)s->stop));
    if (s->registered) TRY(cudaHostUnregister(s->registered));
    return NULL;
}
#else
static void *thread_main(void *s) {
    dispatch(((session *)s)->r);
    return NULL;
}

static const char *map(session *s, void *memory, size_t bytes) {
    (void)bytes;
    s->base = memory;
    s->stop = s->r.stop = &s->stop_flag;
    return NULL;
}

static const char *launch(session *s) {
    int error = pthread_create(&s->thread, NULL, thread_main, s);
    s->running = !error;
    return error ? strerror(error) : NULL;
}

static const char *join_and_unmap(session *s) {
    int error = s->running ? pthread_join(s->thread, NULL) : 0;
    return error ? strerror(error) : NULL;
}
#endif

#define NATIVE(name) JNICALL Java_io_ringcall_examples_cudaq_NativeDispatcher_##name

EXPORTED jlong NATIVE(create)(JNIEnv *env, jclass type) {
    (void)type;
    void *s = calloc(1, sizeof(session));
    if (!s) fail(env, "create the dispatcher", "out of memory");
    return (jlong)(uintptr_t)s;
}

EXPORTED jlong NATIVE(launch)(JNIEnv *env, jclass type, jlong handle, jobject memory, jint slots,
                              jint slot_size, jint request_flags, jint response_flags, jint responses) {
    (void)type;
    session *s = (session *)(uintptr_t)handle;
    const char *why =
        map(s, JNI(GetDirectBufferAddress, memory), (size_t)JNI(GetDirectBufferCapacity, memory));
    if (!why) {
        s->r.request_flags = (volatile uint64_t *)(s->base + request_flags);
        s->r.response_flags = (volatile uint64_t *)(s->base + response_flags);
        s->r.responses = s->base + responses;
        s->r.slots = (uint32_t)slots;
        s->r.slot_size = (uint32_t)slot_size;
        why = launch(s);
    }
    if (why) fail(env, "launch the dispatcher", why);
    return (jlong)(uintptr_t)s->base;
}

EXPORTED void NATIVE(destroy)(JNIEnv *env, jclass type, jlong handle) {
    (void)type;
    session *s = (session *)(uintptr_t)handle;
    if (s->stop) __atomic_store_n(s->stop, 1, __ATOMIC_RELEASE);
    const char *why = join_and_unmap(s);
    if (why) fail(env, "stop the dispatcher", why);
    else free(s);
}
