package io.ringcall.spring.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Copies a bean's AOP proxy for the server, with one advice outside the bean's own and one inside.
 * Between them they know whether a failed call reached the method's body. Callers within the
 * application keep the original, and its exceptions.
 */
final class ServingProxy {
  private static final String ENTERED = ServingProxy.class.getName() + ".entered";

  private ServingProxy() {}

  /** The bean's advisors from the outermost in, through any proxy of a proxy. */
  static List<Advisor> advisorsOf(Advised bean) {
    List<Advisor> advisors = new ArrayList<>(List.of(bean.getAdvisors()));
    if (AopProxyUtils.getSingletonTarget(bean) instanceof Advised inner) {
      advisors.addAll(advisorsOf(inner));
    }
    return advisors;
  }

  /** {@code roundBody} are further advice, which go inside all the others. */
  static Object of(Advised bean, Refusals refusals, List<MethodInterceptor> roundBody) {
    ProxyFactory copy = new ProxyFactory(bean.getProxiedInterfaces());
    copy.setTargetSource(innermost(bean).getTargetSource());
    copy.setProxyTargetClass(AopUtils.isCglibProxy(bean));
    copy.setExposeProxy(bean.isExposeProxy() || innermost(bean).isExposeProxy());
    copy.addAdvice((MethodInterceptor) call -> outside(call, refusals));
    copy.addAdvisors(advisorsOf(bean));
    copy.addAdvice((MethodInterceptor) ServingProxy::inside);
    roundBody.forEach(copy::addAdvice);
    return copy.getProxy(bean.getClass().getClassLoader());
  }

  private static Advised innermost(Advised bean) {
    return AopProxyUtils.getSingletonTarget(bean) instanceof Advised inner
        ? innermost(inner)
        : bean;
  }

  // Reactive advice proceeds later, on any thread, so the flag travels with the invocation.
  private static @Nullable Object outside(MethodInvocation call, Refusals refusals)
      throws Throwable {
    AtomicBoolean entered = new AtomicBoolean();
    ((ProxyMethodInvocation) call).setUserAttribute(ENTERED, entered);
    UnaryOperator<Throwable> judge =
        error -> entered.get() || isDeclared(error, call) ? error : refusals.beforeHandler(error);
    Object result;
    try {
      result = call.proceed();
    } catch (Exception e) {
      // A proxy would wrap a checked exception that the Mono may carry and the method does not
      // declare.
      if (call.getMethod().getReturnType() == Mono.class) {
        return Mono.error(judge.apply(Exceptions.unwrap(e)));
      }
      throw judge.apply(e);
    }
    if (result instanceof Mono<?> one) {
      return one.onErrorMap(judge);
    }
    return result instanceof Flux<?> many ? many.onErrorMap(judge) : result;
  }

  // As in core, "throws Exception" declares nothing.
  static boolean isDeclared(Throwable error, MethodInvocation call) {
    return Stream.of(call.getMethod().getExceptionTypes())
        .anyMatch(type -> type.isInstance(error) && !type.isAssignableFrom(RuntimeException.class));
  }

  private static @Nullable Object inside(MethodInvocation call) throws Throwable {
    Object entered = ((ProxyMethodInvocation) call).getUserAttribute(ENTERED);
    ((AtomicBoolean) Objects.requireNonNull(entered)).set(true);
    return call.proceed();
  }
}
