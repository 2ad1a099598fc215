package io.ringcall.examples.basics;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class BlockStoreExampleTest {
  @Test
  void aBlockComesBackInPlaceAndOverANetwork() throws IOException {
    for (String address : List.of("local://blocks", "tcp://127.0.0.1:0")) {
      assertThat(BlockStoreExample.storeAndLoad(address))
          .isEqualTo("16777216 bytes came back intact");
    }
  }
}
