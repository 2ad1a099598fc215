package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SlotReaderTest {
  @Test
  void getsByIndexWithoutAdvancing() {
    SlotReader reader = Wire.reader("01 0203 0000803f 00000000000000c0");
    reader.skip(1);
    byte[] two = new byte[2];
    reader.getBytes(1, two, 0, 2);
    assertThat(two).containsExactly(2, 3);
    assertThat(reader.getByte(0)).isEqualTo((byte) 1);
    assertThat(reader.getShort(1)).isEqualTo((short) 0x0302);
    assertThat(reader.getFloat(3)).isEqualTo(1f);
    assertThat(reader.getDouble(7)).isEqualTo(-2d);
    assertThat(reader.getLong(7)).isEqualTo(0xc0L << 56);
    assertThat(reader.position()).isEqualTo(1);
    assertThat(reader.remaining()).isEqualTo(14);
  }

  @Test
  void neverLeavesItsPayload() {
    SlotReader reader = Wire.reader("010203");
    assertThatThrownBy(reader::readInt)
        .hasMessage("4 bytes are needed at offset 0, but the payload has 3");
    assertThatThrownBy(() -> reader.getByte(-1)).isInstanceOf(PayloadException.class);
    assertThatThrownBy(() -> reader.getShort(2)).isInstanceOf(PayloadException.class);
    assertThatThrownBy(() -> reader.getLong(Integer.MAX_VALUE))
        .isInstanceOf(PayloadException.class);
    assertThatThrownBy(() -> reader.skip(-1)).isInstanceOf(PayloadException.class);
    assertThatThrownBy(() -> reader.readBytes(Integer.MAX_VALUE))
        .isInstanceOf(PayloadException.class);
    assertThatThrownBy(() -> Wire.written(writer -> writer.writeBytes(reader, 1, 3)))
        .isInstanceOf(PayloadException.class);
    assertThatIllegalArgumentException().isThrownBy(() -> reader.readCount(0));
    assertThatIllegalArgumentException().isThrownBy(() -> reader.align(3));
  }

  @Test
  void streamsWhatRemains() throws IOException {
    SlotReader reader = Wire.reader("01ff0304");
    reader.skip(1);
    InputStream stream = reader.asInputStream();
    assertThat(stream.read()).isEqualTo(255);
    assertThat(stream.readAllBytes()).containsExactly(3, 4);
    assertThat(stream.read()).isEqualTo(-1);
    reader.close();
    reader.open(Wire.slot(4), Wire.OFFSET, 4);
    assertThatIllegalStateException().isThrownBy(stream::read);
  }

  @Test
  void isDeadOnOtherThreadsAndOnceClosed() {
    SlotReader reader = Wire.reader("01020304");
    assertThatThrownBy(
            CompletableFuture.supplyAsync(reader::readInt, task -> new Thread(task).start())::join)
        .hasCauseInstanceOf(IllegalStateException.class);
    reader.close();
    assertThatIllegalStateException().isThrownBy(() -> reader.getInt(0));
    assertThatIllegalStateException().isThrownBy(reader::remaining);
  }
}
