package io.ringcall.benchmarks.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;

/**
 * Arguments: RESULTS CHECKOUT. Rewrites the tables and charts of docs/performance.md, and the
 * README's headline. Those of a suite that has no results stay as they are.
 */
public final class Report {
  private final Path results;
  private final Page readme;
  private final Page performance;

  private Report(Path results, Path checkout) {
    this.results = results;
    this.readme = new Page(checkout.resolve("README.md"));
    this.performance = new Page(checkout.resolve("docs/performance.md"));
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
    fill("goodput", "goodput", Sections::goodput);
    fill("gateway", "gateway", Sections::gateway);
    fill("jmh", "jmh", Sections::jmh);
    fill("guest", "guest", Sections::guest);
    draw("round-trip", "echo", Charts::roundTrip);
    draw("rate", "echo", Charts::rate);
    draw("payloads", "payloads", Charts::payloads);
    draw("load", "load", Charts::load);
    draw("goodput", "goodput", Charts::goodput);
    Suite echo = Suite.read(results.resolve("echo"));
    if (!echo.isEmpty()) {
      readme.replace("headline", Sections.headline(echo));
    }
  }

  private void fill(String marker, String name, Function<Suite, String> section)
      throws IOException {
    Suite suite = Suite.read(results.resolve(name));
    if (!suite.isEmpty()) {
      performance.replace(marker, section.apply(suite) + "\n" + suite.conditions() + "\n");
    }
  }

  private void draw(String chart, String name, Function<Suite, Svg> drawing) throws IOException {
    Svg svg = drawing.apply(Suite.read(results.resolve(name)));
    if (!svg.isBlank()) {
      String file = "performance-" + chart + ".svg";
      Files.writeString(performance.file().resolveSibling(file), svg.toString());
      performance.replace(chart + " chart", "![%s](%s)\n".formatted(svg.title(), file));
    }
  }
}
