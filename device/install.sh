#!/bin/sh
# Install or upgrade the facevote door on 64-bit Raspberry Pi OS:
#
#     sudo sh device/install.sh
#
# --console adds the console, here or on a server with no door. Settings, model, log and site are
# kept. With --root DIR everything goes under DIR and the running system is left alone, which is
# for trying it out.
set -eu
umask 022

fail() { echo "Error: $*" >&2; exit 2; }

root="" extras=door
while [ $# -gt 0 ]; do
    case "$1" in
        --console) extras=console ;;
        --root) mkdir -p "${2:?--root needs a folder}"; root=$(cd "$2" && pwd); shift ;;
        *) fail "usage: install.sh [--console] [--root DIR]" ;;
    esac
    shift
done
case "$root" in *[!A-Za-z0-9/._-]*) fail "--root takes only letters, digits and / . _ -" ;; esac
here=$(cd "$(dirname "$0")" && pwd)
opt=$root/opt/facevote
etc=$root/etc/facevote
state=$root/var/lib/facevote
bin=$root/usr/local/bin
units=$root/etc/systemd/system
[ ! -e "$units/facevote-console.service" ] || extras=console

# Not uname: the 32-bit Pi OS runs on a 64-bit kernel.
[ "$(getconf LONG_BIT)" = 64 ] ||
    fail "this system is 32-bit, and onnxruntime needs 64. Install Raspberry Pi OS (64-bit)."
[ -n "$root" ] || [ "$(id -u)" = 0 ] || fail "run this with sudo"
python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    fail "facevote needs Python 3.11 or newer, as in Bookworm or Trixie"

if [ -z "$root" ]; then
    apt-get update -qq
    apt-get install -y -qq python3-venv sudo
    apt-get install -y -qq python3-lgpio || echo "No python3-lgpio here: the door can only watch." >&2
    apt-get install -y -qq --no-install-recommends alsa-utils ||
        echo "No alsa-utils here: a speaker will stay silent." >&2
fi

# Each version gets a new environment, so a failed upgrade leaves the old one working.
mkdir -p "$opt" "$etc" "$bin" "$units" "$root/etc/sysusers.d" "$root/etc/sudoers.d"
venv=$(mktemp -d "$opt/venv-XXXXXX")
trap 'rm -rf "$venv"' EXIT
chmod 755 "$venv"
python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --prefer-binary "$here/..[$extras]"
# PyPI has no working lgpio for Python 3.13, and Debian's other packages must stay out of sight.
site=$("$venv/bin/python" -c 'import site; print(site.getsitepackages()[0])')
for module in /usr/lib/python3/dist-packages/lgpio.py /usr/lib/python3/dist-packages/_lgpio*.so; do
    [ ! -e "$module" ] || ln -s "$module" "$site/"
done
"$venv/bin/facevote" door --help >/dev/null
# A new version may read the settings more strictly, and would then let nobody in.
# This also says whom a power cut would shut out, while the old version still runs.
if [ -e "$etc/door.toml" ]; then
    set -- --config "$etc/door.toml"
    [ ! -e "$state/model.onnx" ] || set -- "$@" --model "$state/model.onnx"
    "$venv/bin/facevote" check "$@" ||
        fail "nothing was changed, and the door runs as before. Mend that, and install again."
fi
ln -sfn "$venv" "$opt/next" && mv -T "$opt/next" "$opt/current"
trap - EXIT

[ -e "$etc/door.toml" ] || (
    umask 027
    sed "s|^# path = .*|path = \"$state/door.sqlite\"|" "$here/facevote_device/door.toml" >"$etc/door.toml"
)
mkdir -p "$state"
chmod 700 "$state"
printf '%s\n' 'u facevote - "facevote door" /var/lib/facevote' 'm facevote video' 'm facevote gpio' \
    'm facevote input' 'm facevote dialout' 'm facevote audio' >"$root/etc/sysusers.d/facevote.conf"
place() { sed -E "s#(=|=-| )/(opt|etc|var/lib)/facevote#\1$root/\2/facevote#g" "$1" >"$units/${1##*/}"; }
place "$here/facevote.service"
if [ "$extras" = console ]; then
    place "$here/../console/facevote-console.service"
    echo 'u facevote-console - "facevote console" /var/lib/facevote-console' >>"$root/etc/sysusers.d/facevote.conf"
fi
ln -sfn "$opt/current/bin/facevote" "$bin/facevote"

# `facevote deploy` runs this over ssh. The person who installed may run it as the service's user.
receive="$opt/current/bin/facevote receive --model $state/model.onnx --config $etc/door.toml"
as_service="sudo -n -u facevote"
[ -z "$root" ] || as_service=""
printf '#!/bin/sh\ncd / && exec %s %s "$@"\n' "$as_service" "$receive" >"$bin/facevote-receive"
chmod 755 "$bin/facevote-receive"
if [ -n "${SUDO_UID-}" ]; then
    (umask 227 && echo "#$SUDO_UID ALL=(facevote) NOPASSWD: $receive *" >"$root/etc/sudoers.d/facevote-$SUDO_UID")
fi

if [ -z "$root" ]; then
    systemd-sysusers facevote.conf
    chown -R facevote: "$state"
    chown root:facevote "$etc/door.toml"
    systemctl daemon-reload
    systemctl enable --quiet facevote
    systemctl try-restart facevote
    if [ "$extras" = console ]; then
        systemctl enable --quiet facevote-console
        systemctl restart facevote-console
    fi
fi
for old in "$opt"/venv-*; do [ "$old" = "$venv" ] || rm -rf "$old"; done

echo "Installed $("$bin/facevote" --version)."
"$bin/facevote" clock --config "$etc/door.toml"
[ "$extras" = door ] || cat <<NEXT
The console is starting. This prints the link with which its owner sets a password:
  sudo -u facevote-console facevote recover $state-console/site
NEXT
cat <<NEXT
For a door on this machine:
  1. Run the command that the console's Doors page gives you. With no console, on the workstation:
     facevote deploy door.onnx ${SUDO_USER:-USER}@$(uname -n)
  2. sudoedit $etc/door.toml
  3. sudo facevote doctor
  4. sudo systemctl start facevote
NEXT
