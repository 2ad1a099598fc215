package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.jni.internal.CompletionQueues;
import io.ringcall.jni.internal.QueuePair;
import io.ringcall.jni.internal.QueuePair.PairShape;
import io.ringcall.jni.internal.RdmaDevice;
import io.ringcall.jni.internal.ShimLayout;
import io.ringcall.jni.internal.Verbs;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** No misuse of the shim's Java objects reaches the shim. */
class OwnershipTest {
  private static final PairShape SHAPE = new PairShape(true, true, 4096, 4096, 2, 2, 0);

  @RegisterExtension final FakeRdma rdma = new FakeRdma();

  @Test
  void anotherThreadCanNeitherUseNorClose() throws Exception {
    try (RdmaDevice device = new Verbs(rdma.shim).open(FakeRdma.CALLER)) {
      QueuePair pair = new QueuePair(new CompletionQueues(device, 2), 1, 0, SHAPE);
      for (Runnable misuse :
          List.<Runnable>of(device::close, pair::close, () -> pair.addReceive(0, 0, 0))) {
        assertThatThrownBy(CompletableFuture.runAsync(misuse)::join)
            .hasMessageContaining("belongs to the thread");
      }
      pair.post();
    }
  }

  @Test
  void closingADeviceClosesWhatWasMadeFromIt() throws Exception {
    RdmaDevice device = new Verbs(rdma.shim).open(FakeRdma.CALLER);
    CompletionQueues queues = new CompletionQueues(device, 2);
    QueuePair pair = new QueuePair(queues, 1, 0, SHAPE);
    device.close();
    device.close();
    pair.close();
    assertThat(rdma.shim.holdsNothing()).isTrue();
    assertThatThrownBy(pair::post).hasMessage("QueuePair is closed");
    assertThatThrownBy(() -> pair.connect(null, 0)).hasMessage("QueuePair is closed");
    assertThatThrownBy(() -> queues.poll(true)).hasMessage("CompletionQueues is closed");
    assertThatThrownBy(() -> new CompletionQueues(device, 2)).hasMessage("RdmaDevice is closed");
  }

  @Test
  void workOutsideThePairsMemoryIsRefused() throws Exception {
    try (RdmaDevice device = new Verbs(rdma.shim).open(FakeRdma.CALLER)) {
      QueuePair pair = new QueuePair(new CompletionQueues(device, 2), 1, 0, SHAPE);
      assertThatThrownBy(() -> pair.addSend(0, ShimLayout.SEND, 4090, 7, 0, 0))
          .isInstanceOf(IndexOutOfBoundsException.class);
      pair.addReceive(0, 0, 0);
      pair.addReceive(0, 0, 0);
      assertThatThrownBy(() -> pair.addReceive(0, 0, 0))
          .isInstanceOf(IndexOutOfBoundsException.class);
    }
  }
}
