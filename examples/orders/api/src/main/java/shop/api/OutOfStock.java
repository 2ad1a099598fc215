package shop.api;

public class OutOfStock extends RuntimeException {
  private final int available;

  public OutOfStock(String message, int available) {
    super(message);
    this.available = available;
  }

  public int getAvailable() {
    return available;
  }
}
