spring:
  application.name: order-importer
  profiles.default: demo
  kafka.consumer.group-id: order-importer
  sql.init.mode: always
  mvc.problemdetails.enabled: true
  jackson.deserialization.accept-float-as-int: false

# The key is the customer, and each order stands alone, so a later one does not make an earlier one out of date.
messaging.dead-letter.replay-overtaken: true

server.address: 127.0.0.1

management.endpoints.web.exposure.include: health, deadletters

logging.level.org.apache.kafka: warn
