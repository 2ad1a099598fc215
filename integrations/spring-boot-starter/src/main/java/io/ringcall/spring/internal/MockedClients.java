package io.ringcall.spring.internal;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.mockito.MockingDetails;
import org.mockito.Mockito;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Finds the mock with which a test's {@code @MockitoBean} replaces a client. Needs Mockito. */
final class MockedClients {
  private MockedClients() {}

  /** A mock that is named after a device is for that one alone, and any other is for the rest. */
  static Optional<Object> find(
      ConfigurableListableBeanFactory beans, Class<?> type, String device) {
    List<String> mocks =
        Stream.of(beans.getBeanNamesForType(type, false, false))
            .filter(name -> beans.containsSingleton(name) && isMockOf(type, beans.getBean(name)))
            .toList();
    if (mocks.contains(device)) {
      return Optional.of(beans.getBean(device));
    }
    List<String> general =
        mocks.stream()
            .filter(name -> !beans.getBean(RingcallProperties.class).hasDevice(name))
            .toList();
    if (general.size() > 1) {
      throw new IllegalStateException(
          "the mocks %s could each replace @RingcallClient(\"%s\"); choose one with @MockitoBean(name = \"%s\")"
              .formatted(general, device, device));
    }
    return general.stream().findFirst().map(beans::getBean);
  }

  // A mock or a spy of the class that serves the interface is still to be called over the wire.
  private static boolean isMockOf(Class<?> type, Object bean) {
    MockingDetails details = Mockito.mockingDetails(bean);
    return details.isMock() && details.getMockCreationSettings().getTypeToMock() == type;
  }
}
