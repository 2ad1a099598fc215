package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlotWriterTest {
  private final SlotWriter writer = new SlotWriter();

  @Test
  void padsOnlyWhenAskedAndWithZeros() {
    String hex =
        Wire.written(
            out -> {
              out.writeBoolean(true);
              out.writeShort((short) 0x0302);
              out.writeInt(0x07060504);
              out.align(4);
              out.writeFloat(1f);
              out.writeCount(5);
              out.writeDouble(-2);
              out.writeBytes(new byte[] {1, 2, 3}, 1, 2);
            });
    assertThat(hex)
        .isEqualToIgnoringWhitespace(
            "01 0203 04050607 00 0000803f 00000000 0500000000000000 00000000000000c0 0203");
  }

  @Test
  void staysInPlaceUpToItsCapacity() {
    writer.open(Wire.slot(8), Wire.OFFSET, 8, 100);
    writer.writeLong(1);
    assertThat(writer.overflow()).isNull();
    writer.writeByte((byte) 2);
    assertThat(Wire.hex(writer.overflow(), 0, writer.length())).isEqualTo("010000000000000002");
  }

  @Test
  void growsGeometricallyExactlyForABigWriteAndNeverPastTheLimit() {
    writer.open(Wire.slot(8), Wire.OFFSET, 8, 3000);
    writer.writeBytes(new byte[1000]);
    assertThat(writer.overflow().capacity()).isEqualTo(1000);
    writer.writeInt(1);
    assertThat(writer.overflow().capacity()).isEqualTo(2000);
    writer.writeBytes(new byte[1000]);
    assertThat(writer.overflow().capacity()).isEqualTo(3000);
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 16, 24})
  void countsButDoesNotStorePastTheLimit(int limit) {
    ByteBuffer slot = Wire.slot(64);
    writer.open(slot, Wire.OFFSET, 16, limit);
    writer.writeBytes(new byte[limit]);
    assertThat(writer.exceeded()).isFalse();
    long mark = writer.beginSized();
    writer.writeString("é");
    writer.endSized(mark);
    assertThat(writer.exceeded()).isTrue();
    assertThat(writer.length()).isEqualTo(limit + 18);
    assertThat(Wire.hex(slot, Wire.OFFSET + Math.min(limit, 16), 32)).isEqualTo("ee".repeat(32));
  }

  @Test
  void aRaisedLimitAdmitsMoreButDoesNotForgive() {
    writer.open(Wire.slot(16), Wire.OFFSET, 16, 4);
    writer.writeInt(1);
    writer.extendLimit(4);
    writer.writeInt(2);
    assertThat(writer.exceeded()).isFalse();
    assertThat(writer.overflow()).isNull();
    writer.writeInt(3);
    writer.extendLimit(Integer.MAX_VALUE);
    writer.writeInt(4);
    assertThat(writer.exceeded()).isTrue();

    writer.open(Wire.slot(16), Wire.OFFSET, 16, 4);
    assertThat(writer.exceeded()).isFalse();
    assertThat(writer.length()).isZero();
  }

  @Test
  void isDeadOnOtherThreadsAndOnceClosed() {
    writer.open(Wire.slot(16), Wire.OFFSET, 16, 16);
    assertThatThrownBy(
            CompletableFuture.runAsync(() -> writer.writeInt(1), task -> new Thread(task).start())
                ::join)
        .hasCauseInstanceOf(IllegalStateException.class);
    writer.close();
    assertThat(writer.isOpen()).isFalse();
    assertThatIllegalStateException().isThrownBy(() -> writer.writeInt(1));
  }

  @Test
  void aKeptStreamCannotWriteIntoALaterPayload() throws IOException {
    writer.open(Wire.slot(16), Wire.OFFSET, 16, 16);
    OutputStream stream = writer.asOutputStream();
    stream.write(1);
    stream.write(new byte[2]);
    assertThat(writer.length()).isEqualTo(3);
    writer.close();
    writer.open(Wire.slot(16), Wire.OFFSET, 16, 16);
    assertThatIllegalStateException().isThrownBy(() -> stream.write(1));
  }

  @Test
  void echoesAViewWithoutAllocating() {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    ByteBuffer in = Wire.slot(32).putInt(Wire.OFFSET, 7);
    ByteBuffer out = Wire.slot(128);
    SlotReader reader = new SlotReader();
    int calls = 20_000;
    long before = threads.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < calls; i++) {
      reader.open(in, Wire.OFFSET, 32);
      writer.open(out, Wire.OFFSET, 128, 128);
      writer.writeBytes(reader, 0, reader.remaining());
      writer.writeInt(reader.getInt(0));
      writer.writeString("é");
      writer.close();
      reader.close();
    }
    // The allowance is for class loading: even the smallest object a call would be 4 times this.
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(calls * 4L);
    assertThat(Wire.hex(out, Wire.OFFSET, 36)).isEqualTo("07000000" + "ee".repeat(28) + "07000000");
  }
}
