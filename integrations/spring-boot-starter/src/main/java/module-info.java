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
  requires static com.fasterxml.jackson.annotation;
  requires static io.ringcall.micrometer;
  requires static spring.boot.health;
  requires static spring.web;
  requires static spring.webflux;

  exports io.ringcall.spring;

  opens io.ringcall.spring.internal;
}
