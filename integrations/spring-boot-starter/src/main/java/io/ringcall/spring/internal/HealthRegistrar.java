package io.ringcall.spring.internal;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/** Registers {@link DevicesHealth} as whichever {@code HealthIndicator} the application has. */
record HealthRegistrar(BeanFactory beans, Environment environment, ClassLoader loader)
    implements ImportBeanDefinitionRegistrar {
  private static final String BEAN = "ringcallHealthIndicator";

  @Override
  public void registerBeanDefinitions(
      AnnotationMetadata importer, BeanDefinitionRegistry registry) {
    boolean usual =
        environment.getProperty("management.health.defaults.enabled", Boolean.class, true);
    if (environment.getProperty("management.health.ringcall.enabled", Boolean.class, usual)
        && !registry.containsBeanDefinition(BEAN)) {
      DevicesHealth.indicatorType(loader)
          .ifPresent(type -> registry.registerBeanDefinition(BEAN, definitionOf(type)));
    }
  }

  private <T> RootBeanDefinition definitionOf(Class<T> indicator) {
    return new RootBeanDefinition(
        indicator, () -> new DevicesHealth(beans.getBean(Devices.class)).as(indicator));
  }
}
