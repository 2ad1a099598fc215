package io.ringcall.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnippetsTest {
  @TempDir Path classes;

  @Test
  void everySnippetCompiles() throws IOException {
    // The tutorial's blocks are whole files, which bin/test-tutorial builds and runs.
    List<Snippet> snippets =
        Page.all().stream()
            .filter(page -> !page.file().endsWith("tutorial.md"))
            .flatMap(page -> page.javaBlocks().stream().map(code -> new Snippet(page, code)))
            .toList();

    assertThat(snippets).hasSizeGreaterThan(30);
    assertThat(errorsOf(snippets)).isEmpty();
  }

  @Test
  void aSnippetThatCallsAMissingMethodDoesNot() {
    Page page = new Page(Page.ROOT.resolve("wrong.md"), "Text\n```java\ndevice.dial();\n```\n");

    assertThat(errorsOf(List.of(new Snippet(page, page.javaBlocks().get(0)))))
        .singleElement()
        .asString()
        .contains("wrong.md:3", "dial");
  }

  private List<String> errorsOf(List<Snippet> snippets) {
    DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
    List<String> options =
        List.of(
            "-proc:none", "-d", classes.toString(), "-cp", System.getProperty("java.class.path"));
    ToolProvider.getSystemJavaCompiler().getTask(null, null, found, options, null, snippets).call();
    return found.getDiagnostics().stream()
        .filter(problem -> problem.getKind() == Diagnostic.Kind.ERROR)
        .map(problem -> problem.getSource() + ": " + problem.getMessage(null))
        .toList();
  }
}
