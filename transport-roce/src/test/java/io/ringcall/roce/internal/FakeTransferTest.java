package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.internal.link.RemoteMemory.Access;
import io.ringcall.internal.link.RemoteMemory.Descriptor;
import io.ringcall.internal.link.RemoteMemory.Region;
import io.ringcall.jni.internal.Fabric;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("rehearsal")
@ParameterizedClass
@EnumSource(
    value = Fabric.class,
    names = {"ROCE", "INFINIBAND", "IWARP"})
class FakeTransferTest extends TransferCases {
  @RegisterExtension final FakeRdma rdma = new FakeRdma();

  @Override
  String serviceAddress() {
    rdma.use(fabric);
    return FakeRdma.service("rdma", "");
  }

  @Override
  String callerAddress(Object address) {
    return FakeRdma.caller(address, "&loop=both");
  }

  @Test
  void memoryThatCannotBePinnedLeavesTheLinkOpen() throws Exception {
    assertThatThrownBy(() -> register(caller, ByteBuffer.allocate(1), Access.PEER_READS))
        .hasMessageContaining("direct");
    rdma.shim.fail("register", FakeDevices.ENOMEM);
    assertThatThrownBy(() -> register(caller, random(SMALL), Access.PEER_READS))
        .hasMessageContainingAll(SMALL + " more bytes", "ulimit -l");
    service.echo();
    caller.assertEchoes(Frames.of("roce", 1, 24));
  }

  @Test
  void aRegionThatIsClosedInMidTransferStaysUntilThatEnds() {
    int size = 4 * Transfers.PIECE_BYTES;
    ByteBuffer staging = ByteBuffer.allocateDirect(size);
    Descriptor source = register(caller, random(size), Access.PEER_READS).descriptor();
    int regionsBefore = rdma.shim.all(FakeDevices.Region.class).size();
    Region local = register(service, staging, Access.STAGING);
    CompletableFuture<Throwable> end = new CompletableFuture<>();
    service.loop.post(
        () -> {
          service.link.remoteMemory().read(local, 0, source, 0, size, end::complete);
          local.close();
        });
    assertThat(end.join()).isNull();
    assertThat(staging).isEqualTo(random(size));
    assertThat(rdma.shim.all(FakeDevices.Region.class)).hasSize(regionsBefore);
  }

  @Test
  void aLocalRangeThatIsNotThisLinksNeverReachesTheDevice() {
    Region theirs = register(caller, random(SMALL), Access.STAGING);
    Region ours = register(service, random(SMALL), Access.STAGING);
    Region lent = register(service, random(SMALL), Access.PEER_READS);
    assertThatThrownBy(write(theirs, 0, theirs.descriptor(), 0, 1)::join)
        .hasMessageContaining("another link's");
    assertThatThrownBy(read(lent, 0, theirs.descriptor(), 0, 1)::join)
        .hasMessageContaining("STAGING");
    assertThatThrownBy(read(ours, 1, theirs.descriptor(), 0, SMALL)::join)
        .hasCauseInstanceOf(IndexOutOfBoundsException.class);
  }
}
