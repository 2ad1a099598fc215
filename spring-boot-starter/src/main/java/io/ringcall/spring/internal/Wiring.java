package io.ringcall.spring.internal;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.Options;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Scheme;
import io.ringcall.spring.internal.RingcallProperties.End;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLContext;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.ResolvableType;

/** What the server and the devices both take from the application's beans. */
record Wiring(ConfigurableListableBeanFactory beans) {
  <T> List<T> inOrder(Class<T> type) {
    return beans.getBeanProvider(type).orderedStream().toList();
  }

  /** Every {@link Codec} bean, for the type that it declares. Of two, the first in order wins. */
  CodecRegistry codecs() {
    IdentityHashMap<Object, String> names = new IdentityHashMap<>();
    beans.getBeansOfType(Codec.class).forEach((name, codec) -> names.put(codec, name));
    CodecRegistry registry = CodecRegistry.empty();
    for (Codec<?> codec : inOrder(Codec.class)) {
      Class<?> type = typeOf(codec, names.getOrDefault(codec, ""));
      if (registry.find(type).isEmpty()) {
        registry = with(registry, type, codec);
      }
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
    if (Location.parse(end.address()).scheme() == Scheme.ROCE) {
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
    Class<?> type =
        beans.containsBeanDefinition(name)
            ? beans
                .getMergedBeanDefinition(name)
                .getResolvableType()
                .as(Codec.class)
                .resolveGeneric()
            : null;
    if (type == null) {
      type = ResolvableType.forInstance(codec).as(Codec.class).resolveGeneric();
    }
    if (type == null) {
      throw new IllegalStateException(
          "cannot tell which type the codec bean '%s' is for; declare it as Codec<YourType>"
              .formatted(name));
    }
    return type;
  }

  @SuppressWarnings("unchecked") // The type is the codec's own type argument.
  private static <T> CodecRegistry with(CodecRegistry registry, Class<T> type, Codec<?> codec) {
    return registry.with(type, (Codec<T>) codec);
  }
}
