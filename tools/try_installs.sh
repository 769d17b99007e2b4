#!/usr/bin/env bash
# Installs a built wheel and a git URL of HEAD, each in an environment of its own, and audits the paper with both.
set -euo pipefail
uv=$(realpath "${1:?expected the path of uv}")
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH PYTHONDONTWRITEBYTECODE VIRTUAL_ENV
export BOUNDS_CACHE=$scratch/cache UV_TOOL_DIR=$scratch/tools UV_TOOL_BIN_DIR=$scratch/git/bin
options=(--quiet --python "$root/.venv/bin/python")

"$uv" build "${options[@]}" --out-dir dist "$root"
"$uv" venv "${options[@]}" wheel
"$uv" pip install --quiet --python wheel --constraint "$root/constraints.txt" dist/*.whl
"$uv" tool install "${options[@]}" --constraint "$root/constraints.txt" "git+file://$root@$(git -C "$root" rev-parse HEAD)"

installed=$(echo wheel/lib/python*/site-packages)
git -C "$root" ls-files bounds numeric proofs_checks symbolic | while read -r file; do
    [ -f "$installed/$file" ] || { echo "The wheel lacks $file." >&2; exit 1; }
done

for source in wheel git; do
    echo "Installed from $source:"
    # So short a search leaves most claims unknown, but every file of the paper is read and every claim is tried.
    $source/bin/bounds audit --timeout 0.01 --no-repair | grep -E '^[1-9][0-9]+ statements: '
    $source/bin/bounds audit "$root/examples/steps.bounds" --no-cache --report $source.html | grep '2 proved, 1 refuted'
    test -s $source.html
done
