/*
 * A worker that decodes a repetition code (see io.ringcall.cudaq.WorkerSlot, and Decoders.java).
 * nvcc builds it as a CUDA graph with a stream of its own, and a C compiler as a thread.
 */
#include "device.h"

/* What the mailbox points at: CUDA-Q's five fields, with addresses as the worker sees them. */
typedef volatile struct {
    uint64_t request, response, flag, done, slot_size;
} context;

/* One launch. The first argument is the decoder's id, which chose this worker. */
DEVICE void decode(volatile uint64_t *mailbox, int distance) {
    context *c = (context *)(uintptr_t)load_acquire(mailbox);
    frame *request = (frame *)(uintptr_t)c->request, *response = (frame *)(uintptr_t)c->response;

    if (request->length < 2 * sizeof(uint64_t)) {
        put_header(response, request, SHORT_ARGUMENTS, 0);
    } else {
        response->payload[0] = likeliest_flips(request->payload[1], distance);
        put_header(response, request, 0, sizeof(uint64_t));
    }
    store_release((volatile uint64_t *)(uintptr_t)c->flag, c->done);
}

/* What differs is how a worker is made, launched, watched and freed. prepare and release return
 * NULL, or why they failed, and release undoes as much as was done. */
#ifdef __CUDACC__
typedef struct {
    volatile uint64_t *mailbox;
    int distance;
    void *registered;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
} worker;

static __global__ void kernel(volatile uint64_t *mailbox, int distance) { decode(mailbox, distance); }

static const char *prepare(worker *w, void *memory, size_t bytes) {
    TRY(cudaHostRegister(memory, bytes, cudaHostRegisterMapped));
    w->registered = memory;
    TRY(cudaHostGetDevicePointer((void **)&w->mailbox, memory, 0));
    TRY(cudaStreamCreateWithFlags(&w->stream, cudaStreamNonBlocking));
    TRY(cudaStreamBeginCapture(w->stream, cudaStreamCaptureModeThreadLocal));
    kernel<<<1, 1, 0, w->stream>>>(w->mailbox, w->distance);
    TRY(cudaStreamEndCapture(w->stream, &w->graph));
    TRY(cudaGraphInstantiateWithFlags(&w->executable, w->graph, 0));
    return NULL;
}

static int launch(worker *w) { return (int)cudaGraphLaunch(w->executable, w->stream); }

/* A stream that has faulted runs no more. */
static int is_running(worker *w) { return cudaStreamQuery(w->stream) == cudaErrorNotReady; }

static const char *release(worker *w) {
    if (w->executable) TRY(cudaGraphExecDestroy(w->executable));
    if (w->graph) TRY(cudaGraphDestroy(w->graph));
    if (w->stream) TRY(cudaStreamDestroy(w->stream));
    if (w->registered) TRY(cudaHostUnregister(w->registered));
    return NULL;
}
#else
#include <errno.h>
#include <semaphore.h>

typedef struct {
    volatile uint64_t *mailbox;
    int distance;
    volatile uint64_t running, stopping;
    sem_t launches;
    pthread_t thread;
    int has_thread;
} worker;

static void *thread_main(void *argument) {
    worker *w = argument;
    for (;;) {
        if (sem_wait(&w->launches)) continue; /* a signal */
        if (load_acquire(&w->stopping)) return NULL;
        decode(w->mailbox, w->distance);
        store_release(&w->running, 0);
    }
}

static const char *prepare(worker *w, void *memory, size_t bytes) {
    (void)bytes;
    w->mailbox = memory;
    int error = sem_init(&w->launches, 0, 0) ? errno : pthread_create(&w->thread, NULL, thread_main, w);
    w->has_thread = !error;
    return error ? strerror(error) : NULL;
}

static int launch(worker *w) {
    store_release(&w->running, 1);
    if (!sem_post(&w->launches)) return 0;
    store_release(&w->running, 0);
    return errno;
}

static int is_running(worker *w) { return load_acquire(&w->running) != 0; }

static const char *release(worker *w) {
    if (!w->has_thread) return NULL;
    store_release(&w->stopping, 1);
    int error = sem_post(&w->launches) ? errno : pthread_join(w->thread, NULL);
    if (!error) sem_destroy(&w->launches);
    return error ? strerror(error) : NULL;
}
#endif

#define NATIVE(name) JNICALL Java_io_ringcall_examples_cudaq_NativeWorker_##name

EXPORTED jlong NATIVE(create)(JNIEnv *env, jclass type, jint distance) {
    (void)type;
    worker *w = (worker *)calloc(1, sizeof *w);
    if (w) w->distance = distance;
    else fail(env, "create the worker", "out of memory");
    return (jlong)(uintptr_t)w;
}

EXPORTED jlong NATIVE(prepare)(JNIEnv *env, jclass type, jlong handle, jobject memory) {
    (void)type;
    worker *w = (worker *)(uintptr_t)handle;
    const char *why =
        prepare(w, JNI(GetDirectBufferAddress, memory), (size_t)JNI(GetDirectBufferCapacity, memory));
    if (why) fail(env, "start the worker", why);
    return (jlong)(uintptr_t)w->mailbox;
}

EXPORTED jint NATIVE(launch)(JNIEnv *env, jclass type, jlong handle) {
    (void)env, (void)type;
    return launch((worker *)(uintptr_t)handle);
}

EXPORTED jboolean NATIVE(isRunning)(JNIEnv *env, jclass type, jlong handle) {
    (void)env, (void)type;
    return (jboolean)is_running((worker *)(uintptr_t)handle);
}

EXPORTED void NATIVE(destroy)(JNIEnv *env, jclass type, jlong handle) {
    (void)type;
    worker *w = (worker *)(uintptr_t)handle;
    const char *why = release(w);
    if (why) fail(env, "stop the worker", why);
    else free(w);
}
