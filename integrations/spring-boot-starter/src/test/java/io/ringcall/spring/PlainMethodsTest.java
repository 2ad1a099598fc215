package io.ringcall.spring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PlainMethodsTest {
  public interface Threads {
    String kind();
  }

  static class Unnamed implements Threads {
    @Override
    public String kind() {
      return Thread.currentThread().getClass().getSimpleName();
    }
  }

  @RingcallService
  static class ByDefault extends Unnamed {}

  @RingcallService(interfaces = Threads.class)
  static class Named extends Unnamed {}

  record User(@RingcallClient("self") Threads threads) {}

  @Test
  void anInterfaceOfPlainMethodsIsNotServedUnlessItIsNamed() {
    Contexts.callingItself()
        .withBean(ByDefault.class)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContaining("@RingcallService(interfaces = ...)"));
  }

  @Test
  void springsVirtualThreadsAreHonouredWhereTheJdkHasThem() {
    Contexts.callingItself()
        .withUserConfiguration(Named.class, User.class)
        .withPropertyValues("spring.threads.virtual.enabled=true")
        .run(
            context ->
                assertThat(context.getBean(User.class).threads().kind())
                    .isEqualTo(Runtime.version().feature() >= 21 ? "VirtualThread" : "Thread"))
        .withPropertyValues("ringcall.server.virtual-threads=false")
        .run(
            context ->
                assertThat(context.getBean(User.class).threads().kind()).isEqualTo("Thread"));
  }
}
