<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- Not a module of the build. .ci/outside copies it, and sets this version and the words in capitals. -->
  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.0</version>
    <relativePath/>
  </parent>

  <groupId>com.example</groupId>
  <artifactId>BUILD_NAME</artifactId>
  <version>1</version>

  <dependencies>
    <dependency>
      <groupId>io.messagingfailure</groupId>
      <artifactId>STARTER_NAME</artifactId>
      <version>STARTER_VERSION</version>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>outside-app</finalName>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <!-- All copies are built in one run of Maven, so a file in each says which of these it wants. -->
  <profiles>
    <profile>
      <id>web</id>
      <activation>
        <file>
          <exists>web</exists>
        </file>
      </activation>
      <dependencies>
        <dependency>
          <groupId>org.springframework.boot</groupId>
          <artifactId>WEB_STARTER</artifactId>
        </dependency>
        <dependency>
          <groupId>org.springframework.boot</groupId>
          <artifactId>spring-boot-starter-actuator</artifactId>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>jackson2</id>
      <activation>
        <file>
          <exists>jackson2</exists>
        </file>
      </activation>
      <dependencies>
        <dependency>
          <groupId>io.messagingfailure</groupId>
          <artifactId>STARTER_NAME</artifactId>
          <version>STARTER_VERSION</version>
          <exclusions>
            <exclusion>
              <groupId>org.springframework.boot</groupId>
              <artifactId>spring-boot-starter-jackson</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>org.springframework.boot</groupId>
          <artifactId>WEB_STARTER</artifactId>
          <exclusions>
            <exclusion>
              <groupId>org.springframework.boot</groupId>
              <artifactId>spring-boot-starter-jackson</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>org.springframework.boot</groupId>
          <artifactId>spring-boot-jackson2</artifactId>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
