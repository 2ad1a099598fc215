package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.Codec;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.NullUnmarked;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Sealed types, recursive types, and the orders of sorted ones. */
@NullUnmarked
class HierarchiesTest {
  sealed interface Expression {}

  sealed interface Operation extends Expression {}

  record Sum(Expression left, Expression right) implements Operation {}

  record Literal(int value) implements Expression {}

  enum Constant implements Expression {
    PI {},
    E
  }

  sealed interface Outcome<T, E> {}

  record Good<E, T>(T value) implements Outcome<T, E> {}

  record Bad<T>(T error) implements Outcome<String, T> {}

  sealed interface Reply {}

  interface Left {
    record Ok(int value) implements Reply {}
  }

  interface Right {
    record Ok(String value) implements Reply {}
  }

  static sealed class Animal {
    int legs;
  }

  static final class Bird extends Animal {
    boolean flies;
  }

  sealed interface Open {}

  non-sealed interface Anything extends Open {}

  record Node(List<Node> children) {}

  interface Api {
    Mono<Expression> expression();

    Mono<List<Outcome<String, Long>>> outcomes();

    Mono<List<Reply>> replies();

    Mono<List<Animal>> animals();

    Mono<Node> tree();

    Mono<SortedSet<String>> sorted();
  }

  @Test
  void aSubtypeTravelsByItsName() {
    Trip trip = Trip.of(Api.class, "expression");
    Expression value = new Sum(new Sum(Constant.PI, null), new Literal(2));
    assertThat(trip.answer(value)).isEqualTo(value);
    assertThat(Wire.written(writer -> Codec.of(Expression.class).encode(new Literal(2), writer)))
        .isEqualToIgnoringWhitespace(
            "0700000000000000 4c69746572616c 00 0400000000000000 02000000");
    assertThatThrownBy(() -> Codec.of(Expression.class).decode(Wire.reader("0100000000000000 58")))
        .hasMessageContaining("Expression has no subtype \"X\"");
  }

  @Test
  void subtypesMayBeGenericShareANameOrBeConcrete() {
    List<?> outcomes = List.of(new Good<Long, String>("fine"), new Bad<>(5L));
    assertThat(Trip.of(Api.class, "outcomes").answer(outcomes)).isEqualTo(outcomes);
    List<?> replies = List.of(new Left.Ok(1), new Right.Ok("one"));
    assertThat(Trip.of(Api.class, "replies").answer(replies)).isEqualTo(replies);
    Bird bird = new Bird();
    bird.legs = 2;
    bird.flies = true;
    List<Animal> animals = List.of(new Animal(), bird);
    assertThat(Trip.of(Api.class, "animals").answer(animals))
        .usingRecursiveComparison()
        .isEqualTo(animals);
  }

  @Test
  void anOpenBranchCannotTravel() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.of(Open.class))
        .withMessageContaining("subtype Anything")
        .withMessageContaining("abstract and not sealed");
  }

  @Test
  void aValueMayBeAsDeepAsTheLimitAndNoDeeper() {
    Trip trip = Trip.of(Api.class, "tree");
    Node deepest = new Node(List.of());
    for (int depth = 1; depth < Cursor.MAX_DEPTH; depth++) {
      deepest = new Node(List.of(deepest));
    }
    assertThat(trip.answer(deepest)).isEqualTo(deepest);
    Node tooDeep = new Node(List.of(deepest));
    assertThatThrownBy(() -> trip.answer(tooDeep))
        .hasMessageEndingWith("more than 256 records deep");

    Codec<Node> codec = Codec.of(Node.class);
    SlotReader unchecked =
        Trip.carry(
            writer -> {
              writer.depth = -1;
              codec.encode(tooDeep, writer);
            });
    assertThatThrownBy(() -> codec.decode(unchecked)).hasMessageEndingWith("256 records deep");
  }

  @Test
  void aCycleFailsWithAShortPath() {
    Node cycle = new Node(new ArrayList<>());
    cycle.children().add(cycle);
    assertThatThrownBy(() -> Trip.of(Api.class, "tree").answer(cycle))
        .hasMessageStartingWith("Api.tree: result: ")
        .hasMessageContaining("contains itself")
        .satisfies(e -> assertThat(e.getMessage()).hasSizeLessThan(1_500));
  }

  @Test
  void anOrderThatCannotTravelIsRefused() {
    assertThatThrownBy(
            () -> Trip.of(Api.class, "sorted").answer(new TreeSet<>(String.CASE_INSENSITIVE_ORDER)))
        .hasMessageContaining("its comparator cannot travel");
  }
}
