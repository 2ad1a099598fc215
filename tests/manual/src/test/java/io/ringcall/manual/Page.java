package io.ringcall.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One Markdown file of the manual. */
record Page(Path file, String text) {
  static final Path ROOT =
      Path.of(System.getProperty("ringcall.root")).toAbsolutePath().normalize();

  private static final Pattern FENCED = Pattern.compile("(?ms)^ *```(\\w*)\\n(.*?)^ *```$");
  private static final Pattern LINK = Pattern.compile("]\\(([^)\\s]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

  /** A block of Java, and the line on which it starts. */
  record Code(int line, String text) {}

  static List<Page> all() throws IOException {
    try (Stream<Path> files =
        Files.find(ROOT, 3, (file, attributes) -> file.toString().endsWith(".md"))) {
      return files
          .filter(file -> !ROOT.relativize(file).toString().matches("(.*/)?(target|\\.\\w+)/.*"))
          .sorted()
          .map(Page::read)
          .toList();
    }
  }

  static Page read(Path file) {
    try {
      return new Page(file, Files.readString(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<Code> javaBlocks() {
    return FENCED
        .matcher(text)
        .results()
        .filter(block -> block.group(1).equals("java"))
        .map(block -> new Code(lineOf(block), block.group(2)))
        .toList();
  }

  /** The targets of its links into the checkout. */
  List<String> links() {
    return LINK.matcher(prose().replaceAll("`[^`\\n]*`", ""))
        .results()
        .map(link -> link.group(1))
        .filter(target -> !target.contains("://"))
        .toList();
  }

  /** The anchors that GitHub gives its headings. */
  List<String> anchors() {
    return HEADING
        .matcher(prose())
        .results()
        .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
        .map(words -> words.replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  @Override
  public String toString() {
    return ROOT.relativize(file).toString();
  }

  private String prose() {
    return FENCED.matcher(text).replaceAll("");
  }

  private int lineOf(MatchResult block) {
    return (int) text.substring(0, block.start(2)).lines().count() + 1;
  }
}
