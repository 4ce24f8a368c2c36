<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tempo</groupId>
    <artifactId>tempo-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>pekko-adapter</artifactId>
  <name>Tempo on Pekko</name>

  <properties>
    <test.jit.options>-XX:TieredStopAtLevel=1</test.jit.options>
    <!-- Most of these tests wait, or use one core. -->
    <forkCount>2</forkCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.tempo</groupId>
      <artifactId>tempo-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-cluster_2.13</artifactId>
      <version>${pekko.version}</version>
    </dependency>
    <!-- Only Bridge needs it. It would stop a classic cluster application, which lacks pekko-cluster-typed, from starting. -->
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-actor-typed_2.13</artifactId>
      <version>${pekko.version}</version>
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <excludes>
          <exclude>**/build.conf</exclude>
        </excludes>
      </resource>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
        <includes>
          <include>**/build.conf</include>
        </includes>
      </resource>
      <!-- A second copy, for a merged jar that has kept only one reference.conf. The class Defaults reads it. -->
      <resource>
        <directory>src/main/resources</directory>
        <targetPath>META-INF/tempo/${project.artifactId}</targetPath>
        <includes>
          <include>reference.conf</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
