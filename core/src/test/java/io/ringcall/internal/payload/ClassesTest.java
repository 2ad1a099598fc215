package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.Codec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.NullUnmarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@NullUnmarked
@SuppressWarnings({"UnusedVariable", "UnusedMethod", "HidingField"}) // Reflection uses them.
class ClassesTest {
  abstract static class Entity<I> {
    private I id;
    private boolean isActive;

    public I getId() {
      return id;
    }

    public void setId(I id) {
      this.id = id;
    }

    public boolean isActive() {
      return isActive;
    }

    public void setActive(boolean active) {
      isActive = active;
    }
  }

  static class Bean extends Entity<Long> {
    private final List<String> notes = new ArrayList<>();
    private List<String> tags;
    transient int cached;

    public void setTags(List<String> tags) {
      this.tags = List.copyOf(tags);
    }
  }

  static final class Shadow extends Bean {
    String tags = "mine";
  }

  static final class Immutable {
    private final String first;
    private final String last;

    Immutable(String last, String first) {
      this.first = first;
      this.last = last;
    }
  }

  /** Its parameters' names say nothing, as when a compiler has dropped them. */
  static final class Rotated {
    private final String first;
    private final String middle;
    private final String last;

    Rotated(String a, String b, String c) {
      this.first = b;
      this.middle = c;
      this.last = a;
    }
  }

  static final class Unclear {
    private final String first;
    private final String last;

    Unclear(String a, String b) {
      this.first = b.toUpperCase(Locale.ROOT);
      this.last = a.toLowerCase(Locale.ROOT);
    }
  }

  static final class Price {
    private final long cents;

    Price(long dollars) {
      cents = dollars * 100;
    }
  }

  static final class Wrapping {
    private final Collection<String> kept;
    private final Collection<String> dropped;

    Wrapping(Collection<String> a, Collection<String> b) {
      kept = Collections.unmodifiableCollection(b);
      dropped = Collections.unmodifiableCollection(a);
    }
  }

  /** As Lombok's Data, whose constructor takes only the final fields. */
  static final class Required {
    private String note;
    private final String id;

    Required(String key) {
      this.id = key;
    }
  }

  /** As Lombok's SuperBuilder. */
  public static final class Built {
    private final int size;

    private Built(Builder builder) {
      size = builder.size;
    }

    public static Builder builder() {
      return new Builder();
    }

    public static final class Builder {
      private int size;

      public Builder size(int size) {
        this.size = size;
        return this;
      }

      public Built build() {
        return new Built(this);
      }
    }
  }

  static final class Positive {
    private final int value;

    Positive(int value) {
      if (value <= 0) {
        throw new IllegalArgumentException("private detail");
      }
      this.value = value;
    }
  }

  public static final class Only {
    public static final Only INSTANCE = new Only();

    private Only() {}
  }

  static final class NoWay {
    private final int value;

    NoWay(String text) {
      value = text.length();
    }
  }

  static Stream<Object> objects() {
    Bean bean = new Bean();
    bean.setId(7L);
    bean.setActive(true);
    bean.notes.add("kept");
    Shadow shadow = new Shadow();
    shadow.setTags(List.of("theirs"));
    Required required = new Required("id");
    required.note = "note";
    return Stream.of(
        bean,
        shadow,
        required,
        new Immutable("Lovelace", "Ada"),
        new Wrapping(List.of("a"), List.of("b")),
        new Rotated("a", "b", "c"),
        new Rotated("a", null, "a"),
        Built.builder().size(3).build());
  }

  @ParameterizedTest
  @MethodSource("objects")
  void arrivesWithEveryField(Object value) {
    assertThat(carry(value.getClass(), value)).usingRecursiveComparison().isEqualTo(value);
  }

  @Test
  void theDeclaredTypeDecidesWhatIsBuilt() {
    Shadow sent = new Shadow();
    sent.setId(1L);
    sent.cached = 5;
    Bean received = carry(Bean.class, sent);
    assertThat(received).isExactlyInstanceOf(Bean.class);
    assertThat(received.getId()).isEqualTo(1);
    assertThat(received.cached).isZero();
    assertThat(carry(Only.class, Only.INSTANCE)).isSameAs(Only.INSTANCE);
  }

  @Test
  void runsTheConstructorsChecks() {
    assertThatThrownBy(
            () -> Codec.of(Positive.class).decode(Wire.reader("0400000000000000 ffffffff")))
        .hasMessageContaining("constructor of Positive")
        .hasRootCauseMessage("private detail");
  }

  @Test
  void neverGuessesWrongInSilence() {
    assertThatThrownBy(() -> carry(Unclear.class, new Unclear("lovelace", "ADA")))
        .hasMessageContaining("which of its parameters are first, last");
    assertThatThrownBy(() -> carry(Price.class, new Price(5)))
        .hasMessageContaining("are cents, or changes them");
  }

  @Test
  void saysWhyAClassCannotTravel() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.of(NoWay.class))
        .withMessageContaining("none that takes its fields [value]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.of(Entity.class))
        .withMessageContaining("abstract and not sealed");
  }

  @SuppressWarnings("unchecked")
  private static <T> T carry(Class<T> type, Object value) {
    Codec<T> codec = Codec.of(type);
    return codec.decode(Trip.carry(writer -> codec.encode((T) value, writer)));
  }
}
