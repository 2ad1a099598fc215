/*
 * A dispatcher for a gpu-dispatch ring (see io.ringcall.cudaq.SlotRing). nvcc builds its loop as a
 * resident kernel, and a C compiler as a thread. Both processors are little-endian, as the wire is.
 */
#include <jni.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUEST_MAGIC 0x43555152u
#define RESPONSE_MAGIC 0x43555153u
#define SHORT_ARGUMENTS 1

/* The FNV-1a hashes of the names. */
#define ADD_THEM 0x5a6c901eu
#define NOOP 0xa6ab766du
#define ACCUMULATE 0x585e0593u
#define SUM 0xdd4e3aa8u

/* Volatile, since the other processor writes a slot anew on every lap. */
typedef volatile struct {
    uint32_t magic, code, length, id;
    uint64_t timestamp;
    uint64_t payload;
} frame;

/* Pointers as the dispatcher sees them. */
typedef struct {
    volatile uint64_t *request_flags, *response_flags, *stop;
    uint8_t *responses;
    uint32_t slots, slot_size;
} ring;

#ifdef __CUDACC__
#include <cuda_runtime.h>
#define DISPATCHER static __device__
#define EXPORTED extern "C" JNIEXPORT

DISPATCHER uint64_t load_acquire(volatile uint64_t *flag) {
    uint64_t value = *flag;
    __threadfence_system();
    return value;
}

DISPATCHER void store_release(volatile uint64_t *flag, uint64_t value) {
    __threadfence_system();
    *flag = value;
}

DISPATCHER void idle(uint64_t) {}
#else
#include <pthread.h>
#include <time.h>
#define DISPATCHER static
#define EXPORTED JNIEXPORT

DISPATCHER uint64_t load_acquire(volatile uint64_t *flag) {
    return __atomic_load_n(flag, __ATOMIC_ACQUIRE);
}

DISPATCHER void store_release(volatile uint64_t *flag, uint64_t value) {
    __atomic_store_n(flag, value, __ATOMIC_RELEASE);
}

/* A kernel has its processor to itself, and a thread does not. */
DISPATCHER void idle(uint64_t empty_polls) {
    static const struct timespec nap = {0, 50000};
    if (empty_polls > 10000) nanosleep(&nap, NULL);
}
#endif

/* Returns 0 for a request that is dropped, as CUDA-Q's dispatchers drop an unknown function. */
DISPATCHER int answer(frame *request, frame *response, uint64_t *total) {
    uint64_t argument = request->payload;
    int has_argument = request->length >= sizeof argument;
    uint32_t status = 0, length = 0;

    if (request->magic != REQUEST_MAGIC) return 0;
    switch (request->code) {
    case ADD_THEM:
        response->payload = (uint32_t)argument + (uint32_t)(argument >> 32);
        if (has_argument) length = sizeof(uint32_t);
        else status = SHORT_ARGUMENTS;
        break;
    case ACCUMULATE:
        if (has_argument) *total += argument;
        else status = SHORT_ARGUMENTS;
        break;
    case SUM:
        response->payload = *total;
        length = sizeof *total;
        break;
    case NOOP:
        break;
    default:
        return 0;
    }
    response->magic = RESPONSE_MAGIC;
    response->code = status;
    response->length = length;
    response->id = request->id;
    response->timestamp = request->timestamp;
    return 1;
}

DISPATCHER void dispatch(ring r) {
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
#define TRY(call)                                                   \
    do {                                                            \
        cudaError_t error = (call);                                 \
        if (error != cudaSuccess) return cudaGetErrorString(error); \
    } while (0)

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

#ifdef __cplusplus
#define JNI(function, ...) env->function(__VA_ARGS__)
#else
#define JNI(function, ...) (*env)->function(env, __VA_ARGS__)
#endif
#define NATIVE(name) JNICALL Java_io_ringcall_examples_cudaq_NativeDispatcher_##name

static void fail(JNIEnv *env, const char *step, const char *why) {
    char message[256];
    snprintf(message, sizeof message, "cannot %s the dispatcher: %s", step, why);
    jclass type = JNI(FindClass, "java/lang/IllegalStateException");
    if (type) JNI(ThrowNew, type, message);
}

EXPORTED jlong NATIVE(create)(JNIEnv *env, jclass type) {
    (void)type;
    void *s = calloc(1, sizeof(session));
    if (!s) fail(env, "create", "out of memory");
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
    if (why) fail(env, "launch", why);
    return (jlong)(uintptr_t)s->base;
}

EXPORTED void NATIVE(destroy)(JNIEnv *env, jclass type, jlong handle) {
    (void)type;
    session *s = (session *)(uintptr_t)handle;
    if (s->stop) __atomic_store_n(s->stop, 1, __ATOMIC_RELEASE);
    const char *why = join_and_unmap(s);
    if (why) fail(env, "stop", why);
    else free(s);
}
