demo:
  data: ./sample-data
  kafka-port: 0         # any free port
  flood-size: 40000

spring:
  main:
    banner-mode: "off"
    log-startup-info: false
  # After a kill, the group waits this long for the dead consumer.
  kafka.consumer.properties:
    session.timeout.ms: 3000
    heartbeat.interval.ms: 500

# Anyone who can reach the port may read payloads, replay and discard. That suits a demo on loopback only.
management.endpoint.deadletters:
  access: unrestricted
  show-values: always

logging:
  pattern.console: "%d{HH:mm:ss} %m%n"
  level:
    root: warn
    com.example.orders: info
    kafka: error
    org.apache.kafka: error
    state.change.logger: error
