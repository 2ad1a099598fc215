<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.ringcall</groupId>
    <artifactId>ringcall-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>ringcall-benchmarks</artifactId>
  <packaging>pom</packaging>

  <!-- Not part of the main build. One module per peer, so that each runs on its own Netty. -->
  <modules>
    <module>../core</module>
    <module>../jni</module>
    <module>../transport-netty-tcp</module>
    <module>../transport-roce</module>
    <module>../integrations/grpc</module>
    <module>../integrations/micrometer</module>
    <module>../integrations/testkit</module>
    <module>../integrations/spring-boot-starter</module>
    <module>load</module>
    <module>ringcall</module>
    <module>netty</module>
    <module>grpc</module>
    <module>buffers</module>
    <module>rsocket</module>
    <module>aeron</module>
    <module>duel</module>
    <module>gateway</module>
    <module>goodput</module>
    <module>report</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <aeron.version>1.49.3</aeron.version>
    <fory.version>0.13.1</fory.version>
    <grpc.version>1.85.1</grpc.version>
    <rsocket.version>1.1.5</rsocket.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
