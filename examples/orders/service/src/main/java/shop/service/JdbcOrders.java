package shop.service;

import io.ringcall.spring.RingcallService;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.validation.annotation.Validated;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;
import shop.api.Orders;
import shop.api.OutOfStock;

@RingcallService(interfaces = Orders.class)
@Validated
class JdbcOrders implements Orders {
  private final JdbcClient jdbc;

  JdbcOrders(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  @Override
  @Transactional
  public Order place(String item, int quantity) throws OutOfStock {
    var id = new GeneratedKeyHolder();
    jdbc.sql("insert into orders (customer, item, quantity) values (?, ?, ?)")
        .params(caller(), item, quantity)
        .update(id);
    int available =
        jdbc.sql("select quantity from stock where item = ? for update")
            .param(item)
            .query(Integer.class)
            .optional()
            .orElse(0);
    if (available < quantity) {
      throw new OutOfStock("not enough " + item, available);
    }
    addToStock(item, -quantity);
    return new Order(id.getKey().longValue(), caller(), item, quantity);
  }

  @Override
  @Transactional
  @PreAuthorize("hasRole('MANAGER')")
  public int restock(Flux<Delivery> deliveries) {
    int count = 0;
    for (Delivery delivery : deliveries.toIterable()) {
      if (!addToStock(delivery.item(), delivery.quantity())) {
        jdbc.sql("insert into stock values (?, ?)")
            .params(delivery.item(), delivery.quantity())
            .update();
      }
      count++;
    }
    return count;
  }

  @Override
  public Flux<Order> history() {
    String customer = caller();
    return Flux.<Order, Long>generate(
            () -> 0L,
            (lastId, orders) -> {
              Optional<Order> next = orderAfter(lastId, customer);
              next.ifPresentOrElse(orders::next, orders::complete);
              return next.map(Order::id).orElse(lastId);
            })
        .subscribeOn(Schedulers.boundedElastic());
  }

  private Optional<Order> orderAfter(long id, String customer) {
    return jdbc.sql("select * from orders where id > ? and customer = ? order by id limit 1")
        .params(id, customer)
        .query(Order.class)
        .optional();
  }

  private boolean addToStock(String item, int quantity) {
    String sql = "update stock set quantity = quantity + ? where item = ?";
    return jdbc.sql(sql).params(quantity, item).update() > 0;
  }

  private static String caller() {
    return SecurityContextHolder.getContext().getAuthentication().getName();
  }
}
