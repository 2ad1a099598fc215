// The system calls behind MemoryFiles.java. None of them waits. Java closes every descriptor that
// it is given.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/memfd.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "io_ringcall_jni_internal_seal_MemoryFiles.h"

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_io_ringcall_jni_internal_seal_MemoryFiles_##name

// A message of one byte, with room for a descriptor beside it.
struct parcel {
  char byte;
  struct iovec data;
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
  struct msghdr message;
};

static void prepare(struct parcel *parcel) {
  memset(parcel, 0, sizeof *parcel);
  parcel->data = (struct iovec){.iov_base = &parcel->byte, .iov_len = 1};
  parcel->message.msg_iov = &parcel->data;
  parcel->message.msg_iovlen = 1;
  parcel->message.msg_control = parcel->control;
  parcel->message.msg_controllen = sizeof parcel->control;
}

// Throws an IOException, and closes the descriptor unless it is -1.
static int fail(JNIEnv *env, const char *problem, bool with_errno, int descriptor) {
  char text[160];
  snprintf(text, sizeof text, with_errno ? "%s: %m" : "%s", problem);
  if (descriptor >= 0) close(descriptor);
  jclass type = (*env)->FindClass(env, "java/io/IOException");
  if (type) (*env)->ThrowNew(env, type, text);
  return -1;
}

// The JDK's file and socket channels both keep their FileDescriptor in a field named fd.
static int descriptor_of(JNIEnv *env, jobject channel) {
  jfieldID field = (*env)->GetFieldID(env, (*env)->GetObjectClass(env, channel), "fd", "Ljava/io/FileDescriptor;");
  jobject holder = field ? (*env)->GetObjectField(env, channel, field) : NULL;
  jfieldID number = holder ? (*env)->GetFieldID(env, (*env)->GetObjectClass(env, holder), "fd", "I") : NULL;
  int descriptor = number ? (*env)->GetIntField(env, holder, number) : -1;
  if (descriptor >= 0) return descriptor;
  (*env)->ExceptionClear(env);
  return fail(env, "the channel is closed, or this JVM hides its descriptor", false, -1);
}

// A file of huge pages can lose them in spite of its seals, so only ordinary memory will do.
static bool is_sealed(int file) {
  struct statfs system;
  int seals = fcntl(file, F_GET_SEALS);
  return seals >= 0 && (seals & F_SEAL_SHRINK) && fstatfs(file, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

NATIVE(jint, createSealed)(JNIEnv *env, jclass type, jstring name, jlong size) {
  const char *text = (*env)->GetStringUTFChars(env, name, NULL);
  if (!text) return -1;
  // glibc has a function for this only since 2.27.
  int file = (int)syscall(SYS_memfd_create, text, MFD_CLOEXEC | MFD_ALLOW_SEALING);
  int error = errno;
  (*env)->ReleaseStringUTFChars(env, name, text);
  errno = error;
  if (file < 0) return fail(env, "memfd_create", true, -1);
  if (ftruncate(file, size) != 0) return fail(env, "ftruncate", true, file);
  if (fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) return fail(env, "F_ADD_SEALS", true, file);
  return file;
}

NATIVE(void, sendFile)(JNIEnv *env, jclass type, jobject file_channel, jobject socket_channel) {
  int file = descriptor_of(env, file_channel);
  int socket = file < 0 ? -1 : descriptor_of(env, socket_channel);
  if (socket < 0) return;
  struct parcel parcel;
  prepare(&parcel);
  struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
  *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  memcpy(CMSG_DATA(header), &file, sizeof file);
  if (sendmsg(socket, &parcel.message, MSG_DONTWAIT | MSG_NOSIGNAL) < 0) fail(env, "sendmsg", true, -1);
}

NATIVE(jint, receiveSealed)(JNIEnv *env, jclass type, jobject socket_channel) {
  int socket = descriptor_of(env, socket_channel);
  if (socket < 0) return -1;
  struct parcel parcel;
  prepare(&parcel);
  // With room for exactly one descriptor, the kernel closes any others.
  parcel.message.msg_controllen = CMSG_LEN(sizeof(int));
  if (recvmsg(socket, &parcel.message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) < 0) return fail(env, "recvmsg", true, -1);
  struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
  if (!header || header->cmsg_type != SCM_RIGHTS || header->cmsg_len != CMSG_LEN(sizeof(int))) return -1;
  int file;
  memcpy(&file, CMSG_DATA(header), sizeof file);
  return is_sealed(file) ? file : fail(env, "the file is not sealed against truncation", false, file);
}

NATIVE(void, close)(JNIEnv *env, jclass type, jint descriptor) { close(descriptor); }
