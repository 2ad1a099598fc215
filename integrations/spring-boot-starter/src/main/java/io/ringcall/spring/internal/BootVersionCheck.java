package io.ringcall.spring.internal;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Refuses a Boot that is too old, before any class of the starter can fail to link against it. */
public final class BootVersionCheck
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  private static final Pattern TOO_OLD = Pattern.compile("([12]|3\\.[0-4])\\..*");

  public BootVersionCheck() {}

  @Override
  public void initialize(ConfigurableApplicationContext context) {
    check(SpringBootVersion.getVersion());
  }

  static void check(@Nullable String version) {
    if (version != null && TOO_OLD.matcher(version).matches()) {
      throw new IllegalStateException(
          "ringcall-spring-boot-starter needs Spring Boot 3.5 or later, and this application has "
              + version);
    }
  }
}
