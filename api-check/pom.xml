<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tempo</groupId>
    <artifactId>tempo-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <!--
    src/released holds the public signatures of release 0.1.0, with empty bodies. The build compiles them, and japicmp
    compares the result with the current jars. So the check needs neither the git history nor a published jar.
    A release adds its new signatures there. Nothing is ever changed or removed.
  -->
  <artifactId>api-check</artifactId>
  <name>Tempo API check</name>
  <description>Fails the build if a program written for the released API would no longer compile or link</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <dependencies>
    <!-- The test scope has these built first, and keeps them away from the released signatures. -->
    <dependency>
      <groupId>io.tempo</groupId>
      <artifactId>pekko-adapter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.tempo</groupId>
      <artifactId>tempo-simulator</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-actor-typed_2.13</artifactId>
      <version>${pekko.version}</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>src/released/java</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration combine.self="override">
              <proc>none</proc>
              <compilerArgs combine.self="override"/>
              <annotationProcessorPaths combine.self="override"/>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <configuration>
          <java>
            <includes>
              <include>src/released/java/**/*.java</include>
            </includes>
          </java>
        </configuration>
      </plugin>
      <plugin>
        <groupId>com.github.siom79.japicmp</groupId>
        <artifactId>japicmp-maven-plugin</artifactId>
        <version>0.27.0</version>
        <configuration>
          <oldVersion>
            <file>
              <path>${project.build.directory}/${project.build.finalName}.jar</path>
            </file>
          </oldVersion>
          <newVersions>
            <dependency>
              <groupId>io.tempo</groupId>
              <artifactId>tempo-core</artifactId>
              <version>${project.version}</version>
            </dependency>
            <dependency>
              <groupId>io.tempo</groupId>
              <artifactId>pekko-adapter</artifactId>
              <version>${project.version}</version>
            </dependency>
            <dependency>
              <groupId>io.tempo</groupId>
              <artifactId>tempo-simulator</artifactId>
              <version>${project.version}</version>
            </dependency>
          </newVersions>
          <!-- Classes of the other modules implement interfaces of the core that are newer than the release. -->
          <dependencies>
            <dependency>
              <groupId>io.tempo</groupId>
              <artifactId>tempo-core</artifactId>
              <version>${project.version}</version>
            </dependency>
          </dependencies>
          <parameter>
            <includeExclusively>true</includeExclusively>
            <onlyModified>true</onlyModified>
            <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
            <breakBuildOnSourceIncompatibleModifications>true</breakBuildOnSourceIncompatibleModifications>
            <skipHtmlReport>true</skipHtmlReport>
            <skipXmlReport>true</skipXmlReport>
            <skipMarkdownReport>true</skipMarkdownReport>
          </parameter>
        </configuration>
        <executions>
          <execution>
            <!-- Users call these interfaces and do not implement them, so they may gain methods. -->
            <id>called-by-users</id>
            <goals>
              <goal>cmp</goal>
            </goals>
            <configuration>
              <parameter>
                <includes>
                  <include>io.tempo</include>
                  <include>io.tempo.pekko</include>
                  <include>io.tempo.simulator</include>
                </includes>
                <overrideCompatibilityChangeParameters>
                  <overrideCompatibilityChangeParameter>
                    <compatibilityChange>METHOD_ADDED_TO_INTERFACE</compatibilityChange>
                    <binaryCompatible>true</binaryCompatible>
                    <sourceCompatible>true</sourceCompatible>
                    <semanticVersionLevel>MINOR</semanticVersionLevel>
                  </overrideCompatibilityChangeParameter>
                </overrideCompatibilityChangeParameters>
              </parameter>
            </configuration>
          </execution>
          <execution>
            <!-- A new method of these needs a default. -->
            <id>implemented-by-users</id>
            <goals>
              <goal>cmp</goal>
            </goals>
            <configuration>
              <parameter>
                <includes>
                  <include>io.tempo.spi</include>
                  <include>io.tempo.Actors$Call</include>
                  <include>io.tempo.Body</include>
                  <include>io.tempo.Computation</include>
                  <include>io.tempo.Op</include>
                  <include>io.tempo.Select$Action</include>
                  <include>io.tempo.Select$Handler</include>
                  <include>io.tempo.Steps$Condition</include>
                  <include>io.tempo.Steps$Finish</include>
                  <include>io.tempo.Steps$Step</include>
                  <include>io.tempo.pekko.PekkoActor$Question</include>
                  <include>io.tempo.simulator.Seeds$Scenario</include>
                </includes>
              </parameter>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
