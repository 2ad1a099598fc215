package io.ringcall.benchmarks.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A Markdown file, of which the report owns what lies between pairs of markers. */
record Page(Path file) {
  void replace(String marker, String text) throws IOException {
    String page = Files.readString(file);
    String opening = "<!-- " + marker + " -->\n";
    String closing = "<!-- /" + marker + " -->";
    int from = page.indexOf(opening);
    int to = page.indexOf(closing);
    if (from < 0 || to < from) {
      throw new IllegalStateException(file + " lacks " + opening.strip() + " or " + closing);
    }
    Files.writeString(
        file, page.substring(0, from) + opening + "\n" + text + "\n" + page.substring(to));
  }
}
