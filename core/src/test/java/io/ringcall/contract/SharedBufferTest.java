package io.ringcall.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.ringcall.Blocking;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Idempotent;
import io.ringcall.Out;
import io.ringcall.SharedBuffer;
import io.ringcall.client.Device;
import io.ringcall.contract.Store.Api;
import io.ringcall.server.Server;
import io.ringcall.server.ServerInterceptor;
import io.ringcall.server.Service;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** The rules of shared buffers that no transport changes. */
class SharedBufferTest extends Ends {
  public interface AsResult {
    Mono<SharedBuffer> make();
  }

  public interface InAList {
    Mono<Void> put(List<SharedBuffer> buffers);
  }

  public interface OutOnAnArray {
    Mono<Void> get(@Out byte[] into);
  }

  public interface WithoutOut {
    Mono<Integer> fill(SharedBuffer into, byte value, int count);
  }

  public interface Slow {
    @Idempotent
    Mono<Void> put(SharedBuffer data);

    @Idempotent
    Mono<Void> touch();
  }

  public interface Deferring {
    @Blocking
    Mono<Void> fillLater(@Out SharedBuffer into);
  }

  private final Store store = new Store();

  @Test
  void aBufferIsOnlyAParameterAndBothEndsAgreeOnWhoWrites() {
    Device device = pair(store.service(), "");

    for (Class<?> type : List.of(AsResult.class, InAList.class)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> device.proxy(type))
          .withMessageContaining("can only be a parameter");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> device.proxy(OutOnAnArray.class))
        .withMessageContaining("@Out is only for a SharedBuffer");
    assertThatIllegalArgumentException().isThrownBy(() -> device.allocate(-1));
    try (SharedBuffer buffer = device.allocate(1)) {
      Mono<Integer> call = device.proxy(WithoutOut.class).fill(buffer, (byte) 1, 1);
      expectFailure(call, Reason.BAD_ARGUMENTS, false, "out_buffer");
    }
  }

  @Test
  void thePlainDialectRefusesABuffer() {
    Device device =
        connect(track(serverAt("udp://127.0.0.1:0", "").bind(store.service()).block(PATIENCE)), "");

    try (SharedBuffer buffer = device.allocate(1)) {
      expectFailure(
          device.proxy(Api.class).sum(buffer), Reason.BAD_ARGUMENTS, false, "plain dialect");
      assertThat(buffer.isOnLoan()).isFalse();
    }
  }

  @Test
  void anInterceptorMayRunTheHandlerAgain() {
    Server server =
        serverAt(listenAddress(), "")
            .interceptor(ServerInterceptor.of((call, next) -> next.thenMany(next)))
            .bind(store.service())
            .block(PATIENCE);
    Device device = connect(track(server), "");

    try (SharedBuffer buffer = device.allocate(10)) {
      expect(device.proxy(Api.class).fill(buffer, (byte) 4, 10), 10);
      expect(device.proxy(Api.class).scribble(buffer));

      assertThat(store.views).hasSize(2);
      assertThat(Store.contentOf(buffer)).containsOnly(4);
      assertThat(buffer.isOnLoan()).isFalse();
    }
  }

  @Test
  void aCallThatLendsIsNotHedged() {
    AtomicInteger touches = new AtomicInteger();
    Slow handlers =
        new Slow() {
          @Override
          public Mono<Void> put(SharedBuffer data) {
            return Mono.never();
          }

          @Override
          public Mono<Void> touch() {
            return Mono.<Void>never().doFirst(touches::incrementAndGet);
          }
        };
    Service service = Service.of(Slow.class, handlers);
    String replicas = serve(service, "").address() + "," + serve(service, "").address();
    Device device = ready(deviceAt(replicas, "hedge-after=1ms&slots=8"));
    until(() -> device.stats().slots() == 16);

    try (SharedBuffer buffer = device.allocate(10)) {
      Disposable put = device.proxy(Slow.class).put(buffer).subscribe();
      Disposable later = device.proxy(Slow.class).touch().subscribe();
      until(() -> touches.get() == 2);
      long hedges = device.stats().hedges();
      put.dispose();
      later.dispose();

      assertThat(hedges).isOne();
    }
  }

  @Test
  void workThatABlockingHandlerLeftRunningCannotWriteToAReturnedBuffer() {
    CompletableFuture<ByteBuffer> view = new CompletableFuture<>();
    Deferring handler = into -> Mono.<Void>never().doFirst(() -> view.complete(into.bytes()));
    Device device = pair(Service.of(Deferring.class, handler), "");

    try (SharedBuffer buffer = device.allocate(10)) {
      Disposable call = device.proxy(Deferring.class).fillLater(buffer).subscribe();
      until(view::isDone);
      call.dispose();
      expect(buffer.returned());
      Store.set(view.join(), (byte) 1, 10);

      assertThat(Store.contentOf(buffer)).containsOnly(0);
    }
  }
}
