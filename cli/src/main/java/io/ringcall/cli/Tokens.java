package io.ringcall.cli;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits JSON-like text, in which a word needs quotes only if it holds punctuation. */
final class Tokens {
  private static final String PUNCTUATION = ",[]{}\"";
  private static final String ESCAPES = "\"\\/bfnrt";
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";
  private static final Pattern NULL = Pattern.compile("null\\s*(?=[,:\\]}]|$)");

  private final String text;
  private int at;

  Tokens(String text) {
    this.text = text;
  }

  /** Writes a string as JSON does. */
  static String quote(String value) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      int escape = c == '/' ? -1 : ESCAPED.indexOf(c);
      if (escape >= 0) {
        quoted.append('\\').append(ESCAPES.charAt(escape));
      } else if (Character.isISOControl(c)) {
        quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        quoted.append(c);
      }
    }
    return quoted.append('"').toString();
  }

  /** Runs {@code element} for each of the elements between the brackets. */
  void forEach(char open, char close, Runnable element) {
    expect(open);
    if (!take(close)) {
      do {
        element.run();
      } while (take(','));
      expect(close);
    }
  }

  boolean isAt(char wanted) {
    skipSpace();
    return at < text.length() && text.charAt(at) == wanted;
  }

  boolean take(char wanted) {
    boolean found = isAt(wanted);
    at += found ? 1 : 0;
    return found;
  }

  void expect(char wanted) {
    if (!take(wanted)) {
      throw expected("'" + wanted + "'");
    }
  }

  void expectEnd() {
    skipSpace();
    if (at < text.length()) {
      throw expected("the end");
    }
  }

  boolean takeNull() {
    skipSpace();
    Matcher word = NULL.matcher(text).region(at, text.length());
    boolean found = word.lookingAt();
    at = found ? word.end() : at;
    return found;
  }

  /** A quoted string or a bare word. A colon ends only a map's key, since instants hold colons. */
  String word(boolean isKey) {
    if (take('"')) {
      return restOfString();
    }
    String ends = isKey ? PUNCTUATION + ":" : PUNCTUATION;
    int start = at;
    while (at < text.length() && ends.indexOf(text.charAt(at)) < 0) {
      at++;
    }
    if (at == start) {
      throw expected("a value");
    }
    return text.substring(start, at).strip();
  }

  private String restOfString() {
    StringBuilder value = new StringBuilder();
    while (at < text.length()) {
      char c = text.charAt(at++);
      if (c == '"') {
        return value.toString();
      }
      value.append(c == '\\' ? restOfEscape() : c);
    }
    throw expected("a closing quote");
  }

  private char restOfEscape() {
    int escape = at < text.length() ? ESCAPES.indexOf(text.charAt(at)) : -1;
    if (escape >= 0) {
      at++;
      return ESCAPED.charAt(escape);
    }
    if (!text.substring(at, Math.min(at + 5, text.length())).matches("u\\p{XDigit}{4}")) {
      throw expected("an escape of JSON");
    }
    at += 5;
    return (char) HexFormat.fromHexDigits(text, at - 4, at);
  }

  private void skipSpace() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
  }

  private IllegalArgumentException expected(String what) {
    return new IllegalArgumentException("expected " + what + " at character " + (at + 1));
  }
}
