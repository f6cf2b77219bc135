# Sourced by .ci/run. Installs real Firefox, in which the tests play the pages, and PulseAudio,
# without which Firefox has no clock for its sound on a machine with no sound card.
# Firefox takes its toolkit and its H.264 decoder from the system.
firefox_libraries=(libgtk-3-0 libasound2 libx11-xcb1 libpulse0 libavcodec59 fonts-dejavu-core)
if ! dpkg --status "${firefox_libraries[@]}" >/dev/null 2>&1; then
    apt-get update --quiet
    DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends \
        "${firefox_libraries[@]}"
fi
# Debian 12 has no geckodriver.
firefox_prefix="${XDG_CACHE_HOME:-$HOME/.cache}/vbgm-ci/firefox"
if [ ! -e "$firefox_prefix/installed" ]; then
    micromamba create --quiet --yes --prefix "$firefox_prefix" \
        --override-channels --channel conda-forge firefox geckodriver pulseaudio
    # Only these three go on the PATH, so that nothing else there hides a program of the system's.
    mkdir -p "$firefox_prefix/programs"
    ln -sf "$firefox_prefix"/bin/{FirefoxApp/firefox,geckodriver,pulseaudio} "$firefox_prefix/programs"
    touch "$firefox_prefix/installed"
fi
export PATH="$firefox_prefix/programs:$PATH"
