package io.ringcall.tcp.internal;

import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Runs a test class as on a machine with no epoll. */
final class OnNio implements BeforeAllCallback, AfterAllCallback {
  private String before;

  @Override
  public void beforeAll(ExtensionContext context) {
    before = System.setProperty(Backend.FORCE_NIO_PROPERTY, "true");
  }

  @Override
  public void afterAll(ExtensionContext context) {
    System.setProperty(Backend.FORCE_NIO_PROPERTY, String.valueOf(Boolean.parseBoolean(before)));
  }
}
