package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Payloads pass through memory that earlier ones have used, and must show nothing of them. */
class ReusedMemoryTest {
  record Entry(byte flag, String text, short small, long large) {}

  record Page(List<Entry> entries) {}

  private static final DeviceFunction<Page, Page> PAGES =
      DeviceFunction.of("pages", Codec.of(Page.class), Codec.of(Page.class));

  private final SlotWriter writer = new SlotWriter();
  private final SlotReader reader = new SlotReader();

  @ParameterizedTest
  @ValueSource(ints = {64, 2_024, 8_192, 65_536})
  void aPayloadHasTheSameBytesWhateverWentBefore(int slotCapacity) {
    for (int entries : new int[] {0, 1, 30, 60, 200, 1_000}) {
      Page page = pageOf(entries, new Entry((byte) 1, "a", (short) 2, 3));
      String alone = Wire.written(1 << 20, out -> PAGES.arguments().encode(page, out));
      trip(pageOf(entries, new Entry((byte) -1, "zzzzzzz", (short) -1, -1)), slotCapacity);
      assertThat(trip(page, slotCapacity)).isEqualTo(alone);
    }
  }

  @ParameterizedTest
  @ValueSource(chars = {'z', '\u00e9', '\u0100', '\u0141', '\u20ac'})
  void aCharacterSurvivesAtEveryPlaceInAString(char odd) {
    for (int length = 1; length <= 70; length++) {
      for (int at = 0; at < length; at++) {
        String text = "a".repeat(at) + odd + "a".repeat(length - at - 1);
        trip(pageOf(1, new Entry((byte) 0, text, (short) 0, 0)), 256);
      }
    }
  }

  @Test
  void aSpareIsLentOnceAndOnlyForALengthThatNearlyFillsIt() {
    byte[] spare = new byte[100_000];
    SpareBuffers.give(ByteBuffer.wrap(spare));
    assertThat(SpareBuffers.take(100_001).array()).isNotSameAs(spare);
    assertThat(SpareBuffers.take(90_000).array()).isNotSameAs(spare);
    assertThat(SpareBuffers.take(99_000).array()).isSameAs(spare);
    assertThat(SpareBuffers.take(99_000).array()).isNotSameAs(spare);
  }

  @Test
  void decodedBytesAreNotTheMessagesOwn() {
    byte[] message = new byte[10_000];
    reader.open(ByteBuffer.wrap(message), 0, message.length);
    byte[] decoded = Codec.bytes().decode(reader);
    Arrays.fill(message, (byte) 1);
    assertThat(decoded).containsOnly(0);
  }

  private static Page pageOf(int count, Entry entry) {
    List<Entry> entries = new ArrayList<>();
    while (entries.size() < count) {
      entries.add(entry);
    }
    return new Page(entries);
  }

  /** Checks that the page arrives, in its slot if it fits, and returns its bytes. */
  private String trip(Page page, int slotCapacity) {
    ByteBuffer slot = Wire.slot(slotCapacity);
    writer.open(slot, Wire.OFFSET, slotCapacity, 1 << 20);
    Payloads.encodeArguments(PAGES, page, writer);
    ByteBuffer overflow = writer.overflow();
    int length = (int) writer.length();
    writer.close();
    assertThat(overflow == null).isEqualTo(length <= slotCapacity);
    ByteBuffer bytes = overflow == null ? slot : overflow;
    int offset = overflow == null ? Wire.OFFSET : 0;
    reader.open(bytes, offset, length);
    assertThat(Payloads.decodeArguments(PAGES, reader)).isEqualTo(page);
    reader.close();
    String hex = Wire.hex(bytes, offset, length);
    if (overflow != null) {
      SpareBuffers.give(overflow);
    }
    return hex;
  }
}
