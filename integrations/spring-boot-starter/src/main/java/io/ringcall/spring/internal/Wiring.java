package io.ringcall.spring.internal;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.Options;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.transport.Transports;
import io.ringcall.spring.ForDevices;
import io.ringcall.spring.internal.RingcallProperties.EndSettings;
import io.ringcall.spring.internal.RingcallProperties.Remote;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.reactivestreams.Publisher;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.ResolvableType;

/** What the server and the devices both take from the application's beans. */
record Wiring(ConfigurableListableBeanFactory beans) {
  <T> List<T> inOrder(Class<T> type) {
    return beans.getBeanProvider(type).orderedStream().toList();
  }

  /** Those beans that {@link ForDevices} does not keep from this device. */
  <T> List<T> inOrderFor(Remote device, Class<T> type) {
    List<T> wanted = new ArrayList<>(inOrder(type));
    for (String name : BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type)) {
      ForDevices limit = beans.findAnnotationOnBean(name, ForDevices.class);
      if (limit != null && Stream.of(limit.value()).noneMatch(device::isNamed)) {
        Object unwanted = beans.getBean(name);
        if (!wanted.removeIf(bean -> bean == unwanted)) {
          throw new IllegalStateException(
              "the @ForDevices bean '" + name + "' must be a singleton");
        }
      }
    }
    return wanted;
  }

  /** Only a warning, as another profile may have the device. */
  void warnOfUnknownDevices(List<Remote> devices) {
    for (String name : beans.getBeanNamesForAnnotation(ForDevices.class)) {
      for (String wanted :
          Objects.requireNonNull(beans.findAnnotationOnBean(name, ForDevices.class)).value()) {
        if (devices.stream().noneMatch(device -> device.isNamed(wanted))) {
          Log.warn(
              "the bean '%s' is @ForDevices(\"%s\"), and there is no such device"
                  .formatted(name, wanted));
        }
      }
    }
  }

  @SuppressWarnings("unchecked") // Elements of another type fail the feed, which the device logs.
  Publisher<Collection<String>> feed(String bean) {
    return beans.getBean(bean, Publisher.class);
  }

  /** The {@link CodecRegistry} bean, and every {@link Codec} bean for the type that it declares. */
  CodecRegistry codecs() {
    Map<Class<?>, String> namesByType = new HashMap<>();
    CodecRegistry registry =
        beans.getBeanProvider(CodecRegistry.class).getIfAvailable(CodecRegistry::empty);
    for (String name : BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, Codec.class)) {
      Codec<?> codec = beans.getBean(name, Codec.class);
      Class<?> type = typeOf(codec, name);
      String rival = namesByType.putIfAbsent(type, name);
      if (rival != null) {
        throw new IllegalStateException(
            "the codec beans '%s' and '%s' are both for %s; keep one"
                .formatted(rival, name, type.getTypeName()));
      }
      registry = with(registry, type, codec);
    }
    return registry;
  }

  /** The end's options, with its SSL bundle. New connections use a bundle that was reloaded. */
  Options optionsOf(EndSettings end) {
    String bundleName = end.sslBundle();
    if (bundleName == null) {
      return end.options();
    }
    Options.Builder options = Options.builder();
    if (Transports.locate(end.address()).scheme().has(Scheme.Trait.OPTIONAL_TLS)) {
      options.tls(true);
    }
    end.options().asMap().forEach(options::set);
    SslBundles bundles = beans.getBean(SslBundles.class);
    SslBundle bundle = bundles.getBundle(bundleName);
    if (bundle.getOptions().isSpecified()) {
      Log.warn(
          "%s takes the keys and trust of SSL bundle '%s', but not its ciphers or protocols"
              .formatted(end.prefix(), bundleName));
    }
    AtomicReference<SSLContext> context = new AtomicReference<>(contextOf(bundle, end));
    bundles.addBundleUpdateHandler(bundleName, fresh -> context.set(contextOf(fresh, end)));
    return options.sslContext(context::get).build();
  }

  /** Boot logs the refusal of a reloaded bundle, and the last good one stays in use. */
  private static SSLContext contextOf(SslBundle bundle, EndSettings end) {
    Map<String, String> options = new HashMap<>(end.options().asMap());
    options.putAll(Transports.locate(end.address()).options());
    boolean asksForCertificates =
        end.prefix().equals(RingcallProperties.SERVER)
            && !options.getOrDefault("tls-client-auth", "none").strip().equalsIgnoreCase("none");
    // A bundle that was made from managers has no stores to look at.
    boolean fromStores = bundle.getStores().getKeyStore() != null;
    if (asksForCertificates && fromStores && bundle.getStores().getTrustStore() == null) {
      throw new IllegalStateException(
          "%s.tls-client-auth needs a trust store in SSL bundle '%s', or a certificate from any public authority would get in"
              .formatted(end.prefix(), end.sslBundle()));
    }
    return bundle.createSslContext();
  }

  private Class<?> typeOf(Codec<?> codec, String name) {
    ResolvableType type =
        beans.containsBeanDefinition(name)
            ? beans.getMergedBeanDefinition(name).getResolvableType().as(Codec.class).getGeneric()
            : ResolvableType.NONE;
    if (type.resolve() == null) {
      type = ResolvableType.forInstance(codec).as(Codec.class).getGeneric();
    }
    Class<?> erased = type.resolve();
    if (erased == null) {
      throw new IllegalStateException(
          "cannot tell which type the codec bean '%s' is for; declare it as Codec<YourType>"
              .formatted(name));
    }
    if (isNarrowerThanItsClass(type)) {
      throw new IllegalStateException(
          "the codec bean '%s' is for %s, but codecs are found by class, so it would get every %s; wrap the value in a type of its own"
              .formatted(name, type, erased.getSimpleName()));
    }
    return erased;
  }

  /** True of {@code List<Order>}, and false of {@code List<?>}. */
  private static boolean isNarrowerThanItsClass(ResolvableType type) {
    ResolvableType[] arguments = type.getGenerics();
    ResolvableType[] bounds = ResolvableType.forClass(type.toClass()).getGenerics();
    return IntStream.range(0, Math.min(arguments.length, bounds.length))
        .anyMatch(i -> !arguments[i].toClass().isAssignableFrom(bounds[i].toClass()));
  }

  @SuppressWarnings("unchecked") // The type is the codec's own type argument.
  private static <T> CodecRegistry with(CodecRegistry registry, Class<T> type, Codec<?> codec) {
    return registry.with(type, (Codec<T>) codec);
  }
}
