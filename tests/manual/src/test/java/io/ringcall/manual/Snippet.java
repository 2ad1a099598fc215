package io.ringcall.manual;

import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.SimpleJavaFileObject;

/**
 * A block of Java from the manual, as a source file. Unless it has imports of its own, its
 * declarations become the members of a subclass of {@link Given}, and its statements one method. A
 * body that is written as three dots is left out.
 */
final class Snippet extends SimpleJavaFileObject {
  private static final Pattern DECLARATION =
      Pattern.compile("@|(public|static|abstract|sealed|record|interface|class|enum) ");
  private static final Pattern PUBLIC_CLASS = Pattern.compile("(?m)^public class (\\w+)");
  private static final String IMPORTS =
      """
      import static org.assertj.core.api.Assertions.*;
      import io.grpc.ManagedChannel;
      import io.micrometer.common.*;
      import io.ringcall.*;
      import io.ringcall.DeviceCallException.Reason;
      import io.ringcall.client.*;
      import io.ringcall.cudaq.*;
      import io.ringcall.grpc.*;
      import io.ringcall.internal.config.*;
      import io.ringcall.internal.config.Scheme.Trait;
      import io.ringcall.jackson.*;
      import io.ringcall.micrometer.*;
      import io.ringcall.server.*;
      import io.ringcall.spring.*;
      import io.ringcall.testkit.*;
      import java.nio.*;
      import java.time.*;
      import java.util.*;
      import java.util.concurrent.*;
      import org.junit.jupiter.api.Test;
      import org.junit.jupiter.api.extension.RegisterExtension;
      import org.springframework.beans.factory.annotation.*;
      import org.springframework.boot.webflux.test.autoconfigure.*;
      import org.springframework.context.annotation.*;
      import org.springframework.dao.*;
      import org.springframework.http.*;
      import org.springframework.security.oauth2.jwt.*;
      import org.springframework.security.oauth2.server.resource.authentication.*;
      import org.springframework.test.context.*;
      import org.springframework.test.context.bean.override.mockito.*;
      import org.springframework.test.web.reactive.server.*;
      import org.springframework.transaction.annotation.*;
      import org.springframework.web.bind.annotation.*;
      import reactor.core.publisher.*;
      import reactor.core.scheduler.*;
      import reactor.test.*;
      import tools.jackson.databind.json.*;
      """;

  private final String place;
  private final String code;

  Snippet(Page page, Page.Code code) {
    super(URI.create("snippet:/Snippet.java"), Kind.SOURCE);
    this.place = page + ":" + code.line();
    this.code = code.text();
  }

  @Override
  public String getCharContent(boolean ignoreEncodingErrors) {
    String ownPackage = "package " + place.replaceAll("\\W", "_") + ";\n";
    return code.startsWith("import ") ? ownPackage + code : ownPackage + IMPORTS + wrapped();
  }

  @Override
  public boolean isNameCompatible(String simpleName, Kind kind) {
    Matcher declared = PUBLIC_CLASS.matcher(code);
    return declared.find() && declared.group(1).equals(simpleName);
  }

  @Override
  public String toString() {
    return place;
  }

  private String wrapped() {
    StringBuilder members = new StringBuilder();
    StringBuilder statements = new StringBuilder();
    StringBuilder open = null;
    int depth = 0;
    for (String line : code.lines().toList()) {
      if (open == null) {
        open = DECLARATION.matcher(line.strip()).lookingAt() ? members : statements;
      }
      open.append(filled(line)).append('\n');
      String bare = line.replaceAll("\"[^\"]*\"|//.*", "").strip();
      depth += bare.replaceAll("[^{(]", "").length() - bare.replaceAll("[^})]", "").length();
      if (depth == 0 && bare.matches("|.*[;}]")) {
        open = null;
      }
    }
    return "abstract class Snippet extends %s {\n%s\nvoid run() throws Exception {\n%s\n}\n}\n"
        .formatted(Given.class.getName(), members, statements);
  }

  private static String filled(String line) {
    if (!line.contains("{ ... }")) {
      return line;
    }
    return line.startsWith("class ")
        ? "abstract " + line.replace("{ ... }", "{}")
        : line.replace("{ ... }", "{ throw new UnsupportedOperationException(); }");
  }
}
