<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tempo</groupId>
    <artifactId>tempo-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>samples</artifactId>
  <name>Tempo samples</name>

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
      <groupId>io.tempo</groupId>
      <artifactId>tempo-simulator</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- This is for the sample "shop" alone. -->
    <dependency>
      <groupId>io.tempo</groupId>
      <artifactId>tempo-store</artifactId>
      <scope>runtime</scope>
    </dependency>
    <!-- These two are for the sample "embedded" alone. -->
    <dependency>
      <groupId>io.tempo</groupId>
      <artifactId>pekko-adapter</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-actor-typed_2.13</artifactId>
      <version>${pekko.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>me.tongfei</groupId>
      <artifactId>progressbar</artifactId>
      <version>0.10.2</version>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
