<configuration>
  <!-- Every test fails a client on purpose, which the clients and the starter would log at length. -->
  <root level="OFF"/>
</configuration>
