package io.ringcall.internal.payload;

/** The names that a signature can hold. */
final class Names {
  private Names() {}

  static boolean allows(int codePoint) {
    return codePoint == '.'
        || codePoint == '#'
        || (Character.isJavaIdentifierPart(codePoint)
            && !Character.isIdentifierIgnorable(codePoint));
  }

  /** Other languages allow more characters than Java does, and each of those becomes "_". */
  static String of(String name) {
    StringBuilder fit = new StringBuilder();
    name.codePoints().forEach(point -> fit.appendCodePoint(allows(point) ? point : '_'));
    return fit.toString();
  }
}
