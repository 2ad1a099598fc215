<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.ringcall</groupId>
    <artifactId>ringcall-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>ringcall-transport-roce</artifactId>

  <dependencies>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-jni</artifactId>
    </dependency>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-transport-netty-tcp</artifactId>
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
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-pkitesting</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- bin/test-roce starts the tests with it, as Maven is too slow in the guest. -->
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-console</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
