/* The native half of NativeConnectionManager. ConnectionManager.java documents each function. */
#include "shim.h"

#include "io_ringcall_jni_internal_NativeConnectionManager.h"

#define MANAGER(type, name, ...) NATIVE(NativeConnectionManager, type, name, ##__VA_ARGS__)

#if !__has_include(<rdma/rdma_cma.h>)

MANAGER(jstring, openLibrary, __attribute__((unused)) jstring name) {
  return (*env)->NewStringUTF(env, "the RDMA shim was built without its headers, which are in Debian's librdmacm-dev");
}

#else

#include <poll.h>
#include <rdma/rdma_cma.h>

enum { BACKLOG = 8, RESOLVE_MILLIS = 2000 };

#define FUNCTIONS(X)                                                                               \
  X(rdma_create_event_channel) X(rdma_destroy_event_channel) X(rdma_create_id) X(rdma_destroy_id)  \
  X(rdma_set_option) X(rdma_bind_addr) X(rdma_listen) X(rdma_get_src_port) X(rdma_resolve_addr)    \
  X(rdma_resolve_route) X(rdma_connect) X(rdma_accept) X(rdma_get_cm_event) X(rdma_ack_cm_event)

#define DECLARE(name) __typeof__(name) *name;
static struct { FUNCTIONS(DECLARE) } lib;

MANAGER(jstring, openLibrary, jstring name) {
  const char *path = (*env)->GetStringUTFChars(env, name, NULL);
  if (!path) return NULL; /* OutOfMemoryError is pending */
  void *library = dlopen(path, RTLD_NOW);
  (*env)->ReleaseStringUTFChars(env, name, path);
  if (!library) return (*env)->NewStringUTF(env, dlerror());
#define RESOLVE(name) if (!(lib.name = dlsym(library, #name))) return (*env)->NewStringUTF(env, "it has no " #name);
  FUNCTIONS(RESOLVE)
  return NULL;
}

static int outcome(int result) { return result ? failure() : 0; }

union address { struct sockaddr any; struct sockaddr_in v4; struct sockaddr_in6 v6; };

static union address address_of(jlong high, jlong low, jint port) {
  if (high == 0 && (uint64_t)low >> 32 == 0xFFFF)
    return (union address){.v4 = {.sin_family = AF_INET, .sin_port = htobe16(port), .sin_addr = {htobe32(low)}}};
  union address address = {.v6 = {.sin6_family = AF_INET6, .sin6_port = htobe16(port)}};
  uint64_t halves[] = {htobe64(high), htobe64(low)};
  memcpy(&address.v6.sin6_addr, halves, sizeof halves);
  return address;
}

MANAGER(jlong, createChannel) {
  struct rdma_event_channel *channel = lib.rdma_create_event_channel();
  if (!channel) return failure();
  if (!never_block(channel->fd)) return HANDLE(channel);
  int error = failure();
  lib.rdma_destroy_event_channel(channel);
  return error;
}

MANAGER(void, destroyChannel, jlong channel) { lib.rdma_destroy_event_channel(POINTER(channel)); }

MANAGER(jlong, createId, jlong channel, jint traffic_class) {
  struct rdma_cm_id *id;
  uint8_t tos = traffic_class;
  if (lib.rdma_create_id(POINTER(channel), &id, NULL, RDMA_PS_TCP)) return failure();
  int error = tos ? outcome(lib.rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &tos, sizeof tos)) : 0;
  if (error) lib.rdma_destroy_id(id);
  return error ? error : HANDLE(id);
}

MANAGER(void, destroyId, jlong id) { lib.rdma_destroy_id(POINTER(id)); }

MANAGER(jstring, deviceOf, jlong handle) {
  struct rdma_cm_id *id = POINTER(handle);
  return (*env)->NewStringUTF(env, id->verbs ? id->verbs->device->name : "no device");
}

MANAGER(jint, listen, jlong id, jlong high, jlong low) {
  union address local = address_of(high, low, 0);
  if (lib.rdma_bind_addr(POINTER(id), &local.any) || lib.rdma_listen(POINTER(id), BACKLOG)) return failure();
  return be16toh(lib.rdma_get_src_port(POINTER(id)));
}

MANAGER(jint, resolveAddress, jlong id, jlong high, jlong low, jlong peer_high, jlong peer_low, jint peer_port) {
  union address local = address_of(high, low, 0), peer = address_of(peer_high, peer_low, peer_port);
  return outcome(lib.rdma_resolve_addr(POINTER(id), &local.any, &peer.any, RESOLVE_MILLIS));
}

MANAGER(jint, resolveRoute, jlong id) { return outcome(lib.rdma_resolve_route(POINTER(id), RESOLVE_MILLIS)); }

MANAGER(jint, connect, jlong id, jint pair, jint reads, jlong token) {
  struct rdma_conn_param terms = {
      .qp_num = pair, .initiator_depth = reads, .responder_resources = reads,
      .private_data = &token, .private_data_len = sizeof token};
  return outcome(lib.rdma_connect(POINTER(id), &terms));
}

MANAGER(jint, accept, jlong id, jint pair, jint reads) {
  struct rdma_conn_param terms = {.qp_num = pair, .initiator_depth = reads, .responder_resources = reads};
  return outcome(lib.rdma_accept(POINTER(id), &terms));
}

MANAGER(jint, takeEvent, jlong handle, jint wait_millis, jlongArray out) {
  struct rdma_event_channel *channel = POINTER(handle);
  struct rdma_cm_event *event;
  poll(&(struct pollfd){.fd = channel->fd, .events = POLLIN}, 1, wait_millis);
  if (lib.rdma_get_cm_event(channel, &event)) return failure();
  jlong values[] = {HANDLE(event->id), event->status, 0};
  int type = event->event;
  if (type == RDMA_CM_EVENT_CONNECT_REQUEST && event->param.conn.private_data_len >= sizeof values[2])
    memcpy(&values[2], event->param.conn.private_data, sizeof values[2]);
  lib.rdma_ack_cm_event(event);
  (*env)->SetLongArrayRegion(env, out, 0, 3, values);
  return type;
}

#endif
