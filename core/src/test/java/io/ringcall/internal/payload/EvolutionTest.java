package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.NullUnmarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@NullUnmarked
@SuppressWarnings("SameNameButDifferent") // Two versions of each type.
class EvolutionTest {
  interface V1 {
    enum Tier {
      GOLD,
      UNKNOWN
    }

    record Contact(long id, Optional<String> email, String name) {}

    record Tree(String name, List<Tree> children) {}

    sealed interface Payment {}

    record Card(String last4) implements Payment {}

    record Cheque() implements Payment {}

    record Pair(String first, String second) {}

    Mono<Contact> contact(Contact contact);

    Mono<Tree> tree(Tree tree);

    Mono<Payment> pay(Payment payment);

    Mono<Set<Tier>> tiers();

    Mono<Pair> renamed(Pair pair);

    Mono<Void> find(String query);

    Mono<Void> swapped(String from, String to);

    Mono<Integer> boxed(Integer count);

    Mono<Void> bytes(byte[] bytes);

    Mono<Void> upload(Flux<Contact> contacts);

    Mono<Void> nothing();
  }

  interface V2 {
    enum Tier {
      GOLD,
      SILVER,
      BRONZE
    }

    record Contact(
        String name,
        long id,
        Optional<String> phone,
        Optional<String> email,
        Set<Long> groups,
        LocalDate born) {}

    record Tree(Integer rank, List<Tree> children, String name) {}

    sealed interface Payment {}

    record Cash(long cents) implements Payment {}

    record Card(String holder, String last4) implements Payment {}

    record Couple(String one, String other) {}

    Mono<Contact> contact(Contact contact);

    Mono<Tree> tree(Tree tree);

    Mono<Payment> pay(Payment payment);

    Mono<List<Tier>> tiers();

    Mono<Couple> renamed(Couple couple);

    Mono<Void> find(String text, Optional<Integer> limit, List<String> tags, Long after);

    Mono<Void> swapped(String to, String from);

    Mono<Integer> boxed(int count);

    Mono<Void> bytes(byte[] bytes, Optional<String> note);

    Mono<Void> upload(Flux<Contact> contacts);

    Mono<Void> nothing(String note);
  }

  private static final V1.Contact OLD = new V1.Contact(7, Optional.of("a@b"), "Ada");
  private static final V2.Contact FULL =
      new V2.Contact("Ada", 7, Optional.of("555"), Optional.of("a@b"), Set.of(1L), LocalDate.EPOCH);
  private static final V2.Contact FILLED =
      new V2.Contact("Ada", 7, Optional.empty(), Optional.of("a@b"), Set.of(), null);

  private static Trip up(String method) {
    return Trip.between(V1.class, V2.class, method);
  }

  private static Trip down(String method) {
    return Trip.between(V2.class, V1.class, method);
  }

  @Test
  void componentsMatchByNameAndTheRestAreEmpty() {
    assertThat(up("contact").sendOne(OLD)).isEqualTo(FILLED);
    assertThat(up("contact").answer(FULL)).isEqualTo(OLD);
    assertThat(down("contact").sendOne(FULL)).isEqualTo(OLD);
    assertThat(down("contact").answer(OLD)).isEqualTo(FILLED);
  }

  @Test
  void theSameTypesKeepTheirCodecs() {
    var function = Wire.function(V1.class, "tree");
    assertThat(Evolution.byName(function, Signature.parse(Signature.of(function).withNames())))
        .isSameAs(function);
  }

  @Test
  void renamingIsSafe() {
    assertThat(up("renamed").sendOne(new V1.Pair("a", "b"))).isEqualTo(new V2.Couple("a", "b"));
    assertThat(up("renamed").answer(new V2.Couple("a", "b"))).isEqualTo(new V1.Pair("a", "b"));
  }

  @Test
  void aRecursiveTypeEvolvesAtEveryLevel() {
    V1.Tree old = new V1.Tree("a", List.of(new V1.Tree("b", List.of())));
    V2.Tree ranked = new V2.Tree(1, List.of(new V2.Tree(2, List.of(), "b")), "a");
    assertThat(up("tree").answer(ranked)).isEqualTo(old);
    assertThat(up("tree").sendOne(old))
        .isEqualTo(new V2.Tree(null, List.of(new V2.Tree(null, List.of(), "b")), "a"));
  }

  @Test
  void aSubtypeThatOneEndLacksFailsOnlyItsOwnCalls() {
    Trip pay = up("pay");
    assertThat(pay.sendOne(new V1.Card("4242"))).isEqualTo(new V2.Card(null, "4242"));
    assertThatThrownBy(() -> pay.sendOne(new V1.Cheque()))
        .hasMessageContaining("the service's Payment has no subtype Cheque");
    assertThatThrownBy(() -> pay.answer(new V2.Cash(5)))
        .hasMessageContaining("no subtype \"Cash\"");
  }

  @Test
  void anEnumReadsANameThatItLacksAsUnknown() {
    assertThat(up("tiers").answer(List.of(V2.Tier.values()))).isEqualTo(Set.of(V1.Tier.values()));
    assertThatThrownBy(() -> down("tiers").answer(Set.of(V1.Tier.UNKNOWN)))
        .hasMessageContaining("Tier has no constant \"UNKNOWN\"");
  }

  @Test
  void aMethodMayGainParametersThatCanBeEmpty() {
    assertThat(up("find").send("q")).containsExactly("q", Optional.empty(), List.of(), null);
    assertThat(down("find").send("q", Optional.of(1), List.of("t"), 2L)).containsExactly("q");
    assertThat(up("nothing").send((Object[]) null)).containsExactly((Object) null);
    assertThat(up("swapped").send("from", "to")).containsExactly("to", "from");
  }

  @Test
  void aParameterWithACodecMayGainCompany() {
    CodecRegistry codecs = CodecRegistry.empty().with(byte[].class, Codec.bytes());
    byte[] bytes = {1, 2};
    assertThat(Trip.between(V1.class, V2.class, "bytes", codecs).send((Object) bytes))
        .containsExactly(bytes, Optional.empty());
    assertThat(Trip.between(V2.class, V1.class, "bytes", codecs).send(bytes, Optional.of("x")))
        .containsExactly((Object) bytes);
    assertThat(Trip.between(V1.class, V1.class, "bytes", codecs).sendOne(null)).isNull();
  }

  @Test
  void nullStopsAtTheEndThatCannotHaveIt() {
    assertThat(up("boxed").send(1)).containsExactly(1);
    assertThatThrownBy(() -> up("boxed").sendOne(null))
        .hasMessageContaining("parameter count: null cannot travel here");
  }

  @Test
  void streamedItemsEvolveToo() {
    Trip upload = up("upload");
    SlotReader item = Trip.carry(writer -> Payloads.encodeItem(upload.caller(), OLD, writer));
    assertThat(Payloads.decodeItem(upload.service(), item)).isEqualTo(FILLED);
  }

  @Test
  void aFunctionWithBuiltInCodecsEvolvesToo() {
    var served = Wire.function(V2.class, "contact");
    Codec<V1.Contact> codec = Codec.of(V1.Contact.class);
    var caller = Evolution.byName(DeviceFunction.of("contact", codec, codec), Signature.of(served));
    SlotReader sent = Trip.carry(writer -> Payloads.encodeArguments(caller, OLD, writer));
    assertThat(Payloads.decodeArguments(served, sent)).containsExactly(FILLED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
      renamed ; (P{first: i32}) -> raw                       ; Pair.first: the caller has string where the service has i32
      renamed ; (P{first: string, size: i32}) -> raw         ; P.size cannot be empty, and the caller has nothing
      renamed ; (P{a: i64?, b: date?}) -> raw                ; no component in common
      contact ; (raw) -> C{email: optional<string>}          ; Contact.id cannot be empty, and the service has nothing
      find    ; (id: uuid?) -> void                          ; parameter query: the caller has string
      find    ; (query: string, limit: i32) -> void          ; parameter limit cannot be empty
      find    ; (query: string) -> i32                       ; the caller has void where the service has i32
      find    ; (query: string) -> stream void               ; one end streams
      """)
  void refusesWhatCannotBeMatched(String method, String service, String why) {
    assertThatThrownBy(
            () -> Evolution.byName(Wire.function(V1.class, method), Signature.parse(service)))
        .isInstanceOf(MismatchException.class)
        .hasMessageContaining(why);
  }

  @Test
  void aServiceWithoutNamesIsToldNoTypeThatItLacks() {
    Evolution.checkByPosition(Wire.function(V1.class, "contact"), Signature.parse("(raw) -> raw"));
    assertThatThrownBy(
            () ->
                Evolution.checkByPosition(
                    Wire.function(V1.class, "tiers"), Signature.parse("() -> raw")))
        .hasMessageContaining("no layout for java.util.Set");
  }
}
