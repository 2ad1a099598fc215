package io.ringcall.benchmarks.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/** Lines of percentages over labelled places. */
final class LineChart {
  private static final int HEIGHT = 380;
  private static final int LEFT = 96;
  private static final int RIGHT = 560;
  private static final int TOP = 60;
  private static final int BOTTOM = 340;
  private static final int PERCENT_PER_STEP = 20;
  private static final List<String> DASHES = List.of("none", "7 4", "2 3");

  @SuppressWarnings("ArrayRecordComponent") // Lines are never compared.
  private record Line(String name, String colour, String dashes, double[] steps) {}

  private final List<String> labels;
  private final double[] places;
  private final List<Line> lines = new ArrayList<>();

  /** {@code places} ascend, and are spread over the width in proportion. */
  LineChart(List<String> labels, double[] places) {
    this.labels = labels;
    this.places = places;
  }

  /** Lines of one library share a colour, and differ in their dashes. */
  void add(String name, double[] values) {
    String colour = Svg.colourOf(name);
    int alike = (int) lines.stream().filter(line -> line.colour.equals(colour)).count();
    double[] steps = Arrays.stream(values).map(percent -> percent / PERCENT_PER_STEP).toArray();
    lines.add(new Line(name, colour, DASHES.get(alike % DASHES.size()), steps));
  }

  Svg draw(String title) {
    Svg svg = new Svg(title, HEIGHT);
    DoubleSummaryStatistics range =
        lines.stream()
            .flatMapToDouble(line -> Arrays.stream(line.steps))
            .filter(Double::isFinite)
            .summaryStatistics();
    if (range.getCount() == 0) {
      return svg;
    }
    int lowest = (int) Math.floor(range.getMin());
    int highest = (int) Math.floor(range.getMax()) + 1;
    double pitch = (double) (BOTTOM - TOP) / (highest - lowest);
    for (int step = lowest; step <= highest; step++) {
      double y = BOTTOM - (step - lowest) * pitch;
      svg.line(LEFT, y, RIGHT, y, Svg.GRID, "none");
      svg.text(LEFT - 10, y, "end", step * PERCENT_PER_STEP + " %");
    }
    for (int i = 0; i < labels.size(); i++) {
      svg.text(x(i), BOTTOM + 18, "middle", labels.get(i));
    }
    for (int i = 0; i < lines.size(); i++) {
      Line line = lines.get(i);
      plot(
          svg,
          line,
          Arrays.stream(line.steps).map(step -> BOTTOM - (step - lowest) * pitch).toArray());
      double y = TOP + 24 * i;
      svg.line(RIGHT + 20, y, RIGHT + 50, y, line.colour, line.dashes);
      svg.text(RIGHT + 58, y, "start", line.name);
    }
    return svg;
  }

  private void plot(Svg svg, Line line, double[] y) {
    for (int i = 0; i < y.length; i++) {
      if (Double.isFinite(y[i])) {
        svg.dot(x(i), y[i], line.colour);
        if (i > 0 && Double.isFinite(y[i - 1])) {
          svg.line(x(i - 1), y[i - 1], x(i), y[i], line.colour, line.dashes);
        }
      }
    }
  }

  private double x(int index) {
    double span = places[places.length - 1] - places[0];
    return LEFT + (span == 0 ? 0 : (places[index] - places[0]) / span * (RIGHT - LEFT));
  }
}
