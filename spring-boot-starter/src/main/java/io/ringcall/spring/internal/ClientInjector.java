package io.ringcall.spring.internal;

import io.ringcall.spring.RingcallClient;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.PropertyValues;
import org.springframework.beans.factory.config.BeanDefinitionHolder;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.AutowireCandidateResolver;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.util.ReflectionUtils;

/**
 * Fills in {@link RingcallClient}. The proxies are not beans, so they never compete with a local
 * bean of the same interface.
 */
final class ClientInjector implements BeanFactoryPostProcessor {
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
    Devices devices = beans.getBean(RingcallAutoConfiguration.DEVICES_BEAN, Devices.class);
    if (dependent != null) {
      beans.registerDependentBean(RingcallAutoConfiguration.DEVICES_BEAN, dependent);
    }
    return devices.named(client.value()).as(type);
  }

  private record Fields(DefaultListableBeanFactory beans)
      implements InstantiationAwareBeanPostProcessor {
    @Override
    public PropertyValues postProcessProperties(PropertyValues values, Object bean, String name) {
      ReflectionUtils.doWithFields(bean.getClass(), field -> inject(field, bean, name));
      return values;
    }

    private void inject(Field field, Object bean, String name) {
      RingcallClient client = field.getAnnotation(RingcallClient.class);
      // A record's final field has its parameter's annotation, and was set by the constructor.
      if (client != null && !Modifier.isFinal(field.getModifiers())) {
        ReflectionUtils.makeAccessible(field);
        ReflectionUtils.setField(field, bean, resolve(beans, client, field.getType(), name));
      }
    }
  }

  /** Spring asks for a lazy proxy before it looks for a bean, and that is our turn. */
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
