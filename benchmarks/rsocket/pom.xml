<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.ringcall</groupId>
    <artifactId>ringcall-benchmarks</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>ringcall-benchmarks-rsocket</artifactId>

  <!-- The versions that rsocket-java declares. -->
  <properties>
    <netty.version>4.1.112.Final</netty.version>
    <reactor-bom.version>2020.0.47</reactor-bom.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-benchmarks-load</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rsocket</groupId>
      <artifactId>rsocket-core</artifactId>
      <version>${rsocket.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rsocket</groupId>
      <artifactId>rsocket-transport-netty</artifactId>
      <version>${rsocket.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
