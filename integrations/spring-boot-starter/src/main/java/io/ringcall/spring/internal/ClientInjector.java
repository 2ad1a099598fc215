package io.ringcall.spring.internal;

import io.ringcall.spring.RingcallClient;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.PropertyValues;
import org.springframework.beans.factory.config.BeanDefinitionHolder;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.AutowireCandidateResolver;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Fills in {@link RingcallClient}. The proxies are not beans, so they never compete with a local
 * bean of the same interface.
 */
final class ClientInjector implements BeanFactoryPostProcessor {
  private static final boolean HAS_MOCKITO =
      ClassUtils.isPresent("org.mockito.Mockito", ClientInjector.class.getClassLoader());

  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory factory) {
    DefaultListableBeanFactory beans = (DefaultListableBeanFactory) factory;
    beans.setAutowireCandidateResolver(new Parameters(beans, beans.getAutowireCandidateResolver()));
    beans.addBeanPostProcessor(new Fields(beans));
  }

  private static Object resolve(
      DefaultListableBeanFactory beans,
      RingcallClient client,
      Class<?> type,
      @Nullable String dependent) {
    Optional<Object> mock =
        HAS_MOCKITO ? MockedClients.find(beans, type, client.value()) : Optional.empty();
    if (mock.isPresent()) {
      return mock.get();
    }
    Devices devices = beans.getBean(RingcallAutoConfiguration.DEVICES_BEAN, Devices.class);
    if (dependent != null) {
      beans.registerDependentBean(RingcallAutoConfiguration.DEVICES_BEAN, dependent);
    }
    return devices.named(client.value()).as(type);
  }

  /** A final field may repeat its constructor parameter's annotation, as a record's does. */
  private static void refuseUnfilledFinalFields(Class<?> type, String bean) {
    ReflectionUtils.doWithFields(
        type,
        field -> {
          RingcallClient client = field.getAnnotation(RingcallClient.class);
          if (client != null && !isOnAConstructorParameter(client, type)) {
            throw new IllegalStateException(
                "@RingcallClient cannot set the final field '%s' of the bean '%s'; put it on the constructor's parameter. With Lombok, add `lombok.copyableAnnotations += %s` to lombok.config"
                    .formatted(field.getName(), bean, RingcallClient.class.getName()));
          }
        },
        field -> Modifier.isFinal(field.getModifiers()));
  }

  private static boolean isOnAConstructorParameter(RingcallClient client, Class<?> type) {
    return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
        .flatMap(owner -> Stream.of(owner.getDeclaredConstructors()))
        .flatMap(constructor -> Stream.of(constructor.getParameters()))
        .anyMatch(parameter -> client.equals(parameter.getAnnotation(RingcallClient.class)));
  }

  private record Fields(DefaultListableBeanFactory beans)
      implements InstantiationAwareBeanPostProcessor {
    // Early too, or Spring may first complain that the constructor's parameter has no bean.
    @Override
    public @Nullable Object postProcessBeforeInstantiation(Class<?> type, String name) {
      refuseUnfilledFinalFields(type, name);
      return null;
    }

    @Override
    public PropertyValues postProcessProperties(PropertyValues values, Object bean, String name) {
      refuseUnfilledFinalFields(bean.getClass(), name);
      ReflectionUtils.doWithFields(bean.getClass(), field -> inject(field, bean, name));
      return values;
    }

    private void inject(Field field, Object bean, String name) {
      RingcallClient client = field.getAnnotation(RingcallClient.class);
      if (client != null && !Modifier.isFinal(field.getModifiers())) {
        ReflectionUtils.makeAccessible(field);
        ReflectionUtils.setField(field, bean, resolve(beans, client, field.getType(), name));
      }
    }
  }

  /** Spring asks for a lazy proxy before it looks for a bean, and this resolver answers then. */
  private record Parameters(DefaultListableBeanFactory beans, AutowireCandidateResolver usual)
      implements AutowireCandidateResolver {
    @Override
    public @Nullable Object getLazyResolutionProxyIfNecessary(
        DependencyDescriptor dependency, @Nullable String beanName) {
      RingcallClient client = dependency.getAnnotation(RingcallClient.class);
      return client == null
          ? usual.getLazyResolutionProxyIfNecessary(dependency, beanName)
          : resolve(beans, client, dependency.getDependencyType(), beanName);
    }

    @Override
    public @Nullable Class<?> getLazyResolutionProxyClass(
        DependencyDescriptor dependency, @Nullable String beanName) {
      return usual.getLazyResolutionProxyClass(dependency, beanName);
    }

    @Override
    public boolean isAutowireCandidate(BeanDefinitionHolder bean, DependencyDescriptor dependency) {
      return usual.isAutowireCandidate(bean, dependency);
    }

    @Override
    public boolean isRequired(DependencyDescriptor dependency) {
      return usual.isRequired(dependency);
    }

    @Override
    public boolean hasQualifier(DependencyDescriptor dependency) {
      return usual.hasQualifier(dependency);
    }

    @Override
    public @Nullable String getSuggestedName(DependencyDescriptor dependency) {
      return usual.getSuggestedName(dependency);
    }

    @Override
    public @Nullable Object getSuggestedValue(DependencyDescriptor dependency) {
      return usual.getSuggestedValue(dependency);
    }

    // The copy is for another bean factory, which has devices of its own or none.
    @Override
    public AutowireCandidateResolver cloneIfNecessary() {
      return usual.cloneIfNecessary();
    }
  }
}
