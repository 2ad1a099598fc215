package io.ringcall.spring.internal;

import io.ringcall.CodecRegistry;
import io.ringcall.internal.payload.DeclaredErrors;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.RemoteInterface;
import io.ringcall.internal.payload.RemoteMethod;
import io.ringcall.server.Service;
import io.ringcall.spring.RingcallService;
import io.ringcall.spring.ServiceCustomizer;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Makes one service of the {@link RingcallService} and {@link ServiceCustomizer} beans. */
record ServiceBeans(Wiring wiring) {
  private static final boolean HAS_TRANSACTIONS =
      ClassUtils.isPresent(
          "org.springframework.transaction.TransactionManager",
          ServiceBeans.class.getClassLoader());

  List<String> names() {
    String[] customizers = wiring.beans().getBeanNamesForType(ServiceCustomizer.class);
    return Stream.concat(annotated().stream(), Arrays.stream(customizers)).toList();
  }

  /** By function. */
  Map<String, DeclaredErrors> declaredErrors() {
    CodecRegistry codecs = wiring.codecs();
    Map<String, DeclaredErrors> declared = new HashMap<>();
    for (String name : withInterfaces()) {
      for (Class<?> type : interfacesOf(name, wiring.beans().getBean(name))) {
        for (RemoteMethod method : RemoteInterface.methods(type, codecs)) {
          declared.put(method.function().name(), Payloads.errorsOf(method.function()));
        }
      }
    }
    return declared;
  }

  Service build(Refusals refusals) {
    Service.Builder service = Service.builder().codecs(wiring.codecs());
    for (String name : withInterfaces()) {
      Object bean = wiring.beans().getBean(name);
      Object served =
          bean instanceof Advised advised ? ServingProxy.of(advised, refusals, roundBody()) : bean;
      for (Class<?> type : interfacesOf(name, bean)) {
        add(service, type, served);
        warnOfTransactions(type, bean);
      }
    }
    if (GrpcBeans.PRESENT) {
      service.add(new GrpcBeans.Services(wiring).build());
    }
    wiring.inOrder(ServiceCustomizer.class).forEach(customizer -> customizer.customize(service));
    return service.build();
  }

  private List<MethodInterceptor> roundBody() {
    return HAS_TRANSACTIONS ? List.of(BlockingTransactions::awaitMono) : List.of();
  }

  private void warnOfTransactions(Class<?> type, Object bean) {
    if (HAS_TRANSACTIONS && bean instanceof Advised advised) {
      BlockingTransactions transactions = new BlockingTransactions(wiring.beans());
      for (RemoteMethod method : RemoteInterface.methods(type, wiring.codecs())) {
        transactions.warnIfReactive(
            method, AopProxyUtils.ultimateTargetClass(bean), ServingProxy.advisorsOf(advised));
      }
    }
  }

  private List<String> withInterfaces() {
    return annotated().stream()
        .filter(name -> !(GrpcBeans.PRESENT && new GrpcBeans.Services(wiring).includes(name)))
        .toList();
  }

  private List<String> annotated() {
    return Arrays.stream(wiring.beans().getBeanNamesForAnnotation(RingcallService.class))
        .filter(name -> !ScopedProxyUtils.isScopedTarget(name))
        .toList();
  }

  private List<Class<?>> interfacesOf(String name, Object bean) {
    RingcallService annotation =
        Objects.requireNonNull(wiring.beans().findAnnotationOnBean(name, RingcallService.class));
    List<Class<?>> types =
        annotation.interfaces().length > 0
            ? List.of(annotation.interfaces())
            : remoteInterfaces(AopProxyUtils.ultimateTargetClass(bean));
    if (types.isEmpty()) {
      throw new IllegalStateException(
          "the @RingcallService bean '%s' has no interface whose methods return Mono or Flux; name any other with @RingcallService(interfaces = ...)"
              .formatted(name));
    }
    for (Class<?> type : types) {
      if (!type.isInstance(bean)) {
        throw new IllegalStateException(
            "the @RingcallService bean '%s' does not implement %s".formatted(name, type.getName()));
      }
    }
    return types;
  }

  private static List<Class<?>> remoteInterfaces(Class<?> implementation) {
    List<Class<?>> remote =
        ClassUtils.getAllInterfacesForClassAsSet(implementation).stream()
            .filter(type -> !type.getName().startsWith("org.springframework."))
            .filter(type -> Arrays.stream(type.getMethods()).anyMatch(ServiceBeans::isRemote))
            .toList();
    return remote.stream()
        .filter(type -> remote.stream().noneMatch(sub -> sub != type && type.isAssignableFrom(sub)))
        .toList();
  }

  private static boolean isRemote(Method method) {
    return Modifier.isAbstract(method.getModifiers())
        && (method.getReturnType() == Mono.class || method.getReturnType() == Flux.class);
  }

  private static <T> void add(Service.Builder service, Class<T> type, Object bean) {
    service.add(type, type.cast(bean), AopProxyUtils.ultimateTargetClass(bean));
  }
}
