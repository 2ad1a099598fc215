<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.ringcall</groupId>
    <artifactId>ringcall-benchmarks</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>ringcall-benchmarks-buffers</artifactId>

  <dependencies>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-transport-netty-tcp</artifactId>
    </dependency>
    <dependency>
      <groupId>io.ringcall</groupId>
      <artifactId>ringcall-benchmarks-grpc</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
