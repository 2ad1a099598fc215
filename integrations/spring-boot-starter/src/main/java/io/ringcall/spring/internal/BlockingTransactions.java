package io.ringcall.spring.internal;

import io.ringcall.internal.HandlerContext;
import io.ringcall.internal.Log;
import io.ringcall.internal.payload.RemoteMethod;
import java.time.Duration;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.StringUtils;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Deals with a thread's transaction round a reactive method, which ends when the method returns,
 * before its publisher has run. Needs spring-tx.
 */
record BlockingTransactions(BeanFactory beans) {
  /** Advice for inside the transaction's: a blocking handler's {@code Mono} runs within it. */
  static @Nullable Object awaitMono(MethodInvocation call) throws Throwable {
    Object result = call.proceed();
    ContextView handler = HandlerContext.ofThread();
    if (!(result instanceof Mono<?> outcome)
        || handler.isEmpty()
        || !TransactionSynchronizationManager.isActualTransactionActive()) {
      return result;
    }
    try {
      Duration left = Duration.ofNanos(Math.max(0, HandlerContext.nanosLeft(handler)));
      return Mono.justOrEmpty(outcome.contextWrite(handler).block(left));
    } catch (RuntimeException e) {
      // Spring commits after a checked exception, so an undeclared one stays wrapped until it has
      // passed the transaction's advice.
      Throwable error = Exceptions.unwrap(e);
      throw ServingProxy.isDeclared(error, call) ? error : e;
    }
  }

  void warnIfReactive(RemoteMethod remote, Class<?> implementation, List<Advisor> advisors) {
    Class<?> returned = remote.method().getReturnType();
    if (!Publisher.class.isAssignableFrom(returned)
        || advisors.stream().noneMatch(advisor -> blocksRound(advisor, remote, implementation))) {
      return;
    }
    Log.warn(
        "%s.%s returns %s, and its @Transactional has a blocking transaction manager. %s. Declare the method with a plain result or void, which runs on the blocking pool inside its transaction"
            .formatted(
                implementation.getName(),
                remote.method().getName(),
                returned.getSimpleName(),
                remote.isBlocking(implementation)
                    ? "The server awaits the Mono inside the transaction, but work on other threads, and calls from within the application, commit whatever the outcome"
                    : "The transaction blocks the event loop, and commits before the result is known"));
  }

  private boolean blocksRound(Advisor advisor, RemoteMethod remote, Class<?> implementation) {
    if (!(advisor.getAdvice() instanceof TransactionInterceptor advice)) {
      return false;
    }
    TransactionAttributeSource source = advice.getTransactionAttributeSource();
    TransactionAttribute wanted =
        source == null ? null : source.getTransactionAttribute(remote.method(), implementation);
    return wanted != null && managerOf(advice, wanted) instanceof PlatformTransactionManager;
  }

  private @Nullable TransactionManager managerOf(
      TransactionInterceptor advice, TransactionAttribute wanted) {
    String qualifier = wanted.getQualifier();
    if (StringUtils.hasText(qualifier)) {
      return BeanFactoryAnnotationUtils.qualifiedBeanOfType(
          beans, TransactionManager.class, qualifier);
    }
    TransactionManager configured = advice.getTransactionManager();
    return configured != null
        ? configured
        : beans.getBeanProvider(TransactionManager.class).getIfUnique();
  }
}
