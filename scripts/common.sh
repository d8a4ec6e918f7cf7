# Sourced by the scripts. Installs and builds go to a cache outside the checkout, so warm runs stay quick.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
cache=${XDG_CACHE_HOME:-$HOME/.cache}/mnist-overlay-dev
mkdir -p "$cache"

# Installs those of the Debian packages that are missing.
need_debian() {
    dpkg --status "$@" >/dev/null 2>&1 && return
    local root=()
    [ "$(id -u)" = 0 ] || root=(sudo)
    "${root[@]}" apt-get update -qq
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Installs Python packages into the cache's environment, and puts that first on the path.
need_python() {
    [ -x "$cache/venv/bin/pip" ] || python3 -m venv "$cache/venv"
    export PATH=$cache/venv/bin:$PATH
    pip install --quiet --disable-pip-version-check "$@"
}

need_libtorch() {
    need_python numpy torch==2.16.0
    export LIBTORCH_USE_PYTORCH=1
    LD_LIBRARY_PATH=$(echo "$cache"/venv/lib/python*/site-packages/torch/lib)${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export LD_LIBRARY_PATH
}

# Builds the Python package's wheel into $cache/dist, and installs it into the cache's environment.
need_package() {
    need_python maturin numpy pillow torch==2.16.0
    export CARGO_TARGET_DIR=$cache/target-python PYTHONDONTWRITEBYTECODE=1
    rm -rf "$cache/dist"
    maturin build --quiet --release --manifest-path python/Cargo.toml --out "$cache/dist" >&2
    need_python --no-deps --force-reinstall "$cache"/dist/*.whl
}

# Installs a version of Rust from conda-forge, with any standard libraries that it lacks, and sets `toolchain`.
need_rust() {
    toolchain=$cache/rust-$1
    local package action=create
    for package in rust "${@:2}"; do
        [ ! -d "$toolchain/conda-meta" ] || action=install
        compgen -G "$toolchain/conda-meta/$package-$1*" >/dev/null ||
            micromamba "$action" -q -y -p "$toolchain" -c conda-forge "rust=$1" "$package=$1"
    done
}

# Runs a cargo command in release mode on one of the packages beside the crate.
in_package() {
    CARGO_TARGET_DIR=$cache/target cargo "$2" --profile release --locked --manifest-path "$1/Cargo.toml" "${@:3}"
}
