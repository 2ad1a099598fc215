package io.ringcall.internal.payload;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** Reads the text of one signature, which a peer sent. */
final class SignatureParser {
  private static final List<Shape.Leaf> VALUES =
      List.of(
          Shape.Leaf.STRING,
          Shape.Leaf.ENUM,
          Shape.Leaf.UUID,
          Shape.Leaf.INSTANT,
          Shape.Leaf.DECIMAL,
          Shape.Leaf.OPAQUE);

  private final String text;
  private int position;

  SignatureParser(String text) {
    if (text.length() > Signature.MAX_LENGTH) {
      throw new IllegalArgumentException(
          "a signature has %d characters, and the limit is %d"
              .formatted(text.length(), Signature.MAX_LENGTH));
    }
    this.text = text;
  }

  Signature signature() {
    expect("(");
    List<Shape> parameters = new ArrayList<>();
    Shape items = null;
    while (items == null && !text.startsWith(")", position)) {
      if (!parameters.isEmpty()) {
        expect(", ");
      }
      if (accept("stream ")) {
        items = accept("raw") ? Shape.Leaf.RAW : value(0);
      } else if (parameters.contains(Shape.Leaf.RAW)) {
        throw expected("no other parameter beside raw");
      } else if (parameters.isEmpty() && accept("raw")) {
        parameters.add(Shape.Leaf.RAW);
      } else {
        parameters.add(accept("length") ? Shape.Leaf.LENGTH : value(0));
      }
    }
    expect(")");
    expect(" -> ");
    boolean streaming = accept("stream ");
    Shape result = result();
    if (position < text.length()) {
      throw expected("the end");
    }
    int lengths = Collections.frequency(parameters, Shape.Leaf.LENGTH);
    if (lengths != (result instanceof Shape.SizedArray ? 1 : 0)) {
      throw expected("one length parameter with a [length] result, or neither");
    }
    return new Signature(parameters, items, result, streaming);
  }

  private Shape result() {
    if (accept("void")) {
      return Shape.Leaf.VOID;
    }
    if (accept("raw")) {
      return Shape.Leaf.RAW;
    }
    Shape shape = value(0);
    return shape instanceof Shape.Primitive element && accept("[length]")
        ? new Shape.SizedArray(element)
        : shape;
  }

  private Shape value(int depth) {
    if (depth > Shape.MAX_DEPTH) {
      throw expected("at most " + Shape.MAX_DEPTH + " levels of nesting");
    }
    if (accept("{")) {
      return new Shape.RecordOf(sequence("}", () -> value(depth + 1)));
    }
    if (accept("list<")) {
      return new Shape.ListOf(valueBefore(">", depth + 1));
    }
    if (accept("optional<")) {
      return new Shape.OptionalOf(valueBefore(">", depth + 1));
    }
    if (accept("map<")) {
      return new Shape.MapOf(valueBefore(", ", depth + 1), valueBefore(">", depth + 1));
    }
    for (Shape.Primitive primitive : Shape.Primitive.values()) {
      if (accept(primitive.toString())) {
        return accept("[]") ? new Shape.ArrayOf(primitive) : primitive;
      }
    }
    for (Shape.Leaf leaf : VALUES) {
      if (accept(leaf.toString())) {
        return leaf;
      }
    }
    throw expected("a type");
  }

  private Shape valueBefore(String end, int depth) {
    Shape shape = value(depth);
    expect(end);
    return shape;
  }

  private List<Shape> sequence(String end, Supplier<Shape> item) {
    List<Shape> shapes = new ArrayList<>();
    while (!accept(end)) {
      if (!shapes.isEmpty()) {
        expect(", ");
      }
      shapes.add(item.get());
    }
    return shapes;
  }

  private boolean accept(String token) {
    boolean found = text.startsWith(token, position);
    if (found) {
      position += token.length();
    }
    return found;
  }

  private void expect(String token) {
    if (!accept(token)) {
      throw expected('"' + token + '"');
    }
  }

  private IllegalArgumentException expected(String what) {
    return new IllegalArgumentException(
        "malformed signature \"%s\": expected %s at index %d"
            .formatted(Excerpt.of(text), what, position));
  }
}
