import org.jspecify.annotations.NullMarked;

/** Serves Spring beans, and injects proxies of devices, as {@code ringcall.*} properties say. */
@NullMarked
module io.ringcall.spring {
  requires transitive io.ringcall;
  requires spring.aop;
  requires spring.beans;
  requires spring.boot;
  requires spring.boot.autoconfigure;
  requires spring.context;
  requires spring.core;
  requires static io.ringcall.grpc;
  requires static io.ringcall.micrometer;
  requires static jakarta.validation;
  requires static org.mockito;
  requires static spring.security.core;
  requires static spring.security.oauth2.core;
  requires static spring.tx;
  requires static spring.web;
  requires static spring.webflux;

  exports io.ringcall.spring;

  opens io.ringcall.spring.internal;
}
