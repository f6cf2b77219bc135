# Sourced by .ci/run. Installs real Chromium, in which the tests use the audition page.
if ! command -v chromedriver >/dev/null; then
    apt-get update --quiet
    DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends \
        chromium chromium-driver fonts-dejavu-core
fi
