<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.ringcall</groupId>
    <artifactId>ringcall-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>ringcall-examples</artifactId>
  <packaging>pom</packaging>

  <!-- orders has Boot as its parent, as a user's project does, so bin/test-tutorial builds it. -->
  <modules>
    <module>basics</module>
    <module>cudaq</module>
    <module>decoder</module>
    <module>grpc</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>
</project>
