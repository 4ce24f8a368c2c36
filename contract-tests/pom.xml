<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tempo</groupId>
    <artifactId>tempo-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>contract-tests</artifactId>
  <name>Tempo contract tests</name>
  <description>One suite for the API's promises, run on every way of running a job</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <!-- As many as keep the whole build under 20 minutes on two cores. scripts/seeds runs thousands. -->
    <seeds>50</seeds>
    <seeds-timeout>400</seeds-timeout>
    <seeds-only>false</seeds-only>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.tempo</groupId>
      <artifactId>tempo-core</artifactId>
      <scope>test</scope>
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
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.tempo</groupId>
      <artifactId>tempo-simulator</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.tempo</groupId>
      <artifactId>tempo-store</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.tempo</groupId>
      <artifactId>samples</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <skip>${seeds-only}</skip>
              <systemPropertyVariables>
                <setups>${setups}</setups>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <execution>
            <!-- A simulation uses one core, so two JVMs share the classes out. -->
            <id>seeds</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <skip>${skip-seeds}</skip>
              <groups>contract</groups>
              <forkCount>2</forkCount>
              <reportNameSuffix>seeds</reportNameSuffix>
              <argLine>${test.jdk.options} -XX:+UseSerialGC -Xmn300m -Djdk.virtualThreadScheduler.parallelism=1</argLine>
              <systemPropertyVariables>
                <setups>SIMULATED</setups>
                <seeds>${seeds}</seeds>
                <org.slf4j.simpleLogger.defaultLogLevel>error</org.slf4j.simpleLogger.defaultLogLevel>
              </systemPropertyVariables>
              <properties>
                <configurationParameters>junit.jupiter.execution.timeout.default = ${seeds-timeout} s</configurationParameters>
              </properties>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
