package io.ringcall.internal.payload;

import io.ringcall.internal.payload.Shape.Composite;
import io.ringcall.internal.payload.Shape.Leaf;
import io.ringcall.internal.payload.Shape.Member;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the text of one signature, with or without names, which a peer sent. */
final class SignatureParser {
  private static final Map<String, Shape> WORDS =
      Stream.<Shape>concat(Arrays.stream(Shape.Primitive.values()), Arrays.stream(Leaf.values()))
          .collect(Collectors.toUnmodifiableMap(Shape::toString, shape -> shape));
  private static final Set<Shape> NOT_VALUES = Set.of(Leaf.RAW, Leaf.LENGTH, Leaf.VOID);

  private final String text;
  private final Map<String, Composite> defined = new HashMap<>();
  private int position;

  SignatureParser(String text) {
    if (text.length() > Signature.MAX_LENGTH) {
      throw new IllegalArgumentException(
          "a signature has %d characters, and the limit is %d"
              .formatted(text.length(), Signature.MAX_LENGTH));
    }
    this.text = text;
  }

  static boolean isKeyword(String word) {
    return WORDS.containsKey(word) || word.equals("stream");
  }

  Signature signature() {
    expect("(");
    List<Member> parameters = new ArrayList<>();
    Shape items = null;
    while (items == null && !text.startsWith(")", position)) {
      if (!parameters.isEmpty()) {
        expect(", ");
      }
      if (accept("stream ")) {
        items = acceptWord("raw") ? Leaf.RAW : value(0);
      } else if (!parameters.isEmpty() && parameters.get(0).shape().bare() == Leaf.RAW) {
        throw expected("no other parameter beside raw");
      } else {
        parameters.add(new Member(label(), parameter(parameters.isEmpty())));
      }
    }
    expect(")");
    expect(" -> ");
    boolean streaming = accept("stream ");
    Shape result = result();
    List<Member> errors = accept(" throws (") ? sequence(" | ", ")", () -> subtype(0)) : List.of();
    if (position < text.length()) {
      throw expected("the end");
    }
    long lengths = parameters.stream().filter(each -> each.shape() == Leaf.LENGTH).count();
    if (lengths != (result instanceof Shape.SizedArray ? 1 : 0)) {
      throw expected("one length parameter with a [length] result, or neither");
    }
    return new Signature(parameters, items, result, streaming, errors);
  }

  private Shape parameter(boolean first) {
    if (acceptWord("length")) {
      return Leaf.LENGTH;
    }
    return orNull(first && acceptWord("raw") ? Leaf.RAW : value(0));
  }

  private Shape result() {
    if (acceptWord("void")) {
      return Leaf.VOID;
    }
    if (acceptWord("raw")) {
      return Leaf.RAW;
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
    if (accept("list<")) {
      return new Shape.ListOf(before(">", orNull(value(depth + 1))));
    }
    if (accept("optional<")) {
      return new Shape.OptionalOf(before(">", value(depth + 1)));
    }
    if (accept("map<")) {
      Shape key = before(", ", orNull(value(depth + 1)));
      return new Shape.MapOf(key, before(">", orNull(value(depth + 1))));
    }
    int start = position;
    String word = word();
    if (accept("{")) {
      return define(
          new Shape.RecordOf(word), ", ", "}", () -> new Member(label(), orNull(value(depth + 1))));
    }
    if (accept("(")) {
      return define(new Shape.OneOf(word), " | ", ")", () -> subtype(depth + 1));
    }
    Shape shape = WORDS.containsKey(word) ? WORDS.get(word) : defined.get(word);
    if (shape == null || NOT_VALUES.contains(shape)) {
      position = start;
      throw expected("a type");
    }
    return shape instanceof Shape.Primitive element && accept("[]")
        ? new Shape.ArrayOf(element)
        : shape;
  }

  /** Only a record may lead back to a sealed type, so that counting records bounds recursion. */
  private Member subtype(int depth) {
    Member subtype = new Member(label(), value(depth));
    if (subtype.name().isEmpty()
        || !(subtype.shape() instanceof Shape.RecordOf || subtype.shape() instanceof Leaf)) {
      throw expected("a subtype that has a name, and is a record or has no parts");
    }
    return subtype;
  }

  private Shape define(Composite composite, String separator, String end, Supplier<Member> member) {
    if (!composite.name().isEmpty()) {
      defined.put(composite.name(), composite);
    }
    composite.define(sequence(separator, end, member));
    return composite;
  }

  private Shape orNull(Shape shape) {
    return accept("?") ? new Shape.OrNull(shape) : shape;
  }

  private Shape before(String end, Shape shape) {
    expect(end);
    return shape;
  }

  private List<Member> sequence(String separator, String end, Supplier<Member> member) {
    List<Member> members = new ArrayList<>();
    while (!accept(end)) {
      if (!members.isEmpty()) {
        expect(separator);
      }
      members.add(member.get());
    }
    return members;
  }

  /** The name before a colon, or nothing. */
  private String label() {
    int start = position;
    String word = word();
    if (!word.isEmpty() && accept(": ")) {
      return word;
    }
    position = start;
    return "";
  }

  private String word() {
    int start = position;
    while (position < text.length() && Names.allows(text.codePointAt(position))) {
      position = text.offsetByCodePoints(position, 1);
    }
    return text.substring(start, position);
  }

  private boolean acceptWord(String wanted) {
    int start = position;
    boolean found = word().equals(wanted);
    position = found ? position : start;
    return found;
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
