<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tempo</groupId>
    <artifactId>tempo-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tempo-store</artifactId>
  <name>Tempo store</name>
  <description>Keeps the elements of keyed arrays in SQLite or PostgreSQL</description>

  <properties>
    <!-- The driver of SQLite loads a native library. -->
    <test.jit.options>-XX:TieredStopAtLevel=1 --enable-native-access=ALL-UNNAMED</test.jit.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.tempo</groupId>
      <artifactId>tempo-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <version>7.1.0</version>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <version>3.54.1.0</version>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <version>42.7.15</version>
    </dependency>
    <dependency>
      <groupId>io.tempo</groupId>
      <artifactId>pekko-adapter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.moditect</groupId>
        <artifactId>moditect-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
