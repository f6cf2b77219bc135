# Sourced by .ci/run. Installs real Blender as the bpy module, and names its Pythons for the tests.
# Each bpy release is built for one version of Python. 5.2 alone mixes sound in a thread.
blender_pythons=()
for blender_release in 4.5.18:3.11 5.2.2:3.13 5.3.1:3.13; do
    blender_venv="${XDG_CACHE_HOME:-$HOME/.cache}/vbgm-ci/bpy-${blender_release%:*}"
    if [ ! -e "$blender_venv/installed" ]; then
        PYENV_VERSION="${blender_release#*:}" "python${blender_release#*:}" -m venv --clear "$blender_venv"
        "$blender_venv/bin/python" -m pip install --quiet --no-compile "bpy==${blender_release%:*}"
        touch "$blender_venv/installed"
    fi
    blender_pythons+=("$blender_venv/bin/python")
done
VBGM_TEST_BPY="$(IFS=:; echo "${blender_pythons[*]}")"
export VBGM_TEST_BPY
