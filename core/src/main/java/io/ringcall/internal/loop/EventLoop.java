package io.ringcall.internal.loop;

import io.ringcall.internal.Heap;
import io.ringcall.internal.Log;
import io.ringcall.internal.Threads;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * One owner for a set of connections, rings, leases and timers. A turn is: commands, poll, flush,
 * timers, chores. Other threads only post commands. {@link Turn} bounds it in time, and {@link
 * Recovery} takes whatever is thrown.
 *
 * <p>The loop has no thread of its own. {@link Loops} gives it one; a test may instead turn it by
 * hand, with {@link #runUntilIdle}. It starts with one reference, and stops when the last is
 * released.
 */
public final class EventLoop {
  /** What {@link #nanosUntilNextAlarm} gives when no alarm is set. */
  public static final long NO_ALARM = Long.MAX_VALUE;

  private static final int MAX_TASKS_PER_TURN = 256;
  private static final long ALARM_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  // Named, since the JVM makes a literal's string at its first use, when the heap may be full.
  private static final String POLL_FAILED = "polling the transport failed";
  private static final String WAIT_FAILED = "waiting for the transport failed";
  private static final String TASK_FAILED = "a task failed";

  private final String name;
  private final LongSupplier clock;
  private final Queue<Runnable> commands = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean asleep = new AtomicBoolean(true);
  private final AtomicInteger references = new AtomicInteger(1);
  private final BusyTime busyTime = new BusyTime();
  private final AlarmHeap alarms = new AlarmHeap();
  private final Deque<Runnable> flushes = new ArrayDeque<>();
  private final Activity activity = new Activity();
  private final Queue<Chore> chores = new ArrayDeque<>();
  private final Recovery recovery = new Recovery(this);
  private final RepeatLog log = new RepeatLog(this);
  private final LoopLoan loan = new LoopLoan(this);
  private final Turn turn;
  private final Scheduler scheduler = new LoopScheduler(this);
  private final Driver driver;

  private volatile boolean terminated;
  // Not volatile: only the owner writes itself into this field, so no other thread reads itself
  // there.
  private @Nullable Thread owner;
  private @Nullable ClassLoader ownersLoader = Threads.OWN_LOADER;
  private boolean switchesLoaders;
  private long turnNanos;
  private long turnNumber;
  private long choresYieldUntilNanos;

  /** How long the chores took the last time, if more were left. */
  private long lastChoresNanos;

  private int tasksPutOff;
  private boolean alarmsJustRan;
  private boolean slept;

  public EventLoop(String name, LongSupplier clock, Function<EventLoop, Driver> driver) {
    this.name = name;
    this.clock = clock;
    this.turnNanos = clock.getAsLong();
    this.choresYieldUntilNanos = turnNanos;
    this.turn = new Turn(clock, activity);
    turn.renew(turnNanos);
    this.driver = driver.apply(this);
  }

  public String name() {
    return name;
  }

  public Driver driver() {
    return driver;
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  /** Reads the injected monotonic clock. Any thread. */
  public long nanoTime() {
    return clock.getAsLong();
  }

  /** The clock as the loop last read it between turns. For the loop. */
  public long turnNanos() {
    return turnNanos;
  }

  /** Changes with each turn. For the loop. */
  public long turnNumber() {
    return turnNumber;
  }

  public boolean inLoop() {
    return owner == Thread.currentThread();
  }

  /** The time spent in turns that found work. Any thread. */
  public long busyNanos() {
    return busyTime.nanos();
  }

  /**
   * Queues a command, from any thread. It never runs inside this call, if the loop has a thread.
   *
   * @return false if the loop has stopped, and the command will not run
   */
  public boolean post(Runnable command) {
    try {
      commands.add(command);
    } catch (OutOfMemoryError full) {
      // Whoever posts has often let go of something that only this command frees.
      Heap.awaitRoomAfter(full);
      commands.add(command);
    }
    if (terminated && commands.remove(command)) {
      return false;
    }
    wake();
    return true;
  }

  /**
   * Runs a task now if this thread may be held, and else as a command, here or elsewhere if this
   * loop has stopped. So a task that always causes another, such as a refusal that is retried for
   * ever, cannot keep a loop from its other work. Any thread.
   */
  public void runOrDefer(Runnable task) {
    if (!inLoop() && !Schedulers.isInNonBlockingThread()) {
      task.run();
    } else if (!post(task)) {
      EventLoop current = ofCurrentThread();
      if (current == null || !current.post(task)) {
        Schedulers.parallel().schedule(task);
      }
    }
  }

  /** Whether work may skip the command queue without overtaking anything posted before it. */
  public boolean mayRunInline() {
    return inLoop() && commands.isEmpty();
  }

  public Alarm newAlarm(Runnable task) {
    return new Alarm(this, alarms, task);
  }

  /** {@code step} does one thing, and returns whether there is another to do. */
  public Chore newChore(BooleanSupplier step) {
    return new Chore(chores, step);
  }

  public Turn turn() {
    return turn;
  }

  public LoopLoan loan() {
    return loan;
  }

  public Recovery recovery() {
    return recovery;
  }

  /** For what repeats on this loop, and belongs to no server. Any thread. */
  public RepeatLog log() {
    return log;
  }

  /**
   * Gives the work that follows, until the next such call or the end of the turn, its user's
   * context class loader. Inside users' code it does nothing, as that code must keep its own.
   */
  public void workFor(@Nullable ClassLoader loader) {
    if (loader != ownersLoader && switchesLoaders && activity.isIdle()) {
      ownersLoader = loader;
      Thread.currentThread().setContextClassLoader(loader);
    }
  }

  /** The loop whose own thread this is, or null. */
  public static @Nullable EventLoop ofCurrentThread() {
    return Thread.currentThread() instanceof LoopThread thread ? thread.loop() : null;
  }

  /** Runs {@code flush} at the end of this turn, or of the next if this one is flushing. */
  public void flushLater(Runnable flush) {
    assert inLoop();
    flushes.add(flush);
  }

  /** As {@link #flushLater}, and ahead of the flushes that wait, which then take what it sends. */
  public void beforeFlush(Runnable task) {
    assert inLoop();
    flushes.addFirst(task);
  }

  /** Marks users' code on the loop, so that the watchdog can name what holds it up. */
  public Activity activity() {
    return activity;
  }

  /** Takes another reference, from any thread. Returns false if the loop is already stopping. */
  public boolean retain() {
    return references.getAndUpdate(count -> count <= 0 ? count : count + 1) > 0;
  }

  public void release() {
    if (references.decrementAndGet() == 0) {
      wake();
    }
  }

  public boolean isReleased() {
    return references.get() <= 0;
  }

  /**
   * Turns a loop that has no thread, on the current one, until a turn finds no work. The driver's
   * {@code wake} is called when there is more. Only one thread at a time may be in here.
   */
  public void runUntilIdle() {
    owner = Thread.currentThread();
    try {
      do {
        asleep.set(false);
        turn.renew(nanoTime());
        while (turn(0) > 0) {
          // The condition does the work.
        }
        asleep.set(true);
      } while (!commands.isEmpty());
    } finally {
      owner = null;
    }
  }

  /** For the thread that turns the loop. Zero or less if an alarm is due. */
  public long nanosUntilNextAlarm() {
    return alarms.isEmpty() ? NO_ALARM : nextAlarmNanos() - nanoTime();
  }

  void adoptCurrentThread() {
    handTo(Thread.currentThread());
    asleep.set(false);
  }

  /** Only the thread that has the loop, or has just taken it, may say who has it. */
  void handTo(@Nullable Thread thread) {
    switchesLoaders = thread instanceof LoopThread;
    owner = thread;
    turnNumber++;
  }

  /** When the earliest alarm is due, or {@link #NO_ALARM}. */
  long nextAlarmNanos() {
    return alarms.isEmpty() ? NO_ALARM : alarms.earliest().deadlineNanos;
  }

  /** Whether a turn is needed though nothing arrives and nothing is posted. */
  boolean hasWorkLeft() {
    return !flushes.isEmpty() || !chores.isEmpty() || recovery.needsRepair();
  }

  /**
   * One turn. Returns how much work it found.
   *
   * @param maxRepolls how often to look again, with no pause, while there is none
   */
  int turn(int maxRepolls) {
    turnNumber++;
    if (slept) {
      slept = false;
      asleep.set(false);
      turnNanos = nanoTime();
      turn.renew(turnNanos);
    }
    if (recovery.needsRepair()) {
      recovery.repair();
    }
    int work = runCommands();
    int repolls = 0;
    try {
      work += driver.poll();
      // An alarm that has just run may be due again at once.
      while (work == 0 && repolls < maxRepolls && !alarmsJustRan && flushes.isEmpty()) {
        repolls++;
        work = runCommands();
        work += driver.repoll();
      }
      recovery.onDriverWorked();
    } catch (Throwable error) {
      recovery.onDriverFailure(POLL_FAILED, error);
    }
    // Replies leave before the clock is read; what the alarms send follows in the same turn.
    work += flush();
    long now = nanoTime();
    if (work > 0 || alarmsJustRan) {
      busyTime.addTurn(now - turnNanos, repolls, maxRepolls);
    } else {
      busyTime.learnFromEmptyTurn(now - turnNanos, repolls);
    }
    turnNanos = now;
    turn.renew(now);
    int lateWork = runAlarms(now) + (chores.isEmpty() ? 0 : shareWithChores(now, work > 0));
    alarmsJustRan = lateWork > 0;
    if (alarmsJustRan) {
      work += lateWork + flush();
      turn.renew(nanoTime());
    }
    workFor(Threads.OWN_LOADER);
    return work;
  }

  /** The sleep lasts until the next turn, since a driver may wait after its await has returned. */
  void sleep(long maxNanos) {
    slept = true;
    long nanos = loan.limitSleep(Math.min(maxNanos, nanosUntilNextAlarm()));
    // Set asleep, then check the queue: a poster either sees asleep, or its command is seen here.
    asleep.set(true);
    try {
      if (nanos > 0 && commands.isEmpty() && !isReleased()) {
        // Users' code may have left the interrupt flag set, which would turn every sleep into a
        // spin.
        Thread.interrupted();
        driver.await(nanos);
      }
    } catch (Throwable error) {
      recovery.onDriverFailure(WAIT_FAILED, error);
    }
  }

  void terminate() {
    finishCommands();
    driver.close();
  }

  /** Ends a loop that cannot go on, and all that lives on it. */
  void abandon(Throwable cause) {
    references.set(0);
    Heap.awaitRoomAfter(cause);
    Log.error(name + " cannot go on, so its servers and devices close", cause);
    recovery.evictAll(cause);
    finishCommands();
    runGuarded(driver::abandon);
  }

  boolean isTerminated() {
    return terminated;
  }

  private void finishCommands() {
    terminated = true;
    while (runCommands() + runChores() + flush() > 0) {
      // The condition does the work.
    }
    log.close();
  }

  void wake() {
    if (asleep.get() && asleep.compareAndSet(true, false)) {
      driver.wake();
    }
  }

  private int runCommands() {
    int count = 0;
    for (Runnable command; count < MAX_TASKS_PER_TURN && (command = commands.poll()) != null; ) {
      runGuarded(command);
      count++;
      if (turn.isSpent()) {
        break;
      }
    }
    return count;
  }

  // A turn moves only so many bytes, so while chores keep being slow a busy link gets several turns
  // between them.
  private int shareWithChores(long now, boolean busy) {
    if (busy && now - choresYieldUntilNanos < 0) {
      return 0;
    }
    int count = runChores();
    long end = nanoTime();
    choresYieldUntilNanos = end + Math.min(end - now, lastChoresNanos) / 4;
    lastChoresNanos = chores.isEmpty() ? 0 : end - now;
    return count;
  }

  // Chores are what is left over when work was slow, so here the clock is worth reading.
  private int runChores() {
    int count = 0;
    for (Chore chore; count < MAX_TASKS_PER_TURN && (chore = chores.poll()) != null; ) {
      runGuarded(chore.run);
      count++;
      if (turn.isSpentAt(nanoTime())) {
        break;
      }
    }
    return count;
  }

  private int runAlarms(long now) {
    int count = 0;
    while (count < MAX_TASKS_PER_TURN
        && !alarms.isEmpty()
        && alarms.earliest().deadlineNanos - now <= 0) {
      Alarm due = alarms.earliest();
      alarms.remove(due);
      if (!runGuarded(due.task) && due.heapIndex == Alarm.NOT_SET) {
        // Nothing else would ever ring this alarm again.
        due.setAfter(ALARM_RETRY_NANOS);
      }
      count++;
    }
    return count;
  }

  int flush() {
    int count = flushes.size();
    for (int i = 0; i < count; i++) {
      runGuarded(flushes.remove());
    }
    return count;
  }

  /** Slow timed tasks wait among the commands, in order, so that they hold up no other alarm. */
  void runOrPutOff(Runnable task) {
    if (tasksPutOff == 0 && !turn.isSpent()) {
      task.run();
      return;
    }
    post(
        () -> {
          tasksPutOff--;
          task.run();
        });
    tasksPutOff++;
  }

  /** Returns false if the task was cut short for lack of memory. */
  boolean runGuarded(Runnable task) {
    try {
      task.run();
      return true;
    } catch (Throwable error) {
      if (!driver.absorb(error)) {
        recovery.onFailure(TASK_FAILED, error);
      }
      return !Heap.isExhausted(error);
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
