package io.ringcall.spring.internal;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.ringcall.micrometer.RingcallMetrics;
import io.ringcall.spring.ProblemCustomizer;
import io.ringcall.spring.TokenAuthenticator;
import io.ringcall.spring.internal.RingcallProperties.Remote;
import jakarta.validation.ConstraintViolationException;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.security.core.Authentication;
import org.springframework.security.oauth2.core.OAuth2Token;
import org.springframework.web.reactive.function.server.ServerResponse;

/** The starter's beans. Those for optional libraries come with those libraries. */
@AutoConfiguration
@Import(HealthRegistrar.class)
public final class RingcallAutoConfiguration {
  static final String DEVICES_BEAN = "ringcallDevices";
  static final String GUESTS_BEAN = "ringcallWebFluxGuests";

  RingcallAutoConfiguration() {}

  @Bean
  static ClientInjector ringcallClientInjector() {
    return new ClientInjector();
  }

  @Bean
  RingcallProperties ringcallProperties(Environment environment) {
    return RingcallProperties.read(environment);
  }

  @Bean(DEVICES_BEAN)
  @Lazy(false)
  Devices ringcallDevices(
      ConfigurableApplicationContext context,
      RingcallProperties properties,
      ObjectProvider<Observers> observers) {
    return new Devices(
        properties.devices(),
        new Wiring(context.getBeanFactory()),
        observers.getIfAvailable(() -> Observers.NONE));
  }

  @Bean
  ServerLifecycle ringcallServer(
      ConfigurableApplicationContext context,
      RingcallProperties properties,
      ObjectProvider<Observers> observers) {
    return new ServerLifecycle(context, properties, observers.getIfAvailable(() -> Observers.NONE));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({RingcallMetrics.class, MeterRegistry.class})
  static class WithMicrometer {
    @Bean
    Observers ringcallObservers(BeanFactory beans) {
      return new MicrometerObservers(beans);
    }

    @Bean
    MeterBinder ringcallDeviceMetrics(Devices devices) {
      return registry ->
          devices
              .all()
              .forEach(
                  named ->
                      RingcallMetrics.forDevice(named.device(), named.name()).bindTo(registry));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConstraintViolationException.class)
  static class WithValidation {
    @Bean
    RefusalRule ringcallValidationRefusals() {
      return new ValidationRefusals();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Authentication.class)
  static class WithSecurity {
    @Bean
    RefusalRule ringcallSecurityRefusals() {
      return new SecurityRefusals();
    }

    @Bean
    ServerSecurity ringcallServerSecurity(
        ObjectProvider<TokenAuthenticator> authenticator, RingcallProperties properties) {
      return new ServerSecurity(authenticator, properties.takesAnonymous());
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(OAuth2Token.class)
  static class WithOAuth2 {
    @Bean
    SecurityTokens ringcallSecurityTokens() {
      return new SecurityTokens();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ServerResponse.class)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static class WithWebFlux {
    /** Every request pays for a filter, so there is none unless a device will use it. */
    @Bean
    @Nullable WebFluxTokens ringcallWebFluxTokens(RingcallProperties properties) {
      return properties.devices().stream().anyMatch(Remote::relayToken)
          ? new WebFluxTokens()
          : null;
    }

    @Bean(GUESTS_BEAN)
    WebFluxGuests ringcallWebFluxGuests() {
      return new WebFluxGuests();
    }

    @Bean
    ProblemHandler ringcallProblemHandler(
        ServerCodecConfigurer codecs, ObjectProvider<ProblemCustomizer> customizers) {
      return new ProblemHandler(codecs.getWriters(), customizers.orderedStream().toList());
    }
  }
}
