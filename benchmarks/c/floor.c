/* Physical floors: an echo with no framework. Same payload, checks and row as the Java peers.
 * Arguments: VARIANT DIR SIZE, then "server" or "client ADDRESS WARMUP_S SECONDS".
 * Variants: shm, tcp-block, tcp-spin, udp-spin. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MUST(ok) do { if (!(ok)) { fprintf(stderr, "floor: %s failed (errno: %m)\n", #ok); exit(1); } } while (0)
#ifdef __x86_64__
#define RELAX() __builtin_ia32_pause()
#else
#define RELAX()
#endif

enum { SLOTS = 64, MAX_SIZE = 8192, SUB = 2048, BUCKETS = 54 * SUB };
static int shm, udp, recv_flags, fd;
static size_t size, stride;
static char requests[SLOTS][MAX_SIZE], in[SLOTS * MAX_SIZE], out[SLOTS * MAX_SIZE];
static size_t in_length, in_used, out_length;
static uint64_t histogram[BUCKETS];
static volatile sig_atomic_t running;

/* Shared memory: a ring of cells each way. Up to 56 bytes of payload, a cell is one cache line.
 * With one call in flight the client stays on cell 0, so the same line bounces every time. */
struct cell { _Atomic uint64_t id; char payload[]; };
static char *rings;
static struct cell *cell(int ring, uint64_t slot) { return (void *)(rings + (ring * SLOTS + slot) * stride); }

static void map(const char *dir) {
  stride = (sizeof(struct cell) + size + 127) & ~127UL; /* 128: lines are prefetched in pairs. */
  MUST(chdir(dir) == 0 && (fd = open("rings", O_RDWR | O_CREAT, 0600)) >= 0);
  MUST(ftruncate(fd, 2 * SLOTS * stride) == 0);
  rings = mmap(NULL, 2 * SLOTS * stride, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
  MUST(rings != MAP_FAILED);
}

/* A cell's id is its call's number times SLOTS, plus the slot that the next call will use. */
static uint64_t sent, received, slot_mask;

static void put(struct cell *to, const char *payload, uint64_t id) {
  memcpy(to->payload, payload, size);
  atomic_store_explicit(&to->id, id, memory_order_release);
}

static uint64_t await(struct cell *from, uint64_t number) {
  uint64_t id;
  while ((id = atomic_load_explicit(&from->id, memory_order_acquire)) / SLOTS != number) RELAX();
  return id;
}

static size_t read_some(char *to, size_t room, struct sockaddr_in *from) {
  socklen_t length = sizeof *from;
  ssize_t n;
  while ((n = recvfrom(fd, to, room, recv_flags, from, from ? &length : NULL)) < 0) MUST(errno == EAGAIN || errno == EINTR);
  return n;
}

static void write_all(const char *from, size_t length) {
  for (ssize_t n; length > 0; from += n, length -= n) MUST((n = send(fd, from, length, MSG_NOSIGNAL)) > 0);
}

static struct sockaddr_in open_socket(int port) {
  MUST((fd = socket(AF_INET, udp ? SOCK_DGRAM : SOCK_STREAM, 0)) >= 0);
  if (udp) MUST(setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){4 << 20}, sizeof(int)) == 0);
  else MUST(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0); /* accept inherits it */
  return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
}

static void serve(void) {
  if (shm) {
    puts("rings");
    for (uint64_t slot = 0, id;; slot = id % SLOTS) {
      id = await(cell(0, slot), ++received);
      put(cell(1, slot), cell(0, slot)->payload, id);
    }
  }
  struct sockaddr_in address = open_socket(0);
  MUST(bind(fd, &address, sizeof address) == 0 && getsockname(fd, &address, &(socklen_t){sizeof address}) == 0);
  MUST(udp || listen(fd, 1) == 0);
  printf("%d\n", ntohs(address.sin_port));
  if (udp) {
    size_t n = read_some(in, sizeof in, &address);
    MUST(connect(fd, &address, sizeof address) == 0);
    write_all(in, n);
  } else {
    MUST((fd = accept(fd, NULL, NULL)) >= 0);
  }
  for (size_t n; (n = read_some(in, sizeof in, NULL)) > 0;) write_all(in, n);
}

static uint64_t send_slot, receive_slot;

static void call(const char *request) {
  if (shm) {
    uint64_t next = (send_slot + 1) & slot_mask;
    put(cell(0, send_slot), request, ++sent * SLOTS + next);
    send_slot = next;
  } else if (udp) {
    write_all(request, size); /* One datagram and one system call per call. */
  } else {
    memcpy(out + out_length, request, size); /* Flushed when the replies in hand run out. */
    out_length += size;
  }
}

static const char *next_reply(void) {
  if (shm) {
    struct cell *from = cell(1, receive_slot);
    receive_slot = await(from, ++received) % SLOTS;
    return from->payload;
  }
  if (in_length - in_used < size) {
    write_all(out, out_length);
    out_length = 0;
    memmove(in, in + in_used, in_length -= in_used);
    in_used = 0;
    for (size_t n; in_length < size; in_length += n) MUST((n = read_some(in + in_length, sizeof in - in_length, NULL)) > 0);
  }
  in_used += size;
  return in + in_used - size;
}

static uint64_t now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000ULL + t.tv_nsec;
}

/* Log-linear buckets with three significant digits, as the Java side's HdrHistogram has. */
static void record(uint64_t nanos) {
  int shift = 53 - __builtin_clzll(nanos | (SUB - 1));
  histogram[shift * SUB + (nanos >> shift)]++;
}

static double percentile(double fraction, uint64_t count) {
  uint64_t i = 0;
  for (uint64_t seen = 0; (seen += histogram[i]) < fraction * count;) i++;
  return (((i % SUB + 1) << (i / SUB)) - 1) / 1e3;
}

static void stop(int signal) { (void)signal; running = 0; }

static void measure(int in_flight, int seconds, int report) {
  if (seconds == 0) return;
  memset(histogram, 0, sizeof histogram);
  slot_mask = in_flight - 1;
  running = 1;
  alarm(seconds);
  uint64_t calls = 0, start = now(), sent_at = start, id;
  for (int slot = 0; slot < in_flight; slot++) call(requests[slot]);
  for (int open = in_flight; open > 0; calls++) {
    const char *reply = next_reply();
    if (in_flight == 1) record(now() - sent_at);
    memcpy(&id, reply, sizeof id);
    char *request = requests[id % SLOTS];
    MUST(memcmp(reply, request, size) == 0);
    id += SLOTS;
    memcpy(request, &id, sizeof id);
    if (in_flight == 1) sent_at = now();
    if (running) call(request); else open--;
  }
  double rate = calls * 1e9 / (now() - start);
  if (report && in_flight > 1) printf("%d\t-\t-\t-\t%.0f\t-\t-\t-\n", in_flight, rate);
  else if (report) printf("1\t%.3f\t%.3f\t%.3f\t%.0f\t-\t-\t-\n", percentile(.5, calls), percentile(.99, calls), percentile(.999, calls), rate);
}

int main(int argc, char **argv) {
  MUST(argc == 5 || argc == 8);
  setlinebuf(stdout);
  shm = !strcmp(argv[1], "shm");
  udp = !strncmp(argv[1], "udp", 3);
  recv_flags = strstr(argv[1], "spin") ? MSG_DONTWAIT : 0;
  size = atoi(argv[3]);
  MUST(size >= sizeof(uint64_t) && size <= MAX_SIZE);
  if (shm) map(argv[2]);
  if (!strcmp(argv[4], "server")) {
    serve();
    return 0;
  }
  if (!shm) {
    struct sockaddr_in address = open_socket(atoi(argv[5]));
    MUST(connect(fd, &address, sizeof address) == 0);
  }
  for (uint64_t slot = 0; slot < SLOTS; slot++) {
    for (size_t i = 0; i < size; i++) requests[slot][i] = rand();
    memcpy(requests[slot], &slot, sizeof slot);
  }
  signal(SIGALRM, stop);
  for (int in_flight = SLOTS; in_flight > 0; in_flight /= SLOTS) {
    measure(in_flight, atoi(argv[6]), 0);
    measure(in_flight, atoi(argv[7]), 1);
  }
}
