# shellcheck shell=bash
# System packages: which ones each job needs, and installing those that are missing.

say() {
  echo "growler: $*" >&2
}

die() {
  say "$@"
  exit 1
}

# Installs the packages that are missing, after saying which.
install_packages() {
  if [[ ! -f /etc/debian_version ]]; then
    say "this is not Debian or Ubuntu, so install the equivalents of these yourself: $*"
    return
  fi
  local installed package missing=() as_root=()
  installed=$(dpkg-query --show --showformat='[${db:Status-Status} ${Package}]')
  for package in "$@"; do
    [[ $installed == *"[installed $package]"* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  say "installing system packages: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "there is no sudo: install those as root, then try again"
    as_root=(sudo)
  fi
  # One broken source fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq >&2 || say "some package lists could not be updated"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends --no-remove "${missing[@]}" >&2
}

# Sets `packages` to what the binary needs.
want_build_packages() {
  # An Ubuntu release names the Debian release that followed it: 22.04 says bookworm/sid.
  local base='' boost=''
  [[ ! -f /etc/debian_version ]] || base=$(</etc/debian_version)
  case $base in
    [0-9].* | 1[01].* | stretch/sid | buster/sid | bullseye/sid | bookworm/sid)
      die "this system is too old: Growler needs Debian 12, Ubuntu 24.04 or newer," \
        "for g++ 12, Meson 1.0 and Boost 1.81"
      ;;
    12.*) boost=1.81 ;; # Its unversioned Boost is 1.74.
  esac
  packages=(
    g++ meson ninja-build pkg-config cmake
    librocksdb-dev zlib1g-dev libsnappy-dev libgflags-dev libbz2-dev liblz4-dev libzstd-dev
    libprotobuf-dev protobuf-compiler "libboost$boost-dev" "libboost-context$boost-dev"
    nlohmann-json3-dev libcli11-dev libfmt-dev libexpected-dev libxxhash-dev libcurl4-openssl-dev
    libyaml-cpp-dev libdeflate-dev "libboost-url$boost-dev" libhowardhinnant-date-dev
    libssl-dev libexpat1-dev
  )
}

# Sets `packages` to what the tests need. A JDK, Maven, Node or Chromium on PATH is left alone.
want_test_packages() {
  want_build_packages
  packages+=(libgtest-dev libgmock-dev libbenchmark-dev python3-venv)
  command -v javac >/dev/null || packages+=(default-jdk-headless)
  command -v mvn >/dev/null || packages+=(maven)
  command -v node >/dev/null || packages+=(nodejs)
  command -v npm >/dev/null || packages+=(npm)
  # Ubuntu has these two as snaps, so there the tests that need them are skipped without them.
  if grep -qsx ID=debian /etc/os-release; then
    packages+=(awscli)
    command -v chromium >/dev/null || packages+=(chromium)
  fi
}

# Sets `packages` to what the linters and the sanitized build need. Unlike clang-tidy 19, release 22
# does not search system headers, which makes it over three times faster.
want_ci_packages() {
  want_test_packages
  packages+=(git clang-19 libclang-rt-19-dev llvm-19 clang-format-19 clang-tidy-22 mold shellcheck)
}
