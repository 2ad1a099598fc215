/* A strict test peer for CUDA-Q's cpu_roce and udp device_call channels.
 * CUDA-Q's weaknesses are copied on purpose. See README.md.
 *
 *   cc -O2 -o cudaq-peer cudaq-peer.c -libverbs
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { REQUEST = 0x43555152, RESPONSE = 0x43555153, HEADER = 24, MTU = 4096, MS = 1000000 };
enum { INVALID_ARGUMENT = 1, TIMEOUT = 4, TOO_LARGE = 5, REMOTE_ERROR = 6 };

/* code is the function id in a request and the status in a response. */
struct __attribute__((packed)) frame { uint32_t magic, code, len, id; uint64_t stamp; uint8_t data[]; };
_Static_assert(sizeof(struct frame) == HEADER && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "wire layout");
struct hello { uint32_t qp, rkey, ip; }; /* the rendezvous message, big-endian */

static const char *device, *local_ip, *peer_ip, *handoff, *host = "127.0.0.1", *function = "rpc_increment";
static long port, slots = 64, slot_size = 384, seconds = 60, timeout_ms = 5000, rtr_delay_ms, late_receive_ms, remote_qp = 2;
static long drop_request = -1, drop_reply = -1, delay_reply = -1, delay_ms;
static long frames = 100, interval_us = 120, payload_size = 8;
static volatile sig_atomic_t stopped;

#define DIE(...) (fprintf(stderr, "cudaq-peer: " __VA_ARGS__), fputc('\n', stderr), exit(2))
static void need(bool ok, const char *what) { if (!ok) DIE("%s: %s", what, strerror(errno)); }
static void verb(int error, const char *what) { if (error) DIE("%s: %s", what, strerror(error)); }
static void on_signal(int sig) { stopped = sig; }
static void *zeroed(size_t size) { void *p = calloc(1, size + 1); need(p, "calloc"); return p; }

static int64_t now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000LL * MS + t.tv_nsec;
}
static int64_t after(int64_t ms) { return now() + ms * MS; }
static bool spin(int64_t deadline) { sched_yield(); return !stopped && now() < deadline; }
static bool nap(int64_t deadline) { usleep(1000); return !stopped && now() < deadline; }

static uint32_t function_id(const char *name) {
    uint32_t hash = 2166136261u;
    while (*name) hash = (hash ^ (uint8_t)*name++) * 16777619u;
    return hash;
}

/* Parses a decimal number that runs up to the character `end`. */
static long number(const char *text, char end, long min, long max) {
    char *rest;
    long value = strtol(text, &rest, 10);
    if (rest == text || *rest != end || value < min || value > max) DIE("'%s': want %ld to %ld", text, min, max);
    return value;
}

static uint32_t ipv4(const char *text) {
    struct in_addr a;
    if (inet_pton(AF_INET, text, &a) != 1) DIE("'%s' is not a numeric IPv4 address", text);
    return a.s_addr;
}

/* ---- Transport: two rings, over a UC queue pair or a UDP socket ---- */

static bool roce;
static uint8_t *rx_ring, *tx_ring;
static bool *arrived; /* per receive slot: filled and not yet consumed */
static bool *owed;    /* per slot. Service: a reply waits to be sent. Caller: a void call's reply is unread */
static int udp, gid_index;
static struct sockaddr_in udp_peer;
static struct ibv_qp *qp;
static struct ibv_mr *rx_mr, *tx_mr;
static uint32_t peer_rkey, last_rx_len;

static struct frame *rx(long slot) { return (struct frame *)(rx_ring + slot * slot_size); }
static struct frame *tx(long slot) { return (struct frame *)(tx_ring + slot * slot_size); }
static union ibv_gid gid_of(uint32_t ip) {
    union ibv_gid gid = {.raw = {[10] = 0xff, [11] = 0xff}};
    memcpy(gid.raw + 12, &ip, 4);
    return gid;
}

static void post_receive(long slot) {
    struct ibv_sge sge = {.addr = slot * slot_size, .length = slot_size, .lkey = rx_mr->lkey}; /* iova 0 */
    struct ibv_recv_wr wr = {.sg_list = &sge, .num_sge = 1}, *bad;
    verb(ibv_post_recv(qp, &wr, &bad), "post receive");
}

static void roce_open(void) {
    if (!device || !local_ip) DIE("--device and --local-ip are required");
    if (slots & (slots - 1)) DIE("--slots must be a power of two");
    struct ibv_device **list = ibv_get_device_list(NULL), **d = list;
    while (d && *d && strcmp(ibv_get_device_name(*d), device)) d++;
    if (!d || !*d) DIE("no RDMA device named %s", device);
    struct ibv_context *context = ibv_open_device(*d);
    need(context, "open device");
    ibv_free_device_list(list);

    union ibv_gid want = gid_of(ipv4(local_ip));
    for (struct ibv_gid_entry e; ibv_query_gid_ex(context, 1, gid_index, &e, 0) ||
                                 e.gid_type != IBV_GID_TYPE_ROCE_V2 || memcmp(&e.gid, &want, sizeof want);)
        if (++gid_index == 256) DIE("%s has no RoCE v2 GID for %s", device, local_ip);

    int access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE;
    struct ibv_pd *pd = ibv_alloc_pd(context);
    need(pd, "allocate PD");
    need((rx_mr = ibv_reg_mr_iova(pd, rx_ring, slots * slot_size, 0, access)), "register receive ring");
    need((tx_mr = ibv_reg_mr(pd, tx_ring, slots * slot_size, IBV_ACCESS_LOCAL_WRITE)), "register transmit ring");
    struct ibv_qp_init_attr init = {.qp_type = IBV_QPT_UC, .sq_sig_all = 1,
        .cap = {.max_send_wr = slots, .max_recv_wr = slots, .max_send_sge = 1, .max_recv_sge = 1}};
    need((init.send_cq = ibv_create_cq(context, slots, NULL, NULL, 0)), "create CQ");
    need((init.recv_cq = ibv_create_cq(context, slots, NULL, NULL, 0)), "create CQ");
    need((qp = ibv_create_qp(pd, &init)), "create QP");
    struct ibv_qp_attr a = {.qp_state = IBV_QPS_INIT, .port_num = 1, .qp_access_flags = access};
    verb(ibv_modify_qp(qp, &a, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS), "INIT");
    for (long slot = 0; slot < slots; slot++) post_receive(slot);
}

static void roce_connect(uint32_t peer_qp, uint32_t ip) {
    struct ibv_qp_attr a = {.qp_state = IBV_QPS_RTR, .path_mtu = IBV_MTU_4096, .dest_qp_num = peer_qp,
        .ah_attr = {.is_global = 1, .port_num = 1,
                    .grh = {.dgid = gid_of(ip), .sgid_index = gid_index, .hop_limit = 255}}};
    int mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN, error;
    for (int attempt = 1; (error = ibv_modify_qp(qp, &a, mask)) && attempt < 5; attempt++) usleep(200000);
    verb(error, "RTR");
    a.qp_state = IBV_QPS_RTS;
    verb(ibv_modify_qp(qp, &a, IBV_QP_STATE | IBV_QP_SQ_PSN), "RTS");
}

static bool completion(struct ibv_cq *cq, struct ibv_wc *wc) {
    int n = ibv_poll_cq(cq, 1, wc);
    if (n < 0 || (n && wc->status)) DIE("completion: %s", n < 0 ? "poll failed" : ibv_wc_status_str(wc->status));
    return n;
}

/* Sends the start of a transmit slot, which may be reused on return. UDP ignores opcode and immediate. */
static void transmit(long slot, uint32_t len, enum ibv_wr_opcode opcode, uint32_t immediate) {
    if (!roce) { /* a failed send is just a lost datagram */
        sendto(udp, tx(slot), len, MSG_DONTWAIT, (struct sockaddr *)&udp_peer, sizeof udp_peer);
        return;
    }
    struct ibv_sge sge = {.addr = (uintptr_t)tx(slot), .length = len, .lkey = tx_mr->lkey};
    struct ibv_send_wr *bad, wr = {.sg_list = &sge, .num_sge = 1, .opcode = opcode, .imm_data = htonl(immediate),
                                   .wr.rdma = {.remote_addr = slot * slot_size, .rkey = peer_rkey}};
    verb(ibv_post_send(qp, &wr, &bad), "post send");
    struct ibv_wc wc;
    for (int64_t deadline = after(10000); !completion(qp->send_cq, &wc); sched_yield())
        if (now() > deadline) DIE("a send did not complete");
}

/* Takes one arrival, if any. The k-th means slot k mod N whatever its immediate says,
 * and waits while that slot is unconsumed. */
static bool receive(void) {
    static long slot;
    if (arrived[slot]) return false;
    if (roce) {
        struct ibv_wc wc;
        if (!completion(qp->recv_cq, &wc)) return false;
        last_rx_len = wc.byte_len;
        if (!late_receive_ms) post_receive(slot);
    } else {
        struct sockaddr_in from;
        socklen_t size = sizeof from;
        ssize_t n = recvfrom(udp, rx(slot), slot_size, MSG_DONTWAIT | MSG_TRUNC, (struct sockaddr *)&from, &size);
        if (n > slot_size) fprintf(stderr, "cudaq-peer: dropped a datagram of %zd bytes\n", n);
        if (n <= 0 || n > slot_size) return false;
        memset((uint8_t *)rx(slot) + n, 0, slot_size - n);
        udp_peer = from; /* replies go to the latest sender */
    }
    arrived[slot] = true;
    slot = (slot + 1) % slots;
    return true;
}

static bool wait_for(int fd, short events, int64_t deadline) {
    struct pollfd p = {.fd = fd, .events = events};
    while (poll(&p, 1, 20) <= 0) if (!spin(deadline)) return false;
    return true;
}

static void send_hello(int fd) {
    struct hello h = {htonl(qp->qp_num), htonl(rx_mr->rkey), ipv4(local_ip)};
    need(send(fd, &h, sizeof h, MSG_NOSIGNAL) == sizeof h, "rendezvous send");
}

static struct hello read_hello(int fd, int64_t deadline) {
    struct hello h;
    for (ssize_t got = 0, n; got < (ssize_t)sizeof h; got += n)
        if (!wait_for(fd, POLLIN, deadline) || (n = read(fd, (char *)&h + got, sizeof h - got)) <= 0)
            DIE("rendezvous: only %zd of 12 bytes came", got);
    return h;
}

/* ---- Service ---- */

static uint64_t total;

/* Runs one request, or returns false if CUDA-Q would drop it. The rest of `out` stays stale. */
static bool handle(const struct frame *in, struct frame *out) {
    uint32_t room = slot_size - HEADER, status = 0, len = 0, pair[2];
    uint64_t value;
    if (in->magic != REQUEST) return false;
    if (in->code == function_id("addThem")) {
        memcpy(pair, in->data, 8);
        pair[0] += pair[1];
        if (in->len < 8) status = INVALID_ARGUMENT;
        else memcpy(out->data, pair, len = 4);
    } else if (in->code == function_id("accumulate")) {
        memcpy(&value, in->data, 8);
        if (in->len >= 8) total += value;
    } else if (in->code == function_id("sum")) {
        memcpy(out->data, &total, len = 8);
    } else if (in->code == function_id("rpc_increment")) {
        if (in->len > room) status = INVALID_ARGUMENT;
        else for (; len < in->len; len++) out->data[len] = in->data[len] + 1;
    } else if (in->code != function_id("noop")) {
        return false;
    }
    *out = (struct frame){.magic = RESPONSE, .code = status, .len = len, .id = in->id, .stamp = in->stamp};
    return true;
}

static int listen_on_loopback(int type) {
    struct sockaddr_in a = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof a;
    int fd = socket(AF_INET, type | SOCK_NONBLOCK, 0);
    if (type == SOCK_STREAM) setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    need(!bind(fd, (struct sockaddr *)&a, size) && (type == SOCK_DGRAM || !listen(fd, 1)), "listen");
    need(!getsockname(fd, (struct sockaddr *)&a, &size), "getsockname");
    printf("READY port=%d\n", ntohs(a.sin_port));
    return fd;
}

static void accept_one_caller(int64_t deadline) {
    int listener = listen_on_loopback(SOCK_STREAM);
    if (!wait_for(listener, POLLIN, deadline)) return;
    int fd = accept(listener, NULL, NULL);
    need(fd >= 0, "accept");
    close(listener);
    struct hello h = read_hello(fd, deadline);
    send_hello(fd); /* before RTR: a quick first request is lost */
    close(fd);
    for (int64_t until = after(rtr_delay_ms); rtr_delay_ms && nap(until);) {}
    roce_connect(ntohl(h.qp), h.ip);
}

static int serve(void) {
    int64_t deadline = after(seconds * 1000LL), release = 0;
    long next = 0, dispatched = 0, replies = 0;
    bool delaying = false;
    if (!roce) {
        udp = listen_on_loopback(SOCK_DGRAM);
    } else if (peer_ip) {
        roce_connect(remote_qp, ipv4(peer_ip));
        printf("=== Bridge Ready ===\n  QP Number: 0x%x\n  RKey: %u\n  Buffer Addr: 0x0\n", qp->qp_num, rx_mr->rkey);
    } else {
        accept_one_caller(deadline);
    }
    do { /* Three stages, each going round the ring in order and never skipping a slot. */
        receive();
        /* On lapping a reply held by a stall, RoCE overwrites it and UDP waits for good. */
        if (arrived[next] && (!owed[next] || (roce && !delaying))) {
            if (handle(rx(next), tx(next))) owed[next] = true, dispatched++;
            arrived[next] = false;
            next = (next + 1) % slots;
        }
        for (long slot; owed[slot = replies % slots]; replies++) { /* stalls at a dropped request */
            if (replies == delay_reply && !release) release = after(delay_ms);
            if ((delaying = replies == delay_reply && now() < release)) break;
            if (replies != drop_reply) transmit(slot, slot_size, IBV_WR_SEND, 0);
            owed[slot] = false;
            if (roce && late_receive_ms) { /* a request sent meanwhile may find no receive, and is lost */
                for (int64_t until = after(late_receive_ms); nap(until);) {}
                post_receive(slot);
            }
        }
    } while (spin(deadline));
    printf("DONE dispatched=%ld total=%lld\n", dispatched, (long long)total);
    return 0;
}

/* ---- Caller ---- */

static bool await_reply(long slot) {
    int64_t deadline = after(timeout_ms);
    while (!arrived[slot]) if (!receive() && !spin(deadline)) return false;
    return true;
}

static uint8_t *result; /* of the latest call */
static uint32_t result_len;

/* One call; returns the status that CUDA-Q's runtime would report. */
static int invoke(const char *name, const void *args, long len, long capacity) {
    static long calls;
    result_len = 0;
    if (len > slot_size - HEADER || capacity > slot_size - HEADER) return INVALID_ARGUMENT;
    long k = calls++, slot = k % slots;
    while (receive()) {}
    if (owed[slot]) await_reply(slot); /* unread, and a timeout here is ignored */
    arrived[slot] = false;             /* also discards a late reply */
    owed[slot] = capacity == 0;

    memset(tx(slot), 0, slot_size);
    *tx(slot) = (struct frame){.magic = REQUEST, .code = function_id(name), .len = len, .id = k + 1};
    memcpy(tx(slot)->data, args, len);
    if (k != drop_request) transmit(slot, slot_size, IBV_WR_RDMA_WRITE_WITH_IMM, slot);
    if (capacity == 0) return 0;

    if (!await_reply(slot)) return TIMEOUT;
    arrived[slot] = false;
    struct frame reply = *rx(slot);
    if (reply.magic != RESPONSE || reply.id != tx(slot)->id) return REMOTE_ERROR;
    if (reply.code) return reply.code <= REMOTE_ERROR ? (int)reply.code : REMOTE_ERROR;
    if (reply.len > slot_size - HEADER) return REMOTE_ERROR;
    if (reply.len > capacity) return TOO_LARGE;
    memcpy(result, rx(slot)->data, result_len = reply.len);
    return 0;
}

/* A call whose result must have exactly `size` bytes, equal to `want` if that is given. */
static bool expect(const char *name, const void *args, long len, const void *want, uint32_t size) {
    int status = invoke(name, args, len, size);
    bool ok = !status && result_len == size && (!want || !memcmp(result, want, size));
    if (!ok) printf("FAIL %s status=%d%s\n", name, status, status ? "" : " wrong result");
    return ok && !stopped;
}
static bool add(int32_t a, int32_t b) { return expect("addThem", (int32_t[]){a, b}, 8, &(int32_t){a + b}, 4); }

static bool suite(long n) {
    uint64_t want;
    for (long i = 0; i < n; i++) if (!add(19 + i, 23 - 7 * i)) return false;
    for (long i = 0; i < n; i++) if (!expect("noop", "", 0, NULL, 0)) return false;
    if (!expect("sum", "", 0, NULL, 8)) return false;
    memcpy(&want, result, 8);
    for (long i = 1; i <= n; i++) {
        uint64_t value = i * 0x100000001u;
        want += value;
        if (!expect("accumulate", &value, 8, NULL, 0)) return false;
    }
    return expect("sum", "", 0, &want, 8) && printf("PASS suite=%ld\n", n);
}

static int ascending(const void *a, const void *b) {
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static bool ping(long n) {
    int64_t *ns = zeroed(n * sizeof *ns);
    bool ok = true;
    for (long i = 0; ok && i < n; i++) {
        int64_t start = now();
        ok = add(i, 1);
        ns[i] = now() - start;
    }
    qsort(ns, n, sizeof *ns, ascending);
    if (ok) printf("ping n=%ld p50_us=%.1f p99_us=%.1f\n", n, ns[n / 2] / 1e3, ns[n * 99 / 100] / 1e3);
    free(ns);
    return ok;
}

static bool run_step(char *step) {
    if (!strcmp(step, "suite")) return suite(3 * slots + 1);
    if (!strncmp(step, "suite=", 6)) return suite(number(step + 6, 0, 1, 100000000));
    if (!strncmp(step, "ping=", 5)) return ping(number(step + 5, 0, 1, 100000000));
    if (!strncmp(step, "sleep:", 6)) {
        for (int64_t until = after(number(step + 6, 0, 0, INT32_MAX)); nap(until);) while (receive()) {}
        return true;
    }
    char *star = strchr(step, '*'), *name = star ? star + 1 : step, *hex = strchr(name, ':');
    long digits = hex ? strspn(hex + 1, "0123456789abcdefABCDEF") : 0;
    if (!hex || digits % 2 || hex[1 + digits] != ':') DIE("bad step '%s'", step);
    *hex++ = 0;
    long repeat = star ? number(step, '*', 1, INT32_MAX) : 1, capacity = number(hex + digits + 1, 0, 0, INT32_MAX);
    uint8_t *args = zeroed(digits / 2);
    for (long i = 0; i < digits / 2; i++) sscanf(hex + 2 * i, "%2hhx", &args[i]);
    bool ok = true;
    while (repeat-- && !stopped) {
        int status = invoke(name, args, digits / 2, capacity);
        printf("%s status=%d result=", name, status);
        for (uint32_t i = 0; i < result_len; i++) printf("%02x", result[i]);
        putchar('\n');
        ok &= !status;
    }
    free(args);
    return ok;
}

static int dial(const struct sockaddr_in *to, int64_t deadline) {
    for (;; usleep(20000)) {
        int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), error = 1;
        if ((!connect(fd, (const struct sockaddr *)to, sizeof *to) || errno == EINPROGRESS) &&
            wait_for(fd, POLLOUT, deadline))
            getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
        if (!error) return fd;
        close(fd);
        if (!spin(deadline)) DIE("rendezvous: cannot connect to %s:%ld", host, port);
    }
}

static int call(char **steps) {
    if (!port || !*steps) DIE("call needs --port and at least one step");
    struct sockaddr_in to = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {ipv4(host)}};
    if (roce) {
        int fd = dial(&to, after(timeout_ms));
        send_hello(fd);
        struct hello h = read_hello(fd, after(timeout_ms));
        close(fd);
        if (!(peer_rkey = ntohl(h.rkey))) DIE("rendezvous: the service's rkey is 0");
        roce_connect(ntohl(h.qp), h.ip);
    } else {
        udp = socket(AF_INET, SOCK_DGRAM, 0);
        udp_peer = to;
        need(!connect(udp, (struct sockaddr *)&to, sizeof to), "connect");
    }
    result = zeroed(slot_size);
    bool ok = true;
    for (; *steps && !stopped; steps++) ok &= run_step(*steps);
    return !ok || stopped;
}

/* ---- FPGA ---- */

static bool read_handoff(uint32_t *service_qp) {
    FILE *file = fopen(handoff, "r");
    if (!file) return false;
    bool has_qp = false, has_rkey = false;
    for (char line[256], *at; fgets(line, sizeof line, file);) {
        if (!strchr(line, '\n')) continue; /* perhaps still being written */
        if ((at = strstr(line, "QP Number:"))) has_qp = sscanf(at, "QP Number: %x", service_qp) == 1;
        if ((at = strstr(line, "RKey:"))) has_rkey = sscanf(at, "RKey: %u", &peer_rkey) == 1;
    }
    fclose(file);
    return has_qp && has_rkey;
}

static void fpga_request(struct frame *f, uint32_t id, uint64_t stamp) {
    memset(f, 0xa5, slot_size); /* a service cannot count on zero padding */
    *f = (struct frame){.magic = REQUEST, .code = function_id(function), .len = payload_size, .id = id, .stamp = stamp};
    for (long i = 0; i < payload_size; i++) f->data[i] = id * 7 + i;
}

static int fpga(void) {
    long len = (HEADER + payload_size + 63) / 64 * 64, sent = 0, good = 0, bad = 0, next_id = 0;
    if (!peer_ip || !handoff) DIE("fpga needs --peer-ip and --handoff");
    if (strcmp(function, "rpc_increment") && strcmp(function, "addThem")) DIE("--function: rpc_increment or addThem");
    if (slot_size % 128 || (len > 128 && slot_size < (len + 127) / 128 * 128 + 128))
        DIE("--slot-size must be a multiple of 128, with 128 to spare for a frame above 128 bytes");
    printf("FPGA qp=%u\n", qp->qp_num);
    uint32_t service_qp = 0;
    for (int64_t deadline = after(seconds * 1000LL); !read_handoff(&service_qp);)
        if (!nap(deadline)) DIE("no 'QP Number:' and 'RKey:' lines in %s", handoff);
    roce_connect(service_qp, ipv4(peer_ip));

    uint64_t *stamps = zeroed(frames * sizeof *stamps);
    struct frame *request = zeroed(slot_size), *want = zeroed(slot_size);
    int64_t due = 0, deadline = INT64_MAX;
    do {
        while (receive()) {
            long slot = (good + bad) % slots;
            struct frame *reply = rx(slot);
            bool ok = reply->id >= next_id && reply->id < sent; /* a gap shows up as missing */
            if (ok) {
                next_id = reply->id + 1;
                fpga_request(request, reply->id, stamps[reply->id]);
                ok = handle(request, want) && last_rx_len >= HEADER + want->len &&
                     !memcmp(reply, want, HEADER + want->len);
            }
            if (ok) good++;
            else if (bad++ < 10) printf("FAIL reply id=%u status=%d\n", reply->id, (int32_t)reply->code);
            arrived[slot] = false;
        }
        if (sent < frames && now() >= due) { /* no flow control, but no burst to catch up either */
            struct timespec t;
            clock_gettime(CLOCK_REALTIME, &t);
            due = now() + interval_us * 1000LL;
            long slot = sent % slots;
            fpga_request(tx(slot), sent, stamps[sent] = (uint64_t)t.tv_sec << 32 | t.tv_nsec);
            transmit(slot, len, IBV_WR_RDMA_WRITE_WITH_IMM, (uint32_t)sent << 12 | slot); /* PSN = sent */
            if (++sent == frames) deadline = after(timeout_ms);
        }
    } while (next_id < frames && spin(deadline));
    bool pass = good == frames && !bad;
    printf("%s sent=%ld good=%ld bad=%ld missing=%ld\n", pass ? "PASS" : "FAIL", sent, good, bad, sent - good);
    free(stamps), free(request), free(want);
    return !pass;
}

/* ---- Command line ---- */

static void set_option(const char *arg) {
    static const struct { const char *name, **text; long *value, min, max; } options[] = {
        {"--device=", &device, NULL, 0, 0},            {"--local-ip=", &local_ip, NULL, 0, 0},
        {"--peer-ip=", &peer_ip, NULL, 0, 0},          {"--host=", &host, NULL, 0, 0},
        {"--handoff=", &handoff, NULL, 0, 0},          {"--function=", &function, NULL, 0, 0},
        {"--port=", NULL, &port, 0, 65535},            {"--remote-qp=", NULL, &remote_qp, 1, 0xffffff},
        {"--slots=", NULL, &slots, 1, 4096},           {"--slot-size=", NULL, &slot_size, HEADER + 8, 1 << 20},
        {"--seconds=", NULL, &seconds, 1, 1000000},    {"--timeout-ms=", NULL, &timeout_ms, 1, INT32_MAX},
        {"--frames=", NULL, &frames, 1, 100000000},    {"--interval-us=", NULL, &interval_us, 0, INT32_MAX},
        {"--payload-size=", NULL, &payload_size, 0, MTU - HEADER},
        {"--rtr-delay-ms=", NULL, &rtr_delay_ms, 0, INT32_MAX},
        {"--late-receive-ms=", NULL, &late_receive_ms, 0, INT32_MAX},
        {"--drop-request=", NULL, &drop_request, 0, INT32_MAX},
        {"--drop-reply=", NULL, &drop_reply, 0, INT32_MAX},
    };
    if (!strncmp(arg, "--delay-reply=", 14)) {
        delay_reply = number(arg + 14, ':', 0, INT32_MAX);
        delay_ms = number(strchr(arg, ':') + 1, 0, 0, INT32_MAX);
        return;
    }
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        size_t n = strlen(options[i].name);
        if (strncmp(arg, options[i].name, n)) continue;
        if (options[i].text) *options[i].text = arg + n;
        else *options[i].value = number(arg + n, 0, options[i].min, options[i].max);
        return;
    }
    DIE("unknown option '%s'", arg);
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "", *transport = argc > 2 ? argv[2] : "";
    bool is_fpga = !strcmp(mode, "fpga"), is_call = !strcmp(mode, "call");
    roce = is_fpga || !strcmp(transport, "roce");
    if (!is_fpga && ((!is_call && strcmp(mode, "serve")) || (!roce && strcmp(transport, "udp"))))
        DIE("usage: serve roce|udp OPTIONS, call roce|udp OPTIONS STEPS, or fpga OPTIONS (see README.md)");
    char **arg = argv + (is_fpga ? 2 : 3);
    for (; *arg && !strncmp(*arg, "--", 2); arg++) if ((*arg)[2]) set_option(*arg);
    if (*arg && !is_call) DIE("unexpected argument '%s'", *arg);

    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    verb(posix_memalign((void **)&rx_ring, sysconf(_SC_PAGESIZE), slots * slot_size), "allocate ring");
    memset(rx_ring, 0, slots * slot_size);
    tx_ring = zeroed(slots * slot_size);
    arrived = zeroed(slots * sizeof(bool));
    owed = zeroed(slots * sizeof(bool));
    if (roce) roce_open();
    return is_fpga ? fpga() : is_call ? call(arg) : serve();
}
