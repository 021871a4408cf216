# Sourced after common.sh: makes the guest's image, and a folder, `$work/root`, for what a run adds to it.

[ "$(uname -sm)" = "Linux x86_64" ] || { echo "the guest runs the host's build, so that must be x86-64 Linux" >&2; exit 1; }
debian binutils cpio debian-archive-keyring mmdebstrap qemu-system-x86 xz-utils
tools=$SPOTTER_TEST_TOOLS/rig
mkdir -p "$tools"
venv "$tools/python" tests/rig/requirements.txt

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
image=$tools/image-$(sha256sum <tests/rig/image | cut -c 1-16)
if [ ! -d "$image" ]; then
  rm -rf "$tools"/image-*
  stage "guest image" 900 tests/rig/image "$image.new"
  mv "$image.new" "$image"
fi
mkdir "$work/root"
cp tests/rig/shell "$work/root"

# play NAME SCRIPT ARGUMENT...: boots the guest, and lets a script of this folder drive it.
play() {
  local logs=$tools/logs
  # The kernel unpacks one archive over the other.
  (cat "$image/root.cpio" "${more_archives[@]}" && cd "$work/root" &&
    find . | cpio --create --format=newc --owner=0:0 --quiet) >"$work/initramfs"
  rm -rf "$logs"
  mkdir "$logs"
  stage "$1" 1200 "$tools/python/bin/python" -B "tests/rig/$2" "$image/kernel" "$work/initramfs" "$logs" "${@:3}" || {
    tail -n 40 "$logs"/*
    echo "The logs are in $logs" >&2
    exit 1
  }
}
