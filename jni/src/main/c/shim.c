/* The native half of NativeShim. Shim.java documents each function. */
#include "shim.h"

#include <ifaddrs.h>
#include <infiniband/verbs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netpacket/packet.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "io_ringcall_jni_internal_ShimLayout.h"
#include "io_ringcall_jni_internal_NativeShim.h"

#define LAYOUT(name) io_ringcall_jni_internal_ShimLayout_##name
#define SHIM(type, name, ...) NATIVE(NativeShim, type, name, ##__VA_ARGS__)

enum { CHAIN = 32, BATCH = LAYOUT(POLL_BATCH) };

struct work { uint64_t id, address, remote_address; uint32_t length, local_key, remote_key, immediate, flags, unused; };
struct completion { uint64_t id; uint32_t status, length, immediate, is_write; };
_Static_assert(sizeof(struct work) == LAYOUT(WORK_BYTES), "see ShimLayout.java");
_Static_assert(sizeof(struct completion) == LAYOUT(COMPLETION_BYTES), "see ShimLayout.java");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Java writes little-endian records");

struct device { struct ibv_context *context; struct ibv_comp_channel *channel; };
struct queues { struct ibv_cq *receives, *sends; struct completion *out; };
struct pair { struct ibv_qp *qp; const struct work *receives, *sends; int max_inline; };

/* ---- The library. Post, poll and arm are inline functions of the header. ---- */

#define FUNCTIONS(X)                                                                          \
  X(ibv_get_device_list, "1.1") X(ibv_free_device_list, "1.1") X(ibv_get_device_name, "1.1")  \
  X(ibv_open_device, "1.1") X(ibv_close_device, "1.1") X(ibv_query_device, "1.1")             \
  X(ibv_query_port, "1.1") X(_ibv_query_gid_table, "1.11") X(ibv_get_async_event, "1.1")      \
  X(ibv_ack_async_event, "1.1") X(ibv_create_comp_channel, "1.0")                             \
  X(ibv_destroy_comp_channel, "1.0") X(ibv_create_cq, "1.1") X(ibv_destroy_cq, "1.1")         \
  X(ibv_get_cq_event, "1.1") X(ibv_ack_cq_events, "1.1") X(ibv_alloc_pd, "1.1")               \
  X(ibv_dealloc_pd, "1.1") X(ibv_reg_mr_iova2, "1.8") X(ibv_dereg_mr, "1.1")                  \
  X(ibv_create_qp, "1.1") X(ibv_modify_qp, "1.1") X(ibv_destroy_qp, "1.1")               \
  X(ibv_query_pkey, "1.1")

#undef ibv_query_port
#define DECLARE(name, version) __typeof__(name) *name;
static struct { FUNCTIONS(DECLARE) } lib;

/* A stand-in library may have no symbol versions. */
static void *find(void *library, const char *name, const char *version) {
  void *function = dlvsym(library, name, version);
  return function ? function : dlsym(library, name);
}

SHIM(jint, abi) { return LAYOUT(ABI); }

SHIM(jstring, openLibrary, jstring name) {
  const char *path = (*env)->GetStringUTFChars(env, name, NULL);
  if (!path) return NULL; /* OutOfMemoryError is pending */
  void *library = dlopen(path, RTLD_NOW);
  (*env)->ReleaseStringUTFChars(env, name, path);
  if (!library) return (*env)->NewStringUTF(env, dlerror());
#define RESOLVE(name, version)                                  \
  if (!(lib.name = find(library, #name, "IBVERBS_" version)))   \
    return (*env)->NewStringUTF(env, "it has no " #name ", so it is older than version 32");
  FUNCTIONS(RESOLVE)
  /* Fails if another library has registered memory first. Our own mappings do not depend on it. */
  int (*fork_init)(void) = find(library, "ibv_fork_init", "IBVERBS_1.1");
  if (fork_init) fork_init();
  return NULL;
}

SHIM(jstring, errorText, jint number) {
  char text[128];
  return (*env)->NewStringUTF(env, strerror_r(number, text, sizeof text));
}

SHIM(jlong, lockedMemoryLimit) {
  struct rlimit limit;
  return getrlimit(RLIMIT_MEMLOCK, &limit) || limit.rlim_cur > INT64_MAX ? INT64_MAX : (jlong)limit.rlim_cur;
}

/* ---- Network interfaces ---- */

/* An iWARP port's GID begins with its MAC address, and an IPoIB hardware address ends with the GID. */
static int read_gid(const struct sockaddr *address, union ibv_gid *gid) {
  enum { MAC_BYTES = 6, IPOIB_BYTES = 20 };
  *gid = (union ibv_gid){0};
  if (address->sa_family == AF_INET) {
    gid->raw[10] = gid->raw[11] = 0xFF;
    memcpy(&gid->raw[12], &((const struct sockaddr_in *)address)->sin_addr, sizeof(struct in_addr));
  } else if (address->sa_family == AF_INET6) {
    memcpy(gid, &((const struct sockaddr_in6 *)address)->sin6_addr, sizeof *gid);
  } else if (address->sa_family == AF_PACKET) {
    int length = ((const struct sockaddr_ll *)address)->sll_halen;
    const char *bytes = (const char *)address + offsetof(struct sockaddr_ll, sll_addr); /* may outrun the struct */
    if (length == MAC_BYTES) memcpy(gid, bytes, MAC_BYTES);
    else if (length == IPOIB_BYTES) memcpy(gid, bytes + IPOIB_BYTES - sizeof *gid, sizeof *gid);
    else return 0;
  } else {
    return 0;
  }
  return 1;
}

SHIM(jint, listAddresses, jlongArray out) {
  int count = 0, room = (*env)->GetArrayLength(env, out) / 4;
  struct ifaddrs *all;
  union ibv_gid gid;
  if (getifaddrs(&all)) return failure();
  for (struct ifaddrs *each = all; each; each = each->ifa_next) {
    if (!each->ifa_addr || !read_gid(each->ifa_addr, &gid) || count++ >= room) continue;
    jlong values[] = {if_nametoindex(each->ifa_name), each->ifa_addr->sa_family == AF_PACKET,
                      be64toh(gid.global.subnet_prefix), be64toh(gid.global.interface_id)};
    (*env)->SetLongArrayRegion(env, out, (count - 1) * 4, 4, values);
  }
  freeifaddrs(all);
  return count;
}

/* ---- Devices ---- */

SHIM(jint, listDevices, jobjectArray names) {
  int count = 0, room = (*env)->GetArrayLength(env, names);
  struct ibv_device **list = lib.ibv_get_device_list(NULL);
  if (!list) return failure();
  for (; list[count] && count < room; count++) {
    jstring name = (*env)->NewStringUTF(env, lib.ibv_get_device_name(list[count]));
    if (!name) break;
    (*env)->SetObjectArrayElement(env, names, count, name);
    (*env)->DeleteLocalRef(env, name);
    if ((*env)->ExceptionCheck(env)) break;
  }
  lib.ibv_free_device_list(list);
  return count;
}

static struct ibv_context *open_named(const char *name) {
  struct ibv_device **list = lib.ibv_get_device_list(NULL), **each = list;
  if (!list) return NULL;
  while (*each && strcmp(lib.ibv_get_device_name(*each), name)) each++;
  struct ibv_context *context = *each ? lib.ibv_open_device(*each) : NULL;
  int error = *each ? errno : ENODEV;
  lib.ibv_free_device_list(list);
  errno = error;
  return context;
}

static void close_device(struct device *device) {
  if (device->channel) lib.ibv_destroy_comp_channel(device->channel);
  if (device->context) lib.ibv_close_device(device->context);
  free(device);
}

SHIM(jlong, openDevice, jstring name) {
  const char *text = (*env)->GetStringUTFChars(env, name, NULL);
  if (!text) return -ENOMEM;
  struct device *device = calloc(1, sizeof *device);
  int opened = device && (device->context = open_named(text)) &&
               (device->channel = lib.ibv_create_comp_channel(device->context)) &&
               !never_block(device->channel->fd) && !never_block(device->context->async_fd);
  jlong result = opened ? HANDLE(device) : failure();
  if (!opened && device) close_device(device);
  (*env)->ReleaseStringUTFChars(env, name, text);
  return result;
}

SHIM(void, closeDevice, jlong handle) { close_device(POINTER(handle)); }

SHIM(jint, queryDevice, jlong handle, jintArray out) {
  struct device *device = POINTER(handle);
  struct ibv_device_attr attr = {0};
  int error = lib.ibv_query_device(device->context, &attr);
  jint values[] = {attr.phys_port_cnt, attr.max_cqe, attr.max_qp_wr, device->channel->fd, device->context->async_fd,
                   device->context->device->transport_type, device->context->num_comp_vectors,
                   attr.max_qp_rd_atom < attr.max_qp_init_rd_atom ? attr.max_qp_rd_atom : attr.max_qp_init_rd_atom};
  (*env)->SetIntArrayRegion(env, out, 0, 8, values);
  return -error;
}

SHIM(jint, queryPort, jlong handle, jint port, jintArray out) {
  struct device *device = POINTER(handle);
  struct ibv_port_attr attr = {0}; /* the exported function fills only its older, shorter part */
  int error = lib.ibv_query_port(device->context, port, (struct _compat_ibv_port_attr *)&attr);
  jint values[] = {attr.state, 128 << attr.active_mtu, attr.link_layer == IBV_LINK_LAYER_ETHERNET, attr.gid_tbl_len,
                   attr.lid, !!(attr.flags & IBV_QPF_GRH_REQUIRED), attr.pkey_tbl_len};
  (*env)->SetIntArrayRegion(env, out, 0, 7, values);
  return -error;
}

SHIM(jint, queryPartitionKey, jlong handle, jint port, jint index) {
  struct device *device = POINTER(handle);
  __be16 key;
  return lib.ibv_query_pkey(device->context, port, index, &key) ? failure() : be16toh(key);
}

SHIM(jint, queryGids, jlong handle, jlongArray out) {
  struct device *device = POINTER(handle);
  size_t room = (*env)->GetArrayLength(env, out) / 6;
  struct ibv_gid_entry *entries = calloc(room, sizeof *entries);
  if (!entries) return -ENOMEM;
  ssize_t count = lib._ibv_query_gid_table(device->context, entries, room, 0, sizeof *entries);
  for (ssize_t i = 0; i < count; i++) {
    struct ibv_gid_entry *entry = &entries[i];
    jlong values[] = {entry->port_num, entry->gid_index, entry->gid_type,
                      be64toh(entry->gid.global.subnet_prefix), be64toh(entry->gid.global.interface_id),
                      entry->ndev_ifindex};
    (*env)->SetLongArrayRegion(env, out, i * 6, 6, values);
  }
  free(entries);
  return count;
}

SHIM(jint, takeEvent, jlong handle, jlongArray subject) {
  struct device *device = POINTER(handle);
  struct ibv_async_event event;
  if (lib.ibv_get_async_event(device->context, &event)) return failure();
  jlong value = 0;
  switch (event.event_type) {
    case IBV_EVENT_CQ_ERR:
      value = HANDLE(event.element.cq->cq_context) & ~LAYOUT(SEND_QUEUE_BIT);
      break;
    case IBV_EVENT_QP_FATAL: case IBV_EVENT_QP_REQ_ERR: case IBV_EVENT_QP_ACCESS_ERR:
      value = event.element.qp->qp_num;
      break;
    case IBV_EVENT_PORT_ACTIVE: case IBV_EVENT_PORT_ERR:
      value = event.element.port_num;
      break;
    default:
      break;
  }
  int type = event.event_type;
  lib.ibv_ack_async_event(&event);
  (*env)->SetLongArrayRegion(env, subject, 0, 1, &value);
  return type;
}

/* ---- Memory ---- */

SHIM(jobject, map, jint length) {
  void *memory = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return NULL;
  madvise(memory, length, MADV_DONTFORK);
  jobject buffer = (*env)->NewDirectByteBuffer(env, memory, length);
  if (!buffer) munmap(memory, length);
  return buffer;
}

SHIM(jlong, address, jobject buffer) { return HANDLE((*env)->GetDirectBufferAddress(env, buffer)); }
SHIM(void, discard, jlong address, jint length) { madvise(POINTER(address), length, MADV_DONTNEED); }
SHIM(void, unmap, jlong address, jint length) { munmap(POINTER(address), length); }

SHIM(jlong, createDomain, jlong handle) {
  struct device *device = POINTER(handle);
  struct ibv_pd *domain = lib.ibv_alloc_pd(device->context);
  return domain ? HANDLE(domain) : failure();
}

SHIM(void, destroyDomain, jlong domain) { lib.ibv_dealloc_pd(POINTER(domain)); }

SHIM(jlong, register, jlong domain, jlong address, jint length, jlong iova, jint access) {
  struct ibv_mr *region = lib.ibv_reg_mr_iova2(POINTER(domain), POINTER(address), length, iova, access);
  return region ? HANDLE(region) : failure();
}

SHIM(jint, localKey, jlong region) { return ((struct ibv_mr *)POINTER(region))->lkey; }
SHIM(jint, remoteKey, jlong region) { return ((struct ibv_mr *)POINTER(region))->rkey; }
SHIM(void, deregister, jlong region) { lib.ibv_dereg_mr(POINTER(region)); }

/* ---- Completion queues ---- */

static void destroy_queues(struct queues *queues) {
  if (queues->sends) lib.ibv_destroy_cq(queues->sends);
  if (queues->receives) lib.ibv_destroy_cq(queues->receives);
  free(queues);
}

SHIM(jlong, createQueues, jlong handle, jint capacity, jint vector, jlong out) {
  struct device *device = POINTER(handle);
  struct queues *queues = calloc(1, sizeof *queues);
  if (!queues) return -ENOMEM;
  queues->out = POINTER(out);
  void *send_tag = POINTER(HANDLE(queues) | LAYOUT(SEND_QUEUE_BIT));
  if ((queues->receives = lib.ibv_create_cq(device->context, capacity, queues, device->channel, vector)) &&
      (queues->sends = lib.ibv_create_cq(device->context, capacity, send_tag, device->channel, vector)))
    return HANDLE(queues);
  int error = failure();
  destroy_queues(queues);
  return error;
}

SHIM(void, destroyQueues, jlong handle) { destroy_queues(POINTER(handle)); }

static void copy_out(struct completion *out, const struct ibv_wc *wc, int count) {
  for (; count > 0; count--, wc++, out++) {
    *out = (struct completion){.id = wc->wr_id, .status = wc->status};
    if (wc->status != IBV_WC_SUCCESS) continue; /* the other fields are junk */
    out->length = wc->byte_len;
    out->is_write = wc->opcode == IBV_WC_RECV_RDMA_WITH_IMM && (wc->wc_flags & IBV_WC_WITH_IMM);
    out->immediate = out->is_write ? be32toh(wc->imm_data) : 0;
  }
}

SHIM(jint, poll, jlong handle, jboolean sends_regardless) {
  struct queues *queues = POINTER(handle);
  struct ibv_wc received[BATCH], sent[BATCH];
  int receives = ibv_poll_cq(queues->receives, BATCH, received);
  if (receives == 0 && !sends_regardless) return 0;
  int sends = ibv_poll_cq(queues->sends, BATCH, sent);
  if (receives < 0 || sends < 0) return -EIO;
  copy_out(queues->out, sent, sends);
  copy_out(queues->out + sends, received, receives);
  return sends + receives;
}

SHIM(jint, arm, jlong handle, jboolean sends, jboolean errors_only) {
  struct queues *queues = POINTER(handle);
  return -abs(ibv_req_notify_cq(sends ? queues->sends : queues->receives, errors_only));
}

SHIM(jlong, takeNotification, jlong handle) {
  struct device *device = POINTER(handle);
  struct ibv_cq *cq;
  void *tag;
  if (lib.ibv_get_cq_event(device->channel, &cq, &tag)) return 0;
  lib.ibv_ack_cq_events(cq, 1); /* at once: it costs far less than the wake-up did */
  return HANDLE(tag);
}

/* ---- Queue pairs ---- */

SHIM(jlong, createPair, jlong domain, jlong queues_handle, jboolean reliable, jint receive_depth,
     jint send_depth, jint max_inline, jlong work) {
  struct queues *queues = POINTER(queues_handle);
  struct ibv_qp_init_attr attr = {
      .qp_type = reliable ? IBV_QPT_RC : IBV_QPT_UC, .recv_cq = queues->receives, .send_cq = queues->sends,
      .cap = {.max_recv_wr = receive_depth, .max_send_wr = send_depth, .max_recv_sge = 1, .max_send_sge = 1,
              .max_inline_data = max_inline}};
  struct pair *pair = calloc(1, sizeof *pair);
  if (!pair) return -ENOMEM;
  pair->receives = POINTER(work);
  pair->sends = pair->receives + receive_depth;
  errno = 0; /* some providers refuse without setting it */
  pair->qp = lib.ibv_create_qp(POINTER(domain), &attr);
  pair->max_inline = attr.cap.max_inline_data;
  if (pair->qp) return HANDLE(pair);
  int error = failure();
  free(pair);
  return error;
}

static struct ibv_qp *qp_of(jlong handle) { return ((struct pair *)POINTER(handle))->qp; }

SHIM(jint, pairNumber, jlong handle) { return qp_of(handle)->qp_num; }

SHIM(jint, grantedInline, jlong handle) { return ((struct pair *)POINTER(handle))->max_inline; }

SHIM(void, destroyPair, jlong handle) {
  lib.ibv_destroy_qp(qp_of(handle));
  free(POINTER(handle));
}

SHIM(jint, initialise, jlong handle, jint port, jint partition_index, jint access) {
  struct ibv_qp *qp = qp_of(handle);
  struct ibv_qp_attr attr = {
      .qp_state = IBV_QPS_INIT, .port_num = port, .pkey_index = partition_index, .qp_access_flags = access};
  int mask = IBV_QP_STATE | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
  if (qp->context->device->transport_type != IBV_TRANSPORT_IWARP) mask |= IBV_QP_PKEY_INDEX;
  return -lib.ibv_modify_qp(qp, &attr, mask);
}

SHIM(jint, readyToReceive, jlong handle, jint port, jboolean global, jint gid_index, jlong gid_high, jlong gid_low,
     jint peer_lid, jint peer_pair, jint peer_psn, jint mtu, jint traffic_class, jint service_level, jint rnr_timer,
     jint reads) {
  struct ibv_qp *qp = qp_of(handle);
  struct ibv_qp_attr attr = {
      .qp_state = IBV_QPS_RTR, .path_mtu = __builtin_ctz(mtu) - 7, .dest_qp_num = peer_pair, .rq_psn = peer_psn,
      .min_rnr_timer = rnr_timer, .max_dest_rd_atomic = reads,
      .ah_attr = {.is_global = global, .dlid = peer_lid, .port_num = port, .sl = service_level,
                  .grh = {.dgid.global = {htobe64(gid_high), htobe64(gid_low)}, .sgid_index = gid_index,
                          .hop_limit = 255, .traffic_class = traffic_class}}};
  int mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
  if (qp->qp_type == IBV_QPT_RC) mask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
  return -lib.ibv_modify_qp(qp, &attr, mask);
}

SHIM(jint, readyToSend, jlong handle, jint psn, jint timeout, jint retries, jint rnr_retries, jint reads) {
  struct ibv_qp *qp = qp_of(handle);
  struct ibv_qp_attr attr = {
      .qp_state = IBV_QPS_RTS, .sq_psn = psn, .timeout = timeout, .retry_cnt = retries, .rnr_retry = rnr_retries,
      .max_rd_atomic = reads};
  int mask = IBV_QP_STATE | IBV_QP_SQ_PSN;
  if (qp->qp_type == IBV_QPT_RC) mask |= IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_TIMEOUT;
  return -lib.ibv_modify_qp(qp, &attr, mask);
}

static struct ibv_sge sge_of(const struct work *work) {
  return (struct ibv_sge){.addr = work->address, .length = work->length, .lkey = work->local_key};
}

static int post_receives(struct ibv_qp *qp, const struct work *work, int count) {
  struct ibv_sge sge[CHAIN];
  struct ibv_recv_wr wr[CHAIN], *bad;
  for (int i = 0; i < count; i++, work++) {
    sge[i] = sge_of(work);
    wr[i] = (struct ibv_recv_wr){
        .wr_id = work->id, .next = i + 1 < count ? &wr[i + 1] : NULL, .sg_list = &sge[i], .num_sge = work->length > 0};
  }
  return ibv_post_recv(qp, wr, &bad);
}

static int post_sends(struct ibv_qp *qp, const struct work *work, int count) {
  struct ibv_sge sge[CHAIN];
  struct ibv_send_wr wr[CHAIN], *bad;
  for (int i = 0; i < count; i++, work++) {
    sge[i] = sge_of(work);
    wr[i] = (struct ibv_send_wr){
        .wr_id = work->id, .next = i + 1 < count ? &wr[i + 1] : NULL, .sg_list = &sge[i], .num_sge = work->length > 0,
        .opcode = work->flags & LAYOUT(OPCODE_MASK), .send_flags = work->flags >> LAYOUT(SEND_FLAGS_SHIFT),
        .imm_data = htobe32(work->immediate),
        .wr.rdma = {.remote_addr = work->remote_address, .rkey = work->remote_key}};
  }
  return ibv_post_send(qp, wr, &bad);
}

static int chain(int left) { return left < CHAIN ? left : CHAIN; }

SHIM(jint, post, jlong handle, jint receives, jint sends) {
  struct pair *pair = POINTER(handle);
  int error = 0;
  for (int at = 0; !error && at < receives; at += CHAIN) error = post_receives(pair->qp, pair->receives + at, chain(receives - at));
  for (int at = 0; !error && at < sends; at += CHAIN) error = post_sends(pair->qp, pair->sends + at, chain(sends - at));
  return -abs(error);
}
