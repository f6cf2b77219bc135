# Sourced by .ci/run. Installs real MuseScore, which the notation tests send their scores through.
if ! command -v mscore3 >/dev/null; then
    apt-get update --quiet
    DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends musescore3
fi
