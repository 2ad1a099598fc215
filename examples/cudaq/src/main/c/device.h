/*
 * What dispatcher.c and workers.c share. nvcc builds a DEVICE function for the GPU, and a C compiler
 * for the host. Both processors are little-endian, as the wire is.
 */
#include <jni.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUEST_MAGIC 0x43555152u
#define RESPONSE_MAGIC 0x43555153u
#define SHORT_ARGUMENTS 1

/* Volatile, since the other processor writes a slot anew for every call. */
typedef volatile struct {
    uint32_t magic, code, length, id;
    uint64_t timestamp;
    uint64_t payload[2];
} frame;

#ifdef __CUDACC__
#include <cuda_runtime.h>
#define DEVICE static inline __device__
#define EXPORTED extern "C" JNIEXPORT
#define JNI(function, ...) env->function(__VA_ARGS__)

/* For a step that returns NULL, or why it failed. */
#define TRY(call)                                                   \
    do {                                                            \
        cudaError_t error = (call);                                 \
        if (error != cudaSuccess) return cudaGetErrorString(error); \
    } while (0)

DEVICE uint64_t load_acquire(volatile uint64_t *flag) {
    uint64_t value = *flag;
    __threadfence_system();
    return value;
}

DEVICE void store_release(volatile uint64_t *flag, uint64_t value) {
    __threadfence_system();
    *flag = value;
}
#else
#include <pthread.h>
#define DEVICE static inline
#define EXPORTED JNIEXPORT
#define JNI(function, ...) (*env)->function(env, __VA_ARGS__)

DEVICE uint64_t load_acquire(volatile uint64_t *flag) {
    return __atomic_load_n(flag, __ATOMIC_ACQUIRE);
}

DEVICE void store_release(volatile uint64_t *flag, uint64_t value) {
    __atomic_store_n(flag, value, __ATOMIC_RELEASE);
}
#endif

DEVICE void put_header(frame *response, frame *request, uint32_t status, uint32_t length) {
    response->magic = RESPONSE_MAGIC;
    response->code = status;
    response->length = length;
    response->id = request->id;
    response->timestamp = request->timestamp;
}

/* Bit i of the syndrome says that qubits i and i + 1 differ. Two sets of flips explain that, each
 * the other's complement, and the smaller is the likelier. */
DEVICE uint64_t likeliest_flips(uint64_t syndrome, int distance) {
    uint64_t flips = 0, flipped = 0;
    int count = 0;

    for (int qubit = 1; qubit < distance; qubit++) {
        flipped ^= syndrome >> (qubit - 1) & 1;
        flips |= flipped << qubit;
        count += (int)flipped;
    }
    return 2 * count > distance ? flips ^ (((uint64_t)1 << distance) - 1) : flips;
}

static void fail(JNIEnv *env, const char *step, const char *why) {
    char message[256];
    snprintf(message, sizeof message, "cannot %s: %s", step, why);
    jclass type = JNI(FindClass, "java/lang/IllegalStateException");
    if (type) JNI(ThrowNew, type, message);
}
