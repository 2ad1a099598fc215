package io.ringcall.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import java.io.IOException;
import org.jspecify.annotations.NullUnmarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The shortcuts with codecs, and with plain methods. */
@NullUnmarked
class ShortcutsTest {
  interface Texts {
    int length(CharSequence text) throws IOException;
  }

  private static final CodecRegistry CODECS =
      CodecRegistry.empty()
          .with(
              CharSequence.class,
              new Codec<>() {
                @Override
                public void encode(CharSequence text, PayloadWriter writer) {
                  writer.writeString(text.toString());
                }

                @Override
                public CharSequence decode(PayloadReader reader) {
                  return reader.readString();
                }
              });

  @RegisterExtension final RingcallExtension ringcall = new RingcallExtension();

  @Test
  void aProxyTakesCodecs() throws IOException {
    assertThat(ringcall.proxy(Texts.class, CharSequence::length, CODECS).length("abc"))
        .isEqualTo(3);
  }

  @Test
  void aScriptTakesCodecsAndAnswersAPlainMethod() throws IOException {
    ScriptedDevice scripted = ringcall.watch(ScriptedDevice.of(Texts.class, CODECS));
    Texts texts = scripted.proxy(Texts.class);
    scripted.onCall(call -> call.answer(7));
    assertThat(texts.length(null)).isEqualTo(7);
    assertThat(scripted.nextCall().arguments()).containsExactly((Object) null);

    scripted.onCall(call -> call.fail(new IOException("full")));
    assertThatThrownBy(() -> texts.length("a")).isInstanceOf(IOException.class).hasMessage("full");
  }
}
