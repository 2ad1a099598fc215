package io.ringcall.benchmarks.report;

import java.util.Locale;

/** A drawing on a white card of its own, so that it reads the same on light and dark pages. */
final class Svg {
  static final int WIDTH = 760;
  static final String INK = "#1f2328";
  static final String GRID = "#d8dee4";
  private static final String GREY = "#8c959f";
  private static final String BLUE = "#0b62c4";

  private final String title;
  private final int height;
  private final StringBuilder shapes = new StringBuilder();

  Svg(String title, int height) {
    this.title = title;
    this.height = height;
  }

  static String colourOf(String row) {
    return row.startsWith("ringcall") ? BLUE : GREY;
  }

  String title() {
    return title;
  }

  boolean isBlank() {
    return shapes.isEmpty();
  }

  /** {@code y} is the middle of the text, and {@code anchor} is start, middle or end. */
  void text(double x, double y, String anchor, String text) {
    add("<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", x, y + 4, anchor, text);
  }

  void bar(double x, double y, double length, String colour) {
    add("<rect x='%.1f' y='%.1f' width='%.1f' height='16' fill='%s'/>", x, y - 8, length, colour);
  }

  void dot(double x, double y, String colour) {
    add("<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>", x, y, colour);
  }

  void line(double x1, double y1, double x2, double y2, String colour, String dashes) {
    add(
        "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s' stroke-width='1.5' stroke-dasharray='%s'/>",
        x1, y1, x2, y2, colour, dashes);
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d' \
        font-family='sans-serif' font-size='13' fill='%3$s'>
        <rect width='%1$d' height='%2$d' rx='8' fill='#fff'/>
        <text x='20' y='30' font-size='15' font-weight='bold'>%4$s</text>
        %5$s</svg>
        """,
        WIDTH,
        height,
        INK,
        title,
        shapes);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be this module's only library.
  private void add(String format, Object... values) {
    shapes.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
