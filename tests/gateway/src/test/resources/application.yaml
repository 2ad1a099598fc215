ringcall:
  devices:
    calculator:
      address: tcp://127.0.0.1:7000
      slots: 16
      max-waiting: 64
      timeout: 1s
      timeouts:
        delay: 10s

server.address: 127.0.0.1
spring.reactor.context-propagation: auto
management.endpoints.web.exposure.include: health, metrics
