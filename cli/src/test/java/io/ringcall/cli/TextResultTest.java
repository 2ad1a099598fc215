package io.ringcall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.internal.payload.Signature;
import io.ringcall.internal.payload.SlotReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

class TextResultTest {
  @Test
  void printsAValueWithAsManyRecordsAsMayTravel() {
    assertThat(printNested(256, 1)).startsWith("{\"a\": [{\"a\": ");
  }

  @Test
  void listsBetweenTheRecordsDoNotOverflowTheStack() {
    assertThatThrownBy(() -> printNested(256, 90))
        .isInstanceOf(CommandFailure.class)
        .hasMessageContaining("nested more than 600 deep");
  }

  /** Each record holds the next inside this many lists, and the innermost list is empty. */
  private static String printNested(int records, int lists) {
    ByteBuffer bytes =
        ByteBuffer.allocate(records * (1 + lists) * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (int record = 0; record < records; record++) {
      bytes.putLong(bytes.remaining() - Long.BYTES);
      for (int list = 0; list < lists; list++) {
        bytes.putLong(bytes.remaining() > Long.BYTES ? 1 : 0);
      }
    }
    SlotReader reader = new SlotReader();
    reader.open(bytes, 0, bytes.capacity());
    String signature = "() -> R{a: " + "list<".repeat(lists) + "R" + ">".repeat(lists) + "}";
    return TextResult.read(Signature.parse(signature).result(), 0, reader, true);
  }
}
