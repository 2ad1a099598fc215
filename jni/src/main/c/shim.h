/* What the shim's source files share. All policy is in Java.
 *
 * A failure is a negated error number. Nothing here calls back into Java, and nothing checks a
 * handle: the Java classes that hold them make sure that each is live and used by one thread. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define NATIVE(class, type, name, ...)                                   \
  JNIEXPORT type JNICALL Java_io_ringcall_jni_internal_##class##_##name( \
      __attribute__((unused)) JNIEnv *env, __attribute__((unused)) jobject self, ##__VA_ARGS__)
#define POINTER(handle) ((void *)(uintptr_t)(handle))
#define HANDLE(pointer) ((jlong)(uintptr_t)(pointer))

static inline int failure(void) { return errno ? -errno : -EIO; }

static inline int never_block(int fd) { return fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK); }
