package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.FireAndForget;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Logged;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Against the C program that behaves as CUDA-Q does. */
@Tag("softroce")
class CudaqPeerTest extends Ends {
  private static final String ON_RXE0 = " --device=rxe0 --local-ip=" + Guest.CALLER_IP;
  private static final String SERVE =
      "serve roce --device=rxe1 --seconds=300 --local-ip=" + Guest.SERVICE_IP;

  @TempDir Path folder;

  public interface Daemon {
    Mono<Integer> addThem(int a, int b);

    Mono<Void> noop();

    @FireAndForget
    Mono<Void> accumulate(long amount);

    Mono<Long> sum();
  }

  private static final class JavaDaemon implements Daemon {
    private long total;

    @Override
    public Mono<Integer> addThem(int a, int b) {
      return Mono.just(a + b);
    }

    @Override
    public Mono<Void> noop() {
      return Mono.empty();
    }

    @Override
    public Mono<Void> accumulate(long amount) {
      total += amount;
      return noop();
    }

    @Override
    public Mono<Long> sum() {
      return Mono.just(total);
    }
  }

  @Override
  protected String listenAddress() {
    return "cpu-roce://127.0.0.1:0";
  }

  @Override
  protected void configureServer(Options.Builder options) {
    options.ibDevice("rxe1");
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    options.ibDevice("rxe0").firstCallDelay(Duration.ofSeconds(1));
  }

  @Test
  void itsCallerPassesItsSuiteAndRecoversFromALostRequest() throws Exception {
    Server server = serve(Service.of(Daemon.class, new JavaDaemon()), "");
    String call = "call roce" + ON_RXE0 + " --port=" + server.address().replaceAll(".*:", "");
    try (Child peer = Child.cudaqPeer(call + " --timeout-ms=60000 suite=1000")) {
      assertThat(peer.linesUntilExit()).containsExactly("PASS suite=1000");
    }
    try (Child peer =
        Child.cudaqPeer(
            call + " --timeout-ms=3000 --drop-request=2 80*addThem:1300000017000000:4")) {
      List<String> expected =
          new ArrayList<>(Collections.nCopies(80, "addThem status=0 result=2a000000"));
      expected.set(2, "addThem status=4 result=");
      assertThat(peer.linesUntilExit()).isEqualTo(expected);
    }
  }

  @Test
  void ourCallerGetsRightAnswersAcrossManyLapsFromAServiceThatAnswersEarly() throws Exception {
    try (Child peer = Child.cudaqPeer(SERVE + " --rtr-delay-ms=50")) {
      Daemon daemon = callerOf(peer, "").proxy(Daemon.class);
      expect(
          Flux.range(0, 1000)
              .flatMapSequential(i -> daemon.addThem(i, 7).map(sum -> sum - i))
              .filter(seven -> seven == 7)
              .count(),
          1000L);
      expect(Flux.range(1, 200).concatMap(daemon::accumulate).then(daemon.sum()), 20_100L);
      peer.terminate();
      assertThat(peer.awaitLine("DONE ")).isEqualTo("dispatched=1201 total=20100");
    }
  }

  @Test
  void aSpareSlotKeepsAServiceThatPostsItsReceivesLateInStep() throws Exception {
    try (Child peer = Child.cudaqPeer(SERVE + " --slots=8 --late-receive-ms=20")) {
      Daemon daemon = callerOf(peer, "slots=8").proxy(Daemon.class);
      expect(Flux.range(1, 40).flatMap(daemon::accumulate).then(daemon.sum()), 820L);
      peer.terminate();
      assertThat(peer.awaitLine("DONE ")).isEqualTo("dispatched=41 total=820");
    }
  }

  @Test
  void aWholeRingPutsThatServiceOutOfStep() throws Exception {
    try (Child peer = Child.cudaqPeer(SERVE + " --slots=2 --late-receive-ms=100");
        Logged log = new Logged()) {
      Daemon daemon =
          callerOf(peer, "slots=2&whole-ring=true&timeout=5s&liveness=1s").proxy(Daemon.class);
      Disposable calls =
          Flux.range(0, 200).flatMap(i -> daemon.addThem(i, 0).onErrorComplete(), 3).subscribe();
      log.await("the service has fallen out of step");
      calls.dispose();
    }
  }

  @Test
  void aLostReplyFailsOneCallAndNoOther() throws Exception {
    try (Child peer = Child.cudaqPeer(SERVE + " --drop-reply=2")) {
      Daemon daemon = callerOf(peer, "").proxy(Daemon.class);
      Flux<Integer> sums =
          Flux.range(0, 100).flatMapSequential(i -> daemon.addThem(i, 0).onErrorReturn(-1));
      expect(sums.collectList(), IntStream.range(0, 100).mapToObj(i -> i == 2 ? -1 : i).toList());
    }
  }

  @Test
  void itsFpgaGetsEveryReply() throws Exception {
    Path handoff = folder.resolve("handoff");
    // No more frames than slots, so that however slow the guest is, none is overwritten.
    String ring =
        " --slots=256 --frames=256 --interval-us=500 --timeout-ms=60000 --function=addThem";
    try (Child fpga =
        Child.cudaqPeer(
            "fpga" + ON_RXE0 + ring + " --peer-ip=" + Guest.SERVICE_IP + " --handoff=" + handoff)) {
      String options =
          "slots=256&peer-ip=" + Guest.CALLER_IP + "&remote-qp=" + fpga.awaitLine("FPGA qp=");
      Server server = serve(Service.of(Daemon.class, new JavaDaemon()), options);
      Files.writeString(
          handoff,
          "QP Number: 0x%x\nRKey: %d\n"
              .formatted(
                  server.stats().queuePair().orElseThrow(),
                  server.stats().remoteKey().orElseThrow()));
      assertThat(fpga.linesUntilExit()).containsExactly("PASS sent=256 good=256 bad=0 missing=0");
      assertThat(server.stats().overruns()).isZero();
    }
  }

  private Device callerOf(Child service, String query) {
    return ready(deviceAt("cpu-roce://127.0.0.1:" + service.awaitLine("READY port="), query));
  }
}
