package shop.gateway;

import io.ringcall.spring.ProblemCustomizer;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatus;

@SpringBootApplication
public class OrderGateway {
  public static void main(String[] arguments) {
    SpringApplication.run(OrderGateway.class, arguments);
  }

  @Bean
  ProblemCustomizer refusals() {
    return (failure, problem) -> {
      switch (failure.reason()) {
        case UNAUTHENTICATED -> problem.setStatus(HttpStatus.UNAUTHORIZED);
        case DENIED -> problem.setStatus(HttpStatus.FORBIDDEN);
        case BAD_ARGUMENTS -> problem.setStatus(HttpStatus.BAD_REQUEST);
        default -> {}
      }
    };
  }
}
