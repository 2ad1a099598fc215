<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.ringcall</groupId>
    <artifactId>ringcall-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>ringcall-system-tests</artifactId>
  <description>Tests that span transports and processes, and the soak</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-transport-netty-tcp</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-transport-netty-tcp</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-transport-roce</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-example-cudaq</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-pkitesting</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
