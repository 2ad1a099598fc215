package shop.service;

import io.ringcall.DeviceCallException;
import io.ringcall.spring.ExceptionMapper;
import io.ringcall.spring.TokenAuthenticator;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import reactor.core.publisher.Mono;

@SpringBootApplication
@EnableMethodSecurity
public class OrderService {
  public static void main(String[] arguments) {
    SpringApplication.run(OrderService.class, arguments);
  }

  @Bean
  TokenAuthenticator tokens() {
    Map<String, Authentication> users =
        Map.of(
            "customer-token", user("customer", "ROLE_CUSTOMER"),
            "manager-token", user("manager", "ROLE_MANAGER"));
    return token -> Mono.justOrEmpty(users.get(token));
  }

  @Bean
  ExceptionMapper badData() {
    return error ->
        error instanceof DataIntegrityViolationException
            ? DeviceCallException.badArguments("the database refused a value")
            : null;
  }

  private static Authentication user(String name, String role) {
    return UsernamePasswordAuthenticationToken.authenticated(
        name, null, AuthorityUtils.createAuthorityList(role));
  }
}
