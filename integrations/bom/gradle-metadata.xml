<?xml version="1.0" encoding="UTF-8"?>
<!--
  Writes a library's Gradle module metadata from its direct dependencies. Gradle reads the versions
  in a pom as minimums, and would lift an application's Netty, Reactor or Micrometer to ours. Here
  they are only preferred, so that any other opinion wins. Gradle looks for this metadata where a
  pom has the comment "published-with-gradle-metadata".
-->
<project default="write">
  <target name="write">
    <loadfile property="dependencies" srcFile="${project.build.directory}/direct-dependencies">
      <filterchain>
        <linecontains negate="true">
          <contains value="(optional)"/>
        </linecontains>
        <containsregex pattern="^\s+(\S+:jar:\S+):(compile|runtime).*" replace="\1"/>
        <tokenfilter delimOutput=",">
          <replaceregex pattern="^(.+):(.+):jar:(.+):(.+)$" replace='{"group": "\1", "module": "\2", "version": {"prefers": "\4"}, "thirdPartyCompatibility": {"artifactSelector": {"name": "\2", "type": "jar", "extension": "jar", "classifier": "\3"}}}'/>
          <replaceregex pattern="^(io\.ringcall):(.+):jar:(.+)$" replace='{"group": "\1", "module": "\2", "version": {"requires": "\3"}}'/>
          <replaceregex pattern="^(.+):(.+):jar:(.+)$" replace='{"group": "\1", "module": "\2", "version": {"prefers": "\3"}}'/>
        </tokenfilter>
        <tokenfilter>
          <replaceregex pattern=",$" replace=""/>
        </tokenfilter>
      </filterchain>
    </loadfile>
    <property name="dependencies" value=""/>
    <property name="jar" value="${project.artifactId}-${project.version}.jar"/>
    <echo file="${project.build.directory}/gradle.module" encoding="UTF-8">{
  "formatVersion": "1.1",
  "component": {"group": "io.ringcall", "module": "${project.artifactId}", "version": "${project.version}"},
  "variants": [{
    "name": "runtimeElements",
    "attributes": {
      "org.gradle.category": "library",
      "org.gradle.dependency.bundling": "external",
      "org.gradle.jvm.version": 17,
      "org.gradle.libraryelements": "jar",
      "org.gradle.usage": "java-runtime"
    },
    "dependencies": [${dependencies}],
    "files": [{"name": "${jar}", "url": "${jar}"}]
  }]
}
</echo>
  </target>
</project>
