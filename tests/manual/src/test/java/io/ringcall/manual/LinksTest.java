package io.ringcall.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class LinksTest {
  @Test
  void everyLinkLeadsToAFileAndAHeading() throws IOException {
    List<String> broken =
        Page.all().stream()
            .flatMap(
                page ->
                    page.links().stream()
                        .filter(link -> !resolves(page, link))
                        .map(link -> page + ": " + link))
            .toList();

    assertThat(broken).isEmpty();
  }

  @Test
  void theReadmeLeadsToEveryPage() throws IOException {
    List<String> pages =
        Page.all().stream().map(Page::toString).filter(page -> page.startsWith("docs/")).toList();

    assertThat(pages).contains("docs/guide.md");
    assertThat(Page.read(Page.ROOT.resolve("README.md")).links()).containsAll(pages);
  }

  private static boolean resolves(Page page, String link) {
    String[] pathAndAnchor = link.split("#", 2);
    Path file =
        pathAndAnchor[0].isEmpty() ? page.file() : page.file().resolveSibling(pathAndAnchor[0]);
    return Files.exists(file)
        && (pathAndAnchor.length == 1 || Page.read(file).anchors().contains(pathAndAnchor[1]));
  }
}
