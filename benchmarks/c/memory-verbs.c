/* A stand-in for libibverbs, for measuring only: reliable RDMA writes between the processes that
 * share the folder $MEMORY_VERBS_DIR. It has what roce:// uses, and refuses the rest.
 *
 * Each queue pair has an inbox, a file that both ends map. A post copies the bytes into the peer's
 * inbox; the peer's poll copies them on into its registered memory. Neither makes a system call,
 * except that a post to an armed queue writes to the FIFO that is its completion channel.
 *
 * A device's objects belong to one thread, but any thread may connect a queue pair. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#undef ibv_query_port

enum { LINE = 64, CELL_BYTES = 104, CELLS = 4096, REGIONS = 4, MAX_DEPTH = 4096, MAX_COMPLETIONS = 1 << 18 };

/* A piece of a write. The stamp travels with the bytes, so a short write moves only these two lines. */
struct cell {
  _Alignas(2 * LINE) _Atomic uint32_t stamp; /* the cell's number, counted from 1 */
  uint16_t length, notifies;
  uint32_t key, address, immediate, write_length;
  char bytes[CELL_BYTES];
};
_Static_assert(sizeof(struct cell) == 2 * LINE, "a cell is a pair of cache lines");

struct inbox {
  _Alignas(2 * LINE) _Atomic uint32_t armed; /* changes only round a sleep */
  uint32_t channel, queue;                   /* whom to wake */
  _Alignas(2 * LINE) _Atomic uint32_t taken; /* the sender reads it once a lap */
  struct cell cells[CELLS];
};

struct region { struct ibv_mr mr; uint64_t iova; unsigned access; };
struct domain { struct ibv_pd pd; struct region regions[REGIONS]; };
struct channel { struct ibv_comp_channel base; uint32_t number; struct queue *queues; };

/* Receives are found in the inboxes of its pairs. Only finished sends are stored. */
struct queue {
  struct ibv_cq cq;
  struct queue *next;
  struct pair *pairs;
  bool armed;
  uint32_t head, tail, mask;
  struct ibv_wc sends[];
};

struct pair {
  struct ibv_qp qp;
  struct pair *next;
  struct inbox *inbox, *_Atomic peer;
  int peer_channel;
  uint32_t taken, sent, seen_taken, receives_head, receives_tail;
  uint64_t receives[MAX_DEPTH];
};

static struct ibv_device device = {.name = "memory0"};

static void *refuse(int error) {
  errno = error;
  return NULL;
}

/* ---- Files ---- */

static const char *path_of(const char *kind, uint32_t number) {
  static _Thread_local char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s-%u", getenv("MEMORY_VERBS_DIR"), kind, number);
  return path;
}

/* Makes a file or FIFO under the first number that no process has taken. 0 is a failure. */
static uint32_t create_numbered(const char *kind, mode_t type) {
  static _Atomic uint32_t last;
  uint32_t number;
  while (mknod(path_of(kind, number = ++last), type | 0600, 0))
    if (errno != EEXIST) return 0;
  return number;
}

/* For reading too, so that waking a dead peer raises no signal. */
static int open_channel(uint32_t number) { return open(path_of("channel", number), O_RDWR | O_NONBLOCK | O_CLOEXEC); }

static struct inbox *map_inbox(uint32_t number) {
  int fd = open(path_of("inbox", number), O_RDWR | O_CLOEXEC);
  if (fd < 0) return NULL;
  void *memory = ftruncate(fd, sizeof(struct inbox))
                     ? MAP_FAILED
                     : mmap(NULL, sizeof(struct inbox), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
  close(fd);
  return memory == MAP_FAILED ? NULL : memory;
}

/* ---- Post, poll and arm ---- */

static char *locate(struct pair *pair, uint32_t key, uint64_t address, uint32_t length, unsigned access) {
  if (key - 1 >= REGIONS) return NULL;
  struct region *region = &((struct domain *)pair->qp.pd)->regions[key - 1];
  uint64_t offset = address - region->iova;
  bool allowed = (region->access & access) == access && offset <= region->mr.length && length <= region->mr.length - offset;
  return allowed ? (char *)region->mr.addr + offset : NULL;
}

static int notify(int channel, uint32_t queue) { return write(channel, &queue, sizeof queue) < 0 ? errno : 0; }

static int complete_send(struct pair *pair, uint64_t id) {
  struct queue *queue = (struct queue *)pair->qp.send_cq;
  if (queue->tail - queue->head > queue->mask) return ENOMEM;
  queue->sends[queue->tail++ & queue->mask] = (struct ibv_wc){.wr_id = id, .opcode = IBV_WC_RDMA_WRITE};
  if (!queue->armed) return 0;
  queue->armed = false;
  return notify(queue->cq.channel->fd, queue->cq.handle);
}

static int send_one(struct pair *pair, struct inbox *peer, const struct ibv_send_wr *wr) {
  bool notifies = wr->opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
  if ((!notifies && wr->opcode != IBV_WR_RDMA_WRITE) || wr->num_sge > 1 || wr->wr.rdma.remote_addr > UINT32_MAX) return EINVAL;
  uint32_t length = wr->num_sge ? wr->sg_list->length : 0, cells = length ? (length - 1) / CELL_BYTES + 1 : 1;
  const char *bytes = length ? locate(pair, wr->sg_list->lkey, wr->sg_list->addr, length, 0) : "";
  if (!bytes) return EINVAL;
  if (pair->sent + cells - pair->seen_taken > CELLS) {
    pair->seen_taken = atomic_load_explicit(&peer->taken, memory_order_acquire);
    if (pair->sent + cells - pair->seen_taken > CELLS) return ENOMEM;
  }
  for (uint32_t at = 0; cells--; at += CELL_BYTES) {
    struct cell *cell = &peer->cells[pair->sent % CELLS];
    uint32_t part = cells ? CELL_BYTES : length - at;
    memcpy(cell->bytes, bytes + at, part);
    cell->length = part;
    cell->notifies = notifies && !cells;
    cell->key = wr->wr.rdma.rkey;
    cell->address = wr->wr.rdma.remote_addr + at;
    cell->immediate = wr->imm_data;
    cell->write_length = length;
    atomic_store_explicit(&cell->stamp, ++pair->sent, memory_order_release);
  }
  return wr->send_flags & IBV_SEND_SIGNALED ? complete_send(pair, wr->wr_id) : 0;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad) {
  struct pair *pair = (struct pair *)qp;
  struct inbox *peer = pair->peer;
  int error = peer ? 0 : EINVAL;
  for (; wr && !error; wr = wr->next) error = send_one(pair, peer, *bad = wr);
  /* With the fence in arm: either we see the flag, or the peer's last poll sees the cells. */
  atomic_thread_fence(memory_order_seq_cst);
  if (!error && peer->armed && atomic_exchange(&peer->armed, 0)) error = notify(pair->peer_channel, peer->queue);
  return error;
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad) {
  struct pair *pair = (struct pair *)qp;
  for (; (*bad = wr); wr = wr->next) {
    if (pair->receives_tail - pair->receives_head == MAX_DEPTH) return ENOMEM;
    pair->receives[pair->receives_tail++ % MAX_DEPTH] = wr->wr_id;
  }
  return 0;
}

/* A write waits in the inbox until a receive is posted, as a card would send it again. */
static int receive(struct pair *pair, int room, struct ibv_wc *wc) {
  int count = 0;
  while (count < room && pair->receives_head != pair->receives_tail && pair->peer) {
    struct cell *cell = &pair->inbox->cells[pair->taken % CELLS];
    __builtin_prefetch((char *)cell + LINE); /* so that the two lines travel together */
    if (atomic_load_explicit(&cell->stamp, memory_order_acquire) != pair->taken + 1) break;
    char *target = locate(pair, cell->key, cell->address, cell->length, IBV_ACCESS_REMOTE_WRITE);
    if (target) memcpy(target, cell->bytes, cell->length);
    bool denied = cell->length && !target;
    if (cell->notifies || denied)
      wc[count++] = (struct ibv_wc){
          .wr_id = pair->receives[pair->receives_head++ % MAX_DEPTH], .status = denied ? IBV_WC_LOC_ACCESS_ERR : IBV_WC_SUCCESS,
          .opcode = IBV_WC_RECV_RDMA_WITH_IMM, .wc_flags = IBV_WC_WITH_IMM, .imm_data = cell->immediate,
          .byte_len = cell->write_length};
    atomic_store_explicit(&pair->inbox->taken, ++pair->taken, memory_order_release);
  }
  return count;
}

static int poll_cq(struct ibv_cq *cq, int room, struct ibv_wc *wc) {
  struct queue *queue = (struct queue *)cq;
  int count = 0;
  while (count < room && queue->head != queue->tail) wc[count++] = queue->sends[queue->head++ & queue->mask];
  for (struct pair *pair = queue->pairs; pair; pair = pair->next) count += receive(pair, room - count, wc + count);
  return count;
}

static int arm(struct ibv_cq *cq, int solicited_only) {
  struct queue *queue = (struct queue *)cq;
  if (solicited_only) return 0; /* nothing is solicited, and a send fails in its post or not at all */
  queue->armed = true;
  for (struct pair *pair = queue->pairs; pair; pair = pair->next) pair->inbox->armed = 1;
  atomic_thread_fence(memory_order_seq_cst);
  return 0;
}

/* ---- The device ---- */

struct ibv_device **ibv_get_device_list(int *count) {
  static struct ibv_device *list[] = {&device, NULL};
  bool present = getenv("MEMORY_VERBS_DIR");
  if (count) *count = present;
  return list + !present;
}

void ibv_free_device_list(struct ibv_device **list) { (void)list; }
const char *ibv_get_device_name(struct ibv_device *which) { return which->name; }

struct ibv_context *ibv_open_device(struct ibv_device *which) {
  struct ibv_context *context = malloc(sizeof *context);
  if (!context) return NULL;
  *context = (struct ibv_context){
      .device = which, .async_fd = eventfd(0, EFD_CLOEXEC),
      .ops = {.poll_cq = poll_cq, .req_notify_cq = arm, .post_send = post_send, .post_recv = post_recv}};
  if (context->async_fd >= 0) return context;
  free(context);
  return NULL;
}

int ibv_close_device(struct ibv_context *context) {
  close(context->async_fd);
  free(context);
  return 0;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr) {
  (void)context;
  *attr = (struct ibv_device_attr){.phys_port_cnt = 1, .max_cqe = MAX_COMPLETIONS, .max_qp_wr = MAX_DEPTH};
  return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *older_attr) {
  (void)context;
  struct ibv_port_attr *attr = (struct ibv_port_attr *)older_attr;
  attr->state = IBV_PORT_ACTIVE;
  attr->active_mtu = IBV_MTU_4096;
  attr->link_layer = IBV_LINK_LAYER_ETHERNET;
  attr->gid_tbl_len = 1;
  return port == 1 ? 0 : EINVAL;
}

int ibv_query_pkey(struct ibv_context *context, uint8_t port, int index, __be16 *key) {
  (void)context, (void)port, (void)index, (void)key;
  errno = EOPNOTSUPP;
  return -1;
}

ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries, size_t room, uint32_t flags, size_t size) {
  (void)context;
  if (!room || flags || size != sizeof *entries) return -EINVAL;
  *entries = (struct ibv_gid_entry){
      .gid.raw = {[10] = 0xff, 0xff, 127, 0, 0, 1}, .port_num = 1, .gid_type = IBV_GID_TYPE_ROCE_V2};
  return 1;
}

int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event) {
  (void)context, (void)event;
  errno = EAGAIN;
  return -1;
}

void ibv_ack_async_event(struct ibv_async_event *event) { (void)event; }

/* ---- Completion channels and queues ---- */

int ibv_destroy_comp_channel(struct ibv_comp_channel *base) {
  unlink(path_of("channel", ((struct channel *)base)->number));
  close(base->fd);
  free(base);
  return 0;
}

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context) {
  struct channel *channel = calloc(1, sizeof *channel);
  if (!channel) return NULL;
  channel->number = create_numbered("channel", S_IFIFO);
  channel->base = (struct ibv_comp_channel){.context = context, .fd = open_channel(channel->number)};
  if (channel->base.fd >= 0) return &channel->base;
  int error = errno;
  ibv_destroy_comp_channel(&channel->base);
  return refuse(error);
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int entries, void *tag, struct ibv_comp_channel *base, int vector) {
  static _Atomic uint32_t last;
  if (!base || vector || entries > MAX_COMPLETIONS) return refuse(EINVAL);
  int capacity = 1;
  while (capacity < entries) capacity *= 2;
  struct queue *queue = calloc(1, sizeof *queue + capacity * sizeof *queue->sends);
  if (!queue) return NULL;
  struct channel *channel = (struct channel *)base;
  queue->cq = (struct ibv_cq){.context = context, .channel = base, .cq_context = tag, .handle = ++last, .cqe = capacity};
  queue->mask = capacity - 1;
  queue->next = channel->queues;
  channel->queues = queue;
  return &queue->cq;
}

int ibv_destroy_cq(struct ibv_cq *cq) {
  struct queue **link = &((struct channel *)cq->channel)->queues;
  while (&(*link)->cq != cq) link = &(*link)->next;
  *link = (*link)->next;
  free(cq);
  return 0;
}

/* Passes over the events of a queue that has been destroyed. */
int ibv_get_cq_event(struct ibv_comp_channel *base, struct ibv_cq **cq, void **tag) {
  for (uint32_t handle; read(base->fd, &handle, sizeof handle) == sizeof handle;)
    for (struct queue *queue = ((struct channel *)base)->queues; queue; queue = queue->next)
      if (queue->cq.handle == handle) {
        *cq = &queue->cq;
        *tag = queue->cq.cq_context;
        return 0;
      }
  return -1;
}

void ibv_ack_cq_events(struct ibv_cq *cq, unsigned count) { (void)cq, (void)count; }

/* ---- Memory ---- */

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context) {
  struct ibv_pd *pd = calloc(1, sizeof(struct domain));
  if (pd) pd->context = context;
  return pd;
}

int ibv_dealloc_pd(struct ibv_pd *pd) {
  free(pd);
  return 0;
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *address, size_t length, uint64_t iova, unsigned access) {
  for (uint32_t key = 1; key <= REGIONS; key++) {
    struct region *region = &((struct domain *)pd)->regions[key - 1];
    if (region->mr.addr) continue;
    *region = (struct region){{pd->context, pd, address, length, key, key, key}, iova, access};
    return &region->mr;
  }
  return refuse(ENOMEM);
}

int ibv_dereg_mr(struct ibv_mr *mr) {
  *(struct region *)mr = (struct region){0};
  return 0;
}

/* ---- Queue pairs ---- */

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr) {
  if (attr->qp_type != IBV_QPT_RC) return refuse(EOPNOTSUPP);
  struct pair *pair = calloc(1, sizeof *pair);
  if (!pair) return NULL;
  uint32_t number = create_numbered("inbox", S_IFREG);
  if (!(pair->inbox = map_inbox(number))) {
    free(pair);
    return NULL;
  }
  struct queue *queue = (struct queue *)attr->recv_cq;
  pair->qp = (struct ibv_qp){.context = pd->context, .pd = pd, .send_cq = attr->send_cq, .recv_cq = attr->recv_cq,
                             .qp_num = number, .qp_type = IBV_QPT_RC};
  pair->inbox->channel = ((struct channel *)queue->cq.channel)->number;
  pair->inbox->queue = queue->cq.handle;
  pair->inbox->armed = queue->armed;
  pair->next = queue->pairs;
  queue->pairs = pair;
  return &pair->qp;
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask) {
  struct pair *pair = (struct pair *)qp;
  if (!(mask & IBV_QP_DEST_QPN)) return 0;
  struct inbox *peer = map_inbox(attr->dest_qp_num);
  if (!peer) return errno;
  if ((pair->peer_channel = open_channel(peer->channel)) < 0) {
    munmap(peer, sizeof *peer);
    return EHOSTUNREACH;
  }
  pair->peer = peer;
  return 0;
}

int ibv_destroy_qp(struct ibv_qp *qp) {
  struct pair *pair = (struct pair *)qp, **link = &((struct queue *)qp->recv_cq)->pairs;
  while (*link != pair) link = &(*link)->next;
  *link = pair->next;
  if (pair->peer) {
    munmap(pair->peer, sizeof(struct inbox));
    close(pair->peer_channel);
  }
  munmap(pair->inbox, sizeof(struct inbox));
  unlink(path_of("inbox", qp->qp_num));
  free(pair);
  return 0;
}
