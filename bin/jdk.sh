# Sourced by bin/build and bin/tempo: sets JAVA_HOME and jdk_version to the first JDK 21 or newer that it finds.

use_jdk() {
  [[ -x $1/bin/javac && -r $1/release ]] || return 1
  [[ $(<"$1/release") =~ JAVA_VERSION=\"([0-9]+) ]] || return 1
  jdk_version=${BASH_REMATCH[1]}
  ((jdk_version >= 21)) && export JAVA_HOME=$1
}

find_jdk() {
  local javac home
  use_jdk "${JAVA_HOME:-}" && return
  while IFS= read -r javac; do
    javac=$(readlink -f "$javac")
    use_jdk "${javac%/bin/javac}" && return
  done <<<"$(type -ap javac)"
  for home in /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* /usr/local/*jdk* \
    ~/.sdkman/candidates/java/* ~/.jdks/* ~/.asdf/installs/java/* ~/.local/share/mise/installs/java/* \
    {~,}/Library/Java/JavaVirtualMachines/*/Contents/Home \
    {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home; do
    use_jdk "$home" && return
  done
  cat >&2 <<END
Tempo needs a JDK 21 or newer, and found none in JAVA_HOME, on PATH or in the usual install folders.
Install one, or point JAVA_HOME at the one you have:
  Debian 13, Ubuntu   sudo apt install openjdk-21-jdk-headless
  Fedora              sudo dnf install java-latest-openjdk-devel
  macOS               brew install openjdk
  any system          https://adoptium.net
END
  exit 2
}

find_jdk
