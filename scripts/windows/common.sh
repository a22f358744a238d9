# Sourced by the scripts that build or run the Windows program on Linux.

target=x86_64-pc-windows-gnu
cache=${XDG_CACHE_HOME:-$HOME/.cache}/codex-orchestrator/windows
exe=${CARGO_TARGET_DIR:-$PWD/target}/$target/release/codex-orchestrator.exe

fail() {
    echo "$*" >&2
    exit 1
}

# need COMMAND PACKAGE...: installs Debian's or Ubuntu's packages unless the command is there.
need() {
    command -v "$1" >/dev/null && return
    command -v apt-get >/dev/null || fail "Install $1 first."
    local sudo
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${@:2}"
}

need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
