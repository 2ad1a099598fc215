<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.ringcall</groupId>
    <artifactId>ringcall-examples</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>ringcall-example-basics</artifactId>

  <properties>
    <protobuf.version>4.32.1</protobuf.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-transport-netty-tcp</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java</artifactId>
      <version>${protobuf.version}</version>
    </dependency>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>io.github.ascopes</groupId>
        <artifactId>protobuf-maven-plugin</artifactId>
        <version>3.10.2</version>
        <configuration>
          <protocVersion>${protobuf.version}</protocVersion>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>generate</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
