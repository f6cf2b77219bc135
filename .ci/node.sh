# Sourced by .ci/run. Installs the linter, formatter and type checker of the pages' scripts.
# Debian 12's own Node.js is 18, so a machine with nothing newer gets conda-forge's.
if ! { command -v npm && node -e 'process.exit(+(parseInt(process.versions.node) < 20))'; } \
    >/dev/null; then
    node_prefix="${XDG_CACHE_HOME:-$HOME/.cache}/vbgm-ci/node"
    if [ ! -e "$node_prefix/installed" ]; then
        micromamba create --quiet --yes --prefix "$node_prefix" \
            --override-channels --channel conda-forge nodejs=20
        touch "$node_prefix/installed"
    fi
    export PATH="$node_prefix/bin:$PATH"
fi
npm ci --no-audit --no-fund
