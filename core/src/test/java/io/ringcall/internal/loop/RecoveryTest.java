package io.ringcall.internal.loop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.contract.Logged;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;
import reactor.core.Scannable;
import reactor.core.scheduler.Schedulers;

class RecoveryTest implements Tenant {
  private final ManualLoop manual = new ManualLoop();
  private final EventLoop loop = manual.loop;
  private final List<Object> heard = new ArrayList<>();

  @Test
  void aLoggerThatThrowsEndsNoTurn() {
    Logger logger = Logger.getLogger("io.ringcall");
    StreamHandler broken =
        new StreamHandler() {
          @Override
          public synchronized void publish(LogRecord record) {
            throw new NoClassDefFoundError("the appender");
          }
        };
    logger.addHandler(broken);
    try {
      loop.post(() -> raise(new AssertionError()));
      loop.post(() -> heard.add("next"));
      loop.turn(0);
    } finally {
      logger.removeHandler(broken);
    }

    assertThat(heard).containsExactly("next");
  }

  @Test
  void afterMemoryRanOutTenantsAreToldAndTheAlarmRingsAgain() {
    loop.recovery().add(this);
    loop.newAlarm(
            () -> {
              heard.add("alarm");
              if (heard.size() == 1) {
                raise(new OutOfMemoryError("pretended"));
              }
            })
        .setAfter(0);

    manual.turnAfter(0);
    manual.turnAfter(10);
    manual.turnAfter(10);

    assertThat(heard).containsExactly("alarm", "memory", "alarm");
  }

  @Test
  void aDriverIsGivenUpOnlyAfterTenSecondsOfNothingButFailure() {
    Runnable broken = () -> raise(new InternalError("broken"));
    manual.duringPoll = broken;
    manual.turnAfter(0);
    manual.turnAfter(9_000);
    manual.duringPoll = () -> {};
    manual.turnAfter(0);
    manual.duringPoll = broken;
    manual.turnAfter(0);
    manual.turnAfter(9_000);
    assertThat(loop.recovery().fatal()).isNull();

    manual.turnAfter(1_000);

    assertThat(loop.recovery().fatal()).hasMessage("broken");
  }

  @Test
  void aLostLoopTellsItsTenantsAndTakesNoMoreWork() {
    loop.recovery().add(this);

    loop.abandon(new InternalError("broken"));
    loop.release();

    assertThat(heard).containsExactly("lost");
    assertThat(loop.retain()).isFalse();
    assertThat(loop.post(() -> {})).isFalse();
  }

  @Test
  void aFailedTaskReachesReactorsHookAndTheSchedulerCanBeScanned() {
    Error failure = new AssertionError("the task");
    Schedulers.onHandleError("test", (thread, error) -> heard.add(error));
    try (Logged logged = new Logged()) {
      loop.scheduler().schedule(() -> raise(failure), 1, MILLISECONDS);
      manual.turnAfter(1);
      assertThat(logged.containing("the task")).hasSize(1);
    } finally {
      Schedulers.resetOnHandleError("test");
    }

    assertThat(heard).containsExactly(failure);
    assertThat(Scannable.from(loop.scheduler()).name()).isEqualTo("manual");
    assertThat(Scannable.from(loop.scheduler().createWorker()).scan(Scannable.Attr.PARENT))
        .isSameAs(loop.scheduler());
  }

  @Override
  public void onMemoryRanOut(Throwable cause) {
    heard.add("memory");
  }

  @Override
  public void onLoopLost(Throwable cause) {
    heard.add("lost");
  }

  private static void raise(Error error) {
    throw error;
  }
}
