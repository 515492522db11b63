<configuration>
  <!-- Both sides log as they would in production, but to a file, so that the figures stay readable. -->
  <appender name="file" class="ch.qos.logback.core.FileAppender">
    <file>target/${log:-benchmark}.log</file>
    <append>false</append>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{30} - %msg%n</pattern>
    </encoder>
  </appender>
  <!-- spring-kafka would log a stack trace for each poison, which its best tuning does not. -->
  <logger name="org.springframework.kafka" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="file"/>
  </root>
</configuration>
