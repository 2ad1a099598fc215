package io.ringcall.micrometer;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.observation.ObservationFilter;
import io.micrometer.observation.ObservationHandler.FirstMatchingCompositeObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.ObservationRegistry.ObservationConfig;
import io.ringcall.internal.Log;
import java.lang.reflect.Field;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of an observation registry that does nothing but time observations. Micrometer has
 * no public way to ask what a registry holds, so this reads its fields. Where that fails, every
 * call is simply observed in full.
 *
 * @param timesActive whether the handler also keeps a long task timer
 * @param filters they give the same result for all calls of a function
 */
record MetersOnly(MeterRegistry meters, boolean timesActive, List<ObservationFilter> filters) {
  /** Boot's rule for {@code management.observations.*}, which goes by the name alone. */
  private static final String BOOTS_RULE = ".PropertiesObservationFilterPredicate";

  /** A live view of what has been registered. Nothing is ever removed from it. */
  record Contents(
      CopyOnWriteArrayList<?> handlers,
      CopyOnWriteArrayList<?> predicates,
      CopyOnWriteArrayList<?> filters,
      CopyOnWriteArrayList<?> conventions) {
    static Contents of(ObservationRegistry registry) {
      ObservationConfig config = registry.observationConfig();
      try {
        return new Contents(
            read(config, "observationHandlers", CopyOnWriteArrayList.class),
            read(config, "observationPredicates", CopyOnWriteArrayList.class),
            read(config, "observationFilters", CopyOnWriteArrayList.class),
            read(config, "observationConventions", CopyOnWriteArrayList.class));
      } catch (ReflectiveOperationException | RuntimeException e) {
        Log.debug("cannot see what the observation registry holds: " + e);
        CopyOnWriteArrayList<?> none = new CopyOnWriteArrayList<>();
        return new Contents(none, none, none, none);
      }
    }

    int size() {
      return handlers.size() + predicates.size() + filters.size() + conventions.size();
    }
  }

  /** Returns null if anything else might look at an observation. */
  static @Nullable MetersOnly of(Contents contents) {
    Object handler = soleHandler(contents.handlers);
    List<?> filters = List.copyOf(contents.filters);
    if (handler == null
        || handler.getClass() != DefaultMeterObservationHandler.class
        || !contents.conventions.isEmpty()
        || !Stream.concat(contents.predicates.stream(), filters.stream())
            .allMatch(MetersOnly::isBootsRule)) {
      return null;
    }
    try {
      return new MetersOnly(
          read(handler, "meterRegistry", MeterRegistry.class),
          timesActive(handler),
          filters.stream().map(ObservationFilter.class::cast).toList());
    } catch (ReflectiveOperationException | RuntimeException e) {
      Log.debug("cannot see where the observation handler records: " + e);
      return null;
    }
  }

  private static @Nullable Object soleHandler(List<?> handlers) {
    if (handlers.size() != 1) {
      return null;
    }
    Object handler = handlers.get(0);
    return handler.getClass() == FirstMatchingCompositeObservationHandler.class
        ? soleHandler(((FirstMatchingCompositeObservationHandler) handler).getHandlers())
        : handler;
  }

  private static boolean isBootsRule(Object rule) {
    String name = rule.getClass().getName();
    return name.startsWith("org.springframework.boot.") && name.endsWith(BOOTS_RULE);
  }

  private static boolean timesActive(Object handler) throws ReflectiveOperationException {
    try {
      return read(handler, "includeActiveObservationLongTaskTimer", Boolean.class);
    } catch (NoSuchFieldException olderMicrometer) {
      return read(handler, "shouldCreateLongTaskTimer", Boolean.class);
    }
  }

  private static <T> T read(Object owner, String name, Class<T> type)
      throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return type.cast(field.get(owner));
  }
}
