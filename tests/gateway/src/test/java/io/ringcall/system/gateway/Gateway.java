package io.ringcall.system.gateway;

import io.ringcall.spring.RingcallClient;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** HTTP in front of a {@link Calculator}. The starter turns failed calls into problem details. */
@SpringBootApplication(proxyBeanMethods = false)
@RestController
public class Gateway {
  private final Calculator calculator;

  Gateway(@RingcallClient("calculator") Calculator calculator) {
    this.calculator = calculator;
  }

  public static void main(String[] arguments) {
    SpringApplication.run(Gateway.class, arguments);
  }

  @GetMapping("/add")
  Mono<Integer> add(@RequestParam int a, @RequestParam int b) {
    return calculator.addThem(a, b);
  }

  /** A client that hangs up cancels the device's handler. */
  @GetMapping("/delay")
  Mono<Integer> delay(@RequestParam int ms) {
    return calculator.delay(ms);
  }

  /** A client that reads slowly slows the device: try {@code curl -N --limit-rate 2k}. */
  @GetMapping(path = "/table", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
  Flux<Calculator.Row> table() {
    return calculator.timesTable();
  }
}
