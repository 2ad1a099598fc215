package io.ringcall.internal.payload;

import io.ringcall.internal.payload.Shape.Composite;
import io.ringcall.internal.payload.Shape.Member;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes shapes as text. With names, a record or sealed type is spelled out where it first appears
 * and named after that. Without, it is spelled out each time, which is all that Ringcall 0.1 reads.
 */
final class ShapePrinter {
  private static final int MAX_PLAIN_LENGTH = 16_384;

  private final boolean withNames;
  private final StringBuilder text = new StringBuilder();
  private final Map<Composite, String> defined = new HashMap<>();
  private final Map<String, Integer> uses = new HashMap<>();
  private int depth;
  private boolean endless;

  private ShapePrinter(boolean withNames) {
    this.withNames = withNames;
  }

  static ShapePrinter withNames() {
    return new ShapePrinter(true);
  }

  /** A type that contains itself, or is vast, can only be written with its names. */
  static String plain(Shape shape) {
    ShapePrinter printer = new ShapePrinter(false).shape(shape);
    return (printer.endless ? withNames().shape(shape) : printer).toString();
  }

  ShapePrinter text(String more) {
    text.append(more);
    return this;
  }

  ShapePrinter shape(Shape shape) {
    if (shape instanceof Shape.OrNull nullable) {
      return shape(nullable.value()).text(withNames ? "?" : "");
    }
    endless |= !withNames && (depth > Shape.MAX_DEPTH || text.length() > MAX_PLAIN_LENGTH);
    if (endless) {
      return this;
    }
    depth++;
    if (shape instanceof Shape.ListOf list) {
      text("list<").shape(list.element()).text(">");
    } else if (shape instanceof Shape.MapOf map) {
      text("map<").shape(map.key()).text(", ").shape(map.value()).text(">");
    } else if (shape instanceof Shape.OptionalOf optional) {
      text("optional<").shape(optional.value()).text(">");
    } else if (shape instanceof Composite composite) {
      composite(composite);
    } else {
      text(shape.toString());
    }
    depth--;
    return this;
  }

  ShapePrinter members(List<Member> members, String separator, boolean named) {
    for (int i = 0; i < members.size(); i++) {
      Member member = members.get(i);
      text(i == 0 ? "" : separator)
          .text(named && !member.name().isEmpty() ? member.name() + ": " : "")
          .shape(member.shape());
    }
    return this;
  }

  @Override
  public String toString() {
    return text.toString();
  }

  private void composite(Composite composite) {
    String known = defined.get(composite);
    if (known != null) {
      text(known);
      return;
    }
    if (withNames && !composite.name().isEmpty()) {
      String name = freeName(Names.of(composite.name()));
      defined.put(composite, name);
      text(name);
    }
    if (composite instanceof Shape.RecordOf) {
      text("{").members(composite.members(), ", ", withNames).text("}");
    } else {
      text("(").members(composite.members(), " | ", true).text(")");
    }
  }

  /** Two types may have one name, as the uses of a generic one do. */
  private String freeName(String wanted) {
    String name = wanted;
    while (SignatureParser.isKeyword(name) || uses.putIfAbsent(name, 1) != null) {
      name = wanted + "#" + uses.merge(wanted, 1, Integer::sum);
    }
    return name;
  }
}
