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
    fill("duel", Targets::duel);
    fill("tcp", suite -> Sections.echo(suite) + "\n" + Targets.tcp(suite));
    fill("gateway", suite -> Sections.gateway(suite) + "\n" + Targets.gateway(suite));
    fill("cpu", Sections::cpu);
    fill("streams", Sections::streams);
    fill("tls", suite -> Sections.beside(suite, peer -> "grpc-tls"));
    fill("stubs", suite -> Sections.beside(suite, peer -> peer.replaceFirst("shm|tcp", "netty")));
    fill("growth", Targets::growth);
    fill("shim", Targets::shim);
    fill("goodput", Sections::goodput);
    draw("round-trip", "tcp", Charts::roundTrip);
    draw("rate", "tcp", Charts::rate);
    draw("goodput", "goodput", Charts::goodput);
    Headline headline = new Headline(read("duel"), read("tcp"), read("gateway"));
    if (headline.isComplete()) {
      readme.replace("headline", headline.table());
    } else {
      System.err.println("The README's headline stays, as it needs duel, tcp and gateway.");
    }
  }

  private Suite read(String name) throws IOException {
    return Suite.read(results.resolve(name));
  }

  private void fill(String name, Function<Suite, String> section) throws IOException {
    Suite suite = read(name);
    if (!suite.isEmpty()) {
      performance.replace(name, section.apply(suite) + "\n" + suite.conditions() + "\n");
    }
  }

  private void draw(String chart, String name, Function<Suite, Svg> drawing) throws IOException {
    Svg svg = drawing.apply(read(name));
    if (!svg.isBlank()) {
      String file = "performance-" + chart + ".svg";
      Files.writeString(performance.file().resolveSibling(file), svg.toString());
      performance.replace(chart + " chart", "![%s](%s)\n".formatted(svg.title(), file));
    }
  }
}
