package io.ringcall.benchmarks.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;

/** Arguments: RESULTS DOCS. Rewrites what lies between the markers of performance.md. */
public final class Report {
  private final Path results;
  private final Path docs;
  private String page;

  private Report(Path results, Path docs) throws IOException {
    this.results = results;
    this.docs = docs;
    page = Files.readString(docs.resolve("performance.md"));
  }

  public static void main(String[] args) throws IOException {
    new Report(Path.of(args[0]), Path.of(args[1])).write();
  }

  private void write() throws IOException {
    fill("ratios", "echo", Targets::echo);
    fill("echo", "echo", Sections::echo);
    fill("growth", "growth", Sections::growth);
    fill("payloads", "payloads", Sections::payloads);
    fill("load", "load", Sections::load);
    fill("gateway", "gateway", Sections::gateway);
    fill("jmh", "jmh", Sections::jmh);
    fill("guest", "guest", Sections::guest);
    draw("round-trip", "echo", Charts::roundTrip);
    draw("rate", "echo", Charts::rate);
    draw("payloads", "payloads", Charts::payloads);
    draw("load", "load", Charts::load);
    Files.writeString(docs.resolve("performance.md"), page);
  }

  private void fill(String marker, String name, Function<Suite, String> section)
      throws IOException {
    Suite suite = Suite.read(results.resolve(name));
    replace(
        marker,
        suite.isEmpty()
            ? "Not measured: `benchmarks/run %s report`.\n".formatted(name)
            : section.apply(suite) + "\n" + suite.conditions() + "\n");
  }

  private void draw(String chart, String name, Function<Suite, Svg> drawing) throws IOException {
    Svg svg = drawing.apply(Suite.read(results.resolve(name)));
    String file = "performance-" + chart + ".svg";
    if (svg.isBlank()) {
      Files.deleteIfExists(docs.resolve(file));
      replace(chart + " chart", "");
    } else {
      Files.writeString(docs.resolve(file), svg.toString());
      replace(chart + " chart", "![%s](%s)\n".formatted(svg.title(), file));
    }
  }

  private void replace(String marker, String text) {
    String opening = "<!-- " + marker + " -->\n";
    String closing = "<!-- /" + marker + " -->";
    int from = page.indexOf(opening);
    int to = page.indexOf(closing);
    if (from < 0 || to < from) {
      throw new IllegalStateException("performance.md lacks " + opening.strip() + " or " + closing);
    }
    String body = text.isEmpty() ? "" : "\n" + text + "\n";
    page = page.substring(0, from) + opening + body + page.substring(to);
  }
}
