<configuration>
  <appender name="file" class="ch.qos.logback.core.FileAppender">
    <file>${run.directory}/servers.log</file>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="io.zonky" level="INFO"/>
  <root level="WARN">
    <appender-ref ref="file"/>
  </root>
</configuration>
