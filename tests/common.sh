# Sourced by the scripts that test and package, which run from the workspace's root.

# Downloads and images, kept between runs and outside the checkout.
export SPOTTER_TEST_TOOLS=${SPOTTER_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/spotter-tests}
# Packets, activity files and schemas from elsewhere, which may not be kept in this repository.
export SPOTTER_SHARED=${SPOTTER_SHARED:-$(dirname "$PWD")/shared}

# stage NAME SECONDS COMMAND...: runs the command under a time limit, and prints how long it took.
stage() {
  local name=$1 limit=$2 began=$SECONDS status=0
  shift 2
  echo "== $name"
  timeout --kill-after=10 "$limit" "$@" || status=$?
  echo "== $name: $([ $status = 0 ] && echo passed || echo "FAILED ($status)") in $((SECONDS - began)) s of $limit"
  return $status
}

# venv FOLDER REQUIREMENTS: makes a Python environment, unless the folder holds one with those packages.
venv() {
  ! cmp -s "$2" "$1/installed" || return 0
  python3 -c 'import ensurepip' 2>/dev/null || debian python3-venv
  python3 -m venv --clear "$1"
  stage "Python packages of $2" 600 "$1/bin/pip" install -q -r "$2"
  cp "$2" "$1/installed"
}

# conda FOLDER PACKAGE...: installs programs from conda-forge, unless the folder holds those.
conda() {
  [ "$(cat "$1/installed" 2>/dev/null)" != "${*:2}" ] || return 0
  command -v micromamba >/dev/null || { echo "install micromamba, which fetches: ${*:2}" >&2; exit 1; }
  rm -rf "$1"
  stage "fetch ${*:2}" 900 micromamba create -q -y -p "$1" -c conda-forge "${@:2}"
  echo "${*:2}" >"$1/installed"
}

debian_mirror() {
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | head -n 1 | grep . ||
    { echo "apt knows no Debian mirror; run apt-get update on a Debian host" >&2; return 1; }
}

# debian PACKAGE...: installs those that are missing.
debian() {
  local missing=() package root=()
  for package; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} != 0 ] || return 0
  [ "$(id -u)" = 0 ] || root=(sudo)
  stage "package lists" 300 "${root[@]}" apt-get update -qq
  stage "install ${missing[*]}" 600 "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}"
}
