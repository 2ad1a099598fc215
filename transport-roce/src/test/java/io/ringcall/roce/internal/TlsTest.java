package io.ringcall.roce.internal;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("rehearsal")
class TlsTest {
  @RegisterExtension final FakeRdma rdma = new FakeRdma();

  @ParameterizedTest
  @CsvSource({"fake0,roce", "absent&fallback=tcp,tls"})
  void certificatesOutlastTheSetUp(String device, String transport, @TempDir Path folder)
      throws Exception {
    TlsCase.check(folder, "ib-device=fake1", "ib-device=" + device, transport);
  }
}
