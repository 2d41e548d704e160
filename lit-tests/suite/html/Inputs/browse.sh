#!/bin/sh
# browse.sh PAGE PROBE: opens a copy of PAGE in headless Chromium, runs the script PROBE in it, and prints what that says.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cat "$1" - > "$folder/page.html" <<END
<script>
const said = [], all = (selector) => [...document.querySelectorAll(selector)];
const say = (label, selector) => all(selector).forEach((it) => said.push(label + ": " + it.textContent));
const moved = () => new Promise((done) => addEventListener("hashchange", done, { once: true }));
(async () => { $(cat "$2")
})().catch((error) => said.push("error: " + error))
  .then(() => (document.documentElement.textContent = ["", ...said, ""].join("\n")));
</script>
END
# Chromium's sandbox refuses to start as root.
[ "$(id -u)" = 0 ] && sandbox=--no-sandbox || sandbox=
chromium --headless $sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking \
  --disable-component-update --disable-sync --user-data-dir="$folder/profile" --virtual-time-budget=5000 \
  --dump-dom "file://$folder/page.html" 2> /dev/null
