package io.ringcall.tcp.internal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What lies between a BEGIN line and its END line. */
record PemBlock(String label, String body) {
  private static final Pattern BEGIN = Pattern.compile("-----BEGIN ([A-Z0-9 ]{1,40})-----");
  private static final Pattern NOT_CONTENT = Pattern.compile("(Proc-Type|DEK-Info): *\\S+|\\s");

  static PemBlock of(String label, byte[] der) {
    return new PemBlock(label, Base64.getEncoder().encodeToString(der));
  }

  /** Text round the blocks is ignored. */
  static List<PemBlock> allIn(String text) throws IOException {
    List<PemBlock> blocks = new ArrayList<>();
    Matcher begin = BEGIN.matcher(text);
    for (int from = 0; begin.find(from); ) {
      String label = begin.group(1);
      from = text.indexOf("-----END " + label + "-----", begin.end());
      if (from < 0) {
        throw new IOException("it is cut short, as its " + label + " block has no END line");
      }
      blocks.add(new PemBlock(label, text.substring(begin.end(), from)));
    }
    return blocks;
  }

  byte[] decode() throws IOException {
    try {
      return Base64.getDecoder().decode(NOT_CONTENT.matcher(body).replaceAll(""));
    } catch (IllegalArgumentException e) {
      throw new IOException("its " + label + " block is not Base64");
    }
  }

  /** Never the body, which may be a key. */
  @Override
  public String toString() {
    return label;
  }
}
