package io.ringcall.cudaq;

import static io.ringcall.contract.Ends.until;

import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;

/** A worker whose every step is the test's. It finds its way from the mailbox, as a graph does. */
class PuppetWorker implements Worker {
  private static final long BASE = 0x7f00_0000_0000L;

  /** The arguments of each launch. */
  final List<byte[]> launches = new CopyOnWriteArrayList<>();

  final AtomicInteger stops = new AtomicInteger();
  volatile IntSupplier launchCode = () -> 0;
  volatile boolean running;

  /** Weak, since it is for the pool to keep the memory. */
  WeakReference<WorkerSlot> slot;

  private final String function;
  private final OptionalLong key;
  private final int keyBytes;

  PuppetWorker(String function) {
    this(function, OptionalLong.empty(), Long.BYTES);
  }

  PuppetWorker(String function, long key, int keyBytes) {
    this(function, OptionalLong.of(key), keyBytes);
  }

  private PuppetWorker(String function, OptionalLong key, int keyBytes) {
    this.function = function;
    this.key = key;
    this.keyBytes = keyBytes;
  }

  @Override
  public String function() {
    return function;
  }

  @Override
  public OptionalLong key() {
    return key;
  }

  @Override
  public int keyBytes() {
    return keyBytes;
  }

  @Override
  public long start(WorkerSlot given) {
    slot = new WeakReference<>(given);
    return BASE;
  }

  @Override
  public int launch() {
    int code = launchCode.getAsInt();
    running = code == 0;
    launches.add(payload(memory().getInt(request() + 8)));
    return code;
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public void stop() {
    stops.incrementAndGet();
  }

  PuppetWorker awaitLaunches(int count) {
    until(() -> launches.size() == count);
    return this;
  }

  /** Answers with the arguments, and ends. */
  void echo() {
    answerAndGoOn();
    running = false;
  }

  void answerAndGoOn() {
    byte[] arguments = launches.get(launches.size() - 1);
    memory().put(response() + 24, arguments);
    writeHeader(0, arguments.length);
    setFlag(field(3));
  }

  void writeHeader(int status, int length) {
    int id = memory().getInt(request() + 12);
    memory().position(response()).putInt(0x43555153).putInt(status).putInt(length).putInt(id);
  }

  void setFlag(long value) {
    VarHandle.releaseFence();
    memory().putLong((int) (field(2) - BASE), value);
  }

  long flag() {
    return memory().getLong((int) (field(2) - BASE));
  }

  /** One of the context's five. */
  long field(int index) {
    return memory().getLong((int) (memory().getLong(0) - BASE) + index * Long.BYTES);
  }

  byte[] payload(int length) {
    byte[] bytes = new byte[length];
    memory().get(request() + 24, bytes);
    return bytes;
  }

  int request() {
    return (int) (field(0) - BASE);
  }

  ByteBuffer memory() {
    return slot.get().memory();
  }

  /** The last byte of each launch's arguments, by which tests tell their calls apart. */
  List<Integer> tags() {
    return launches.stream().map(bytes -> (int) bytes[bytes.length - 1]).toList();
  }

  private int response() {
    return (int) (field(1) - BASE);
  }
}
