# Sourced by .ci/run. Installs FluidSynth and two SoundFonts, which are the audio tests' reference,
# FFmpeg, whose meter they read true peaks with, and melt, which plays the timelines' music.
if ! dpkg --status fluidsynth timgm6mb-soundfont musescore-general-soundfont-small ffmpeg melt \
    >/dev/null 2>&1; then
    apt-get update --quiet
    DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends \
        fluidsynth timgm6mb-soundfont musescore-general-soundfont-small ffmpeg melt
fi
