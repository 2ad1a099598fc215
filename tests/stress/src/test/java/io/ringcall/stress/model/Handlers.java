package io.ringcall.stress.model;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.FireAndForget;
import io.ringcall.server.Service;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Mono;

/** The model's service. It counts each job's runs, and most of its handlers answer when told. */
final class Handlers {
  static final DeviceFunction<byte[], byte[]> NOW = function("now");
  static final DeviceFunction<byte[], byte[]> LATER = function("later");
  static final DeviceFunction<byte[], byte[]> ITEMS_NOW = function("itemsNow");
  static final DeviceFunction<byte[], byte[]> ITEMS_LATER = function("itemsLater");
  static final DeviceFunction.WithItems<byte[], byte[], byte[]> UPLOAD =
      function("upload").withItems(Codec.bytes());
  static final DeviceFunction.WithItems<byte[], byte[], byte[]> TWO_WAY =
      function("twoWay").withItems(Codec.bytes());

  public interface Notes {
    @FireAndForget
    Mono<Void> note(byte[] argument);
  }

  final List<Job> jobs = new ArrayList<>();
  final List<Intake> intakes = new ArrayList<>();

  /** Those that have started, and have neither finished nor been cancelled. */
  final List<Running> running = new ArrayList<>();

  final Service service =
      Service.builder()
          .handleNow(NOW, argument -> start(argument).result(0))
          .handle(LATER, argument -> hold(start(argument)).next())
          .handleStream(ITEMS_NOW, argument -> all(start(argument)))
          .handleStream(ITEMS_LATER, argument -> hold(start(argument)))
          .handle(UPLOAD, (argument, items) -> hold(start(argument), items).next())
          .handleStream(TWO_WAY, (argument, items) -> hold(start(argument), items))
          .add(Notes.class, argument -> hold(start(argument)).then())
          .build();

  Job newJob(int argumentLength, int resultLength, int resultCount) {
    Job job = new Job(jobs.size(), argumentLength, resultLength, resultCount);
    jobs.add(job);
    return job;
  }

  private Job start(byte[] argument) {
    Job job = jobs.get(Job.idOf(argument));
    if (!Arrays.equals(argument, job.argument())) {
      throw new AssertionError(job + " arrived changed");
    }
    job.runs++;
    return job;
  }

  private static Flux<byte[]> all(Job job) {
    return Flux.range(0, job.resultCount).map(job::result);
  }

  private Flux<byte[]> hold(Job job) {
    return hold(job, null);
  }

  private Flux<byte[]> hold(Job job, Flux<byte[]> items) {
    return Flux.create(
        sink -> {
          Running handler = new Running(job, sink);
          running.add(handler);
          if (items != null) {
            handler.take(items);
          }
          sink.onDispose(() -> running.remove(handler));
        });
  }

  private static DeviceFunction<byte[], byte[]> function(String name) {
    return DeviceFunction.of(name, Codec.bytes(), Codec.bytes());
  }

  /** A handler that waits to be told. */
  final class Running {
    private final Job job;
    private final FluxSink<byte[]> sink;
    private Intake intake;
    private int results;

    Running(Job job, FluxSink<byte[]> sink) {
      this.job = job;
      this.sink = sink;
    }

    /** Some answer from inside each item's signal. */
    void take(Flux<byte[]> items) {
      intake = new Intake(job, items);
      intakes.add(intake);
      if (job.id % 3 == 0) {
        intake.reaction = this::reply;
      }
    }

    boolean awaitsItems() {
      return intake != null && !intake.isOver();
    }

    @Override
    public String toString() {
      return "the handler of " + job;
    }

    /** Gives the next result, and completes after the last. */
    void reply() {
      if (results < job.resultCount) {
        sink.next(job.result(results++));
      }
      if (results == job.resultCount) {
        running.remove(this);
        sink.complete();
      }
    }

    void fail() {
      if (running.remove(this)) {
        sink.error(DeviceCallException.withStatus(job.status(), "on purpose"));
      }
    }
  }
}
