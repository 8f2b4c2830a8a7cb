# shellcheck shell=bash
# Fills a Maven repository and installs Gradle for the Java script tests, which run offline. .ci/run sources this.
debian default-jdk-headless:javac maven:mvn

export SELFREPAIR_TEST_MAVEN_REPOSITORY="$tools/maven/repository"
# Each release of Maven has its own default plugins.
seeded="$(readlink -f "$(command -v mvn)"; cksum <.ci/maven-seed/pom.xml)"
if [ "$(cat "$tools/maven/.seeded" 2>/dev/null)" != "$seeded" ]; then
  rm -rf "$tools/maven/seed"
  mkdir -p "$tools/maven"
  cp -R .ci/maven-seed "$tools/maven/seed"
  mvn --batch-mode --quiet --file "$tools/maven/seed" -Dmaven.repo.local="$SELFREPAIR_TEST_MAVEN_REPOSITORY" test
  echo "$seeded" >"$tools/maven/.seeded"
fi

# Its package would bring a second JDK.
conda gradle --no-deps gradle=9.3.1
expose gradle gradle
export SELFREPAIR_TEST_GRADLE="$tools/gradle/share/gradle-9.3.1"
