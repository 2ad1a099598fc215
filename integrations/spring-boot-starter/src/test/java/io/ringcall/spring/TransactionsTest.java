package io.ringcall.spring;

import static io.ringcall.spring.Contexts.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Blocking;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.contract.Logged;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class TransactionsTest {
  public interface Ledger {
    Mono<String> debit(String how);

    Flux<String> onTheLoop();

    Mono<String> untouched();
  }

  @RingcallService
  static class Jdbc implements Ledger {
    private final JdbcTemplate database;

    Jdbc(JdbcTemplate database) {
      this.database = database;
    }

    @Override
    @Blocking
    @Transactional
    public Mono<String> debit(String how) {
      RuntimeException refusal = DeviceCallException.withStatus(409, "closed");
      write(how + " early");
      return switch (how) {
        case "throw" -> throw refusal;
        case "error" -> Mono.error(refusal);
        case "checked" -> Mono.error(new IOException("the receipt was not written"));
        case "deferred" -> Mono.fromRunnable(() -> write(how + " late")).then(Mono.error(refusal));
        default -> Mono.fromRunnable(() -> write(how + " late")).thenReturn("done");
      };
    }

    @Override
    @Transactional
    public Flux<String> onTheLoop() {
      return Flux.empty();
    }

    @Override
    public Mono<String> untouched() {
      return Mono.empty();
    }

    private void write(String entry) {
      database.update("insert into debit values (?)", entry);
    }
  }

  record User(@RingcallClient("self") Ledger ledger) {}

  static class Database {
    private final DataSource source =
        new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");

    @Bean
    JdbcTemplate database() {
      JdbcTemplate database = new JdbcTemplate(source);
      database.execute("create table debit(entry varchar)");
      return database;
    }

    @Bean
    DataSourceTransactionManager transactions() {
      return new DataSourceTransactionManager(source);
    }

    @Bean
    ExceptionMapper checked() {
      return error ->
          error instanceof IOException ? DeviceCallException.withStatus(409, "closed") : null;
    }
  }

  @EnableTransactionManagement
  static class ByInterface {}

  @EnableTransactionManagement(proxyTargetClass = true)
  static class BySubclass {}

  @AutoClose final Logged logs = new Logged();

  @ParameterizedTest
  @ValueSource(classes = {ByInterface.class, BySubclass.class})
  void aCallThatFailsInAnyWayIsRolledBack(Class<?> proxies) {
    Contexts.callingItself()
        .withUserConfiguration(proxies, Database.class, Jdbc.class, User.class)
        .run(
            context -> {
              Ledger ledger = context.getBean(User.class).ledger();
              for (String how : List.of("throw", "error", "deferred", "checked")) {
                assertFails(ledger.debit(how), Reason.HANDLER_FAILED, true)
                    .returns(409, DeviceCallException::status);
              }
              assertThat(ledger.debit("good").block()).isEqualTo("done");

              assertThat(
                      context
                          .getBean(JdbcTemplate.class)
                          .queryForList("select entry from debit", String.class))
                  .containsExactly("good early", "good late");
              assertThat(logs.containing("@Transactional"))
                  .satisfiesExactlyInAnyOrder(
                      line -> assertThat(line).contains("Jdbc.debit returns Mono", "awaits"),
                      line ->
                          assertThat(line)
                              .contains("Jdbc.onTheLoop returns Flux", "blocks the event loop"));
            });
  }
}
