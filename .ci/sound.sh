# Sourced by .ci/run. Installs FluidSynth and two SoundFonts, which are the audio tests' reference,
# and FFmpeg, whose meter they read true peaks with.
if ! dpkg --status fluidsynth timgm6mb-soundfont musescore-general-soundfont-small ffmpeg \
    >/dev/null 2>&1; then
    apt-get update --quiet
    DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends \
        fluidsynth timgm6mb-soundfont musescore-general-soundfont-small ffmpeg
fi
