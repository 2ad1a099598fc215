package io.ringcall.spring.internal;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.Options;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.transport.Transports;
import io.ringcall.spring.internal.RingcallProperties.End;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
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

  /** Every {@link Codec} bean, for the type that it declares. */
  CodecRegistry codecs() {
    Map<Class<?>, String> namesByType = new HashMap<>();
    CodecRegistry registry = CodecRegistry.empty();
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
  Options optionsOf(End end) {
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
    AtomicReference<SSLContext> context = new AtomicReference<>(bundle.createSslContext());
    bundles.addBundleUpdateHandler(bundleName, fresh -> context.set(fresh.createSslContext()));
    return options.sslContext(context::get).build();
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
