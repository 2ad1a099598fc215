package io.ringcall.stress.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceFunction.Kind;
import io.ringcall.client.Device;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Server;
import io.ringcall.server.ServerInterceptor;
import io.ringcall.stress.rig.MemoryLink;
import io.ringcall.stress.rig.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** One run of the model: a device, its servers, and what each step does to them. */
final class Run {
  private static final List<String> NAMES = List.of("a", "b");
  private static final String PADDING = "x".repeat(50);

  final Setting setting;
  final World world = new World();
  final Handlers handlers = new Handlers();
  final List<Watcher> watchers = new ArrayList<>();
  final List<Source> sources = new ArrayList<>();
  final Device device;

  /** The latest at each address, and then those that they have replaced. */
  final List<Server> servers = new ArrayList<>();

  boolean anyFrameLost;
  boolean deviceClosed;

  Run(Setting setting) {
    this.setting = setting;
    world.linkCapacity = setting.linkCapacity();
    List<String> names = NAMES.subList(0, setting.replicas());
    names.forEach(name -> servers.add(bind(name)));
    Device.Builder builder = world.device(String.join(",", names) + setting.query());
    device = (setting.intercepted() ? builder.interceptor(new Tagger()) : builder).build();
  }

  void take(Step step) {
    if (step.kind().mildestWeather.compareTo(setting.weather()) > 0) {
      return;
    }
    int which = step.which();
    int amount = step.amount();
    switch (step.kind()) {
      case CALL_NOW, CALL_LATER, FIRE_AND_FORGET, CALL_EACH, STREAM, STREAM_ARGUMENT, TWO_WAY ->
          subscribe(step);
      case FEED -> onOrOff(world.callerLoop, amount, () -> feed(which));
      case TAKE -> onOrOff(world.serviceLoop, which, () -> takeItems(which / 2, amount));
      case REQUEST -> pick(liveWatchers(), which, watcher -> watcher.request(1 + amount % 4));
      case CANCEL -> pick(liveWatchers(), which, Watcher::cancel);
      case REPLY -> reply(which, amount);
      case CARRY -> pick(world.links(), which, link -> link.carry(1 + amount % 4));
      case TURN_CALLER -> world.callerLoop.runUntilIdle();
      case TURN_SERVICE -> world.serviceLoop.runUntilIdle();
      case ROUND_TRIP -> roundTrip();
      case SETTLE -> world.settle();
      case JAM -> pick(world.links(), which, link -> link.setJammed(true));
      case UNJAM -> world.links().forEach(link -> link.setJammed(false));
      case WAIT -> world.pass(Duration.ofMillis(10L * amount));
      case RESTART -> replace(which, server -> server.closeGracefully().subscribe());
      case STALL -> world.jump(Duration.ofMillis(10L * amount));
      case LOSE -> lose(which);
      case CUT -> pick(world.links(), which, amount % 2 == 0 ? MemoryLink::cut : MemoryLink::sever);
      case CRASH -> replace(which, world::close);
      case CLOSE -> closeSometimes(amount);
    }
  }

  List<Watcher> liveWatchers() {
    return watchers.stream().filter(watcher -> !watcher.isOver()).toList();
  }

  List<Intake> liveIntakes() {
    return handlers.intakes.stream().filter(intake -> !intake.isOver()).toList();
  }

  /** A call that any open device must get answered. */
  Watcher probe() {
    Job job = handlers.newJob(Job.MIN_LENGTH, Job.MIN_LENGTH, 1);
    Watcher watcher = watch(List.of(job), false, device.call(Handlers.NOW, job.argument()));
    watcher.request(1);
    return watcher;
  }

  private void subscribe(Step step) {
    int which = step.which();
    Watcher watcher = assemble(step);
    if (which % 5 == 1) {
      watcher.reaction = () -> take(new Step(Step.Kind.CALL_LATER, 0, step.amount()));
    } else if (which % 5 == 2) {
      watcher.reaction = () -> take(new Step(Step.Kind.CANCEL, step.amount(), 0));
    }
    long demand = which % 3 == 0 ? Long.MAX_VALUE : which % 3;
    if (which % 7 < 3) {
      world.callerLoop.post(() -> watcher.request(demand));
    } else if (which % 7 < 6) {
      watcher.request(demand);
    }
  }

  private Watcher assemble(Step step) {
    int amount = step.amount();
    boolean atOnce = step.which() % 2 == 0;
    switch (step.kind()) {
      case CALL_NOW -> {
        Job job = newJob(amount, 1);
        return watch(List.of(job), false, device.call(Handlers.NOW, job.argument()));
      }
      case CALL_LATER -> {
        Job job = newJob(amount, step.which() % 11 == 10 ? 0 : 1);
        return watch(List.of(job), false, device.call(Handlers.LATER, job.argument()));
      }
      case FIRE_AND_FORGET -> {
        Job job = newJob(amount, 0);
        return watch(List.of(job), true, device.proxy(Handlers.Notes.class).note(job.argument()));
      }
      case CALL_EACH -> {
        List<Job> jobs =
            IntStream.range(0, 6)
                .mapToObj(i -> newJob(i == 2 ? amount : i, atOnce || i != 3 ? 1 : 0))
                .toList();
        Flux<byte[]> arguments = Flux.fromIterable(jobs).map(Job::argument);
        return watch(
            jobs, false, device.callEach(atOnce ? Handlers.NOW : Handlers.LATER, arguments));
      }
      case STREAM_ARGUMENT -> {
        Job job = newJob(amount, 1);
        Flux<byte[]> items = newSource(job, step).items(atOnce);
        return watch(
            List.of(job), false, streaming(step).call(Handlers.UPLOAD, job.argument(), items));
      }
      case TWO_WAY -> {
        Job job = newJob(amount, step.which() % 13 / 2);
        Flux<byte[]> items = newSource(job, step).items(atOnce);
        return watch(
            List.of(job), false, streaming(step).stream(Handlers.TWO_WAY, job.argument(), items));
      }
      default -> {
        Job job = newJob(amount, step.which() % 13 / 2);
        return watch(
            List.of(job),
            false,
            streaming(step).stream(
                atOnce ? Handlers.ITEMS_NOW : Handlers.ITEMS_LATER, job.argument()));
      }
    }
  }

  private Watcher watch(List<Job> jobs, boolean fireAndForget, Publisher<?> results) {
    Watcher watcher = new Watcher(jobs, fireAndForget);
    results.subscribe(watcher);
    watchers.add(watcher);
    return watcher;
  }

  private Job newJob(int amount, int resultCount) {
    return handlers.newJob(length(amount % 10), length(amount / 10), resultCount);
  }

  /** Half of the streams have a deadline, which only a storm lets pass. */
  private Device streaming(Step step) {
    boolean stormy = setting.weather() == Setting.Weather.STORMY;
    return step.which() < 50
        ? device
        : device.withStreamTimeout(stormy ? Duration.ofSeconds(1) : Duration.ofDays(1));
  }

  private Source newSource(Job job, Step step) {
    int mixed = step.which() + step.amount();
    job.itemCount = mixed % 7;
    job.itemLength = length(mixed % 10);
    Source source = new Source(job, step.amount() % 3 == 2);
    sources.add(source);
    return source;
  }

  private void feed(int which) {
    pick(sources.stream().filter(Source::canFeed).toList(), which, Source::feed);
  }

  private void takeItems(int which, int amount) {
    pick(
        liveIntakes(),
        which,
        amount % 8 == 7
            ? Intake::cancel
            : intake -> intake.request(amount % 8 == 6 ? Long.MAX_VALUE : 1 + amount % 3));
  }

  /** Each side of each limit. The plain dialect mostly gets lengths that it can carry. */
  private int length(int digit) {
    int slot = setting.slotSize() - NativeFrame.HEADER_LENGTH;
    if (!setting.isNative() && digit != 9) {
      return digit % 2 == 0 ? Job.MIN_LENGTH + digit : slot;
    }
    // Over the smallest slots, the largest messages would take thousands of frames.
    boolean roomy = setting.slotSize() > 1000;
    return switch (digit) {
      case 3 -> slot;
      case 4 -> slot + 1;
      case 5 -> 3 * slot + 7;
      case 6 -> roomy ? NativeFrame.EAGER_LIMIT : 2 * slot;
      case 7 -> roomy ? NativeFrame.EAGER_LIMIT + 1 : 9 * slot;
      case 8 -> roomy ? Setting.MAX_MESSAGE : slot - 1;
      case 9 -> Setting.MAX_MESSAGE + 1;
      default -> Job.MIN_LENGTH + 8 * digit;
    };
  }

  private void reply(int which, int amount) {
    Consumer<Handlers.Running> answer =
        amount % 8 == 7 ? Handlers.Running::fail : Handlers.Running::reply;
    onOrOff(world.serviceLoop, amount, () -> pick(handlers.running, which, answer));
  }

  private static void onOrOff(EventLoop loop, int choice, Runnable action) {
    if (choice % 2 == 0) {
      loop.post(action);
    } else {
      action.run();
    }
  }

  private void roundTrip() {
    world.callerLoop.runUntilIdle();
    world.links().forEach(link -> link.carry(Integer.MAX_VALUE));
    world.serviceLoop.runUntilIdle();
    world.links().forEach(link -> link.carry(Integer.MAX_VALUE));
  }

  private void lose(int which) {
    if (!setting.isNative()) {
      anyFrameLost = true;
      pick(world.links(), which, MemoryLink::lose);
    }
  }

  private void replace(int which, Consumer<Server> close) {
    int index = which % setting.replicas();
    close.accept(servers.get(index));
    servers.add(servers.set(index, bind(NAMES.get(index))));
  }

  // Little can happen after it, so it must be rare.
  private void closeSometimes(int amount) {
    if (amount % 8 == 0) {
      world.close(device);
    } else if (amount % 8 == 1) {
      device.closeGracefully().subscribe();
    }
    deviceClosed |= amount % 8 <= 1;
  }

  private Server bind(String name) {
    Server.Builder builder = world.server(name + setting.query());
    return world.bind(
        setting.intercepted() ? builder.interceptor(new Tagger()) : builder, handlers.service);
  }

  private static <T> void pick(List<T> choices, int which, Consumer<T> action) {
    if (!choices.isEmpty()) {
      action.accept(choices.get(which % choices.size()));
    }
  }

  /** Sends metadata that names the function, in both directions, and checks it on arrival. */
  private final class Tagger implements DeviceInterceptor, ServerInterceptor {
    @Override
    public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
      call.putMetadata(call.function(), PADDING);
      if (!setting.isNative() || call.kind() == Kind.FIRE_AND_FORGET) {
        return next;
      }
      Map<String, String> expected = Map.of(call.function(), PADDING);
      return next.doOnNext(result -> assertThat(call.replyHeaders()).isEqualTo(expected))
          .doOnComplete(() -> assertThat(call.replyTrailers()).isEqualTo(expected));
    }

    @Override
    public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
      if (setting.isNative() && !PADDING.equals(call.metadata().get(call.function()))) {
        throw new AssertionError(call + " has the metadata " + call.metadata());
      }
      call.putReplyHeader(call.function(), PADDING);
      call.putReplyTrailer(call.function(), PADDING);
      return next;
    }
  }
}
