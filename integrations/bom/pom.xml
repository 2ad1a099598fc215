<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of other libraries would be imported along with these. -->
  <groupId>io.ringcall</groupId>
  <artifactId>ringcall-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <name>Ringcall BOM</name>
  <description>The versions of Ringcall's libraries</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.ringcall</groupId>
        <artifactId>ringcall-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.ringcall</groupId>
        <artifactId>ringcall-jni</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.ringcall</groupId>
        <artifactId>ringcall-transport-netty-tcp</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.ringcall</groupId>
        <artifactId>ringcall-transport-roce</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.ringcall</groupId>
        <artifactId>ringcall-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.ringcall</groupId>
        <artifactId>ringcall-grpc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.ringcall</groupId>
        <artifactId>ringcall-jackson</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.ringcall</groupId>
        <artifactId>ringcall-kotlin</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.ringcall</groupId>
        <artifactId>ringcall-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.ringcall</groupId>
        <artifactId>ringcall-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <!-- So that spotless:apply can be run on the whole checkout. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
