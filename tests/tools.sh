# Installs what the checks need from apt. Sourced by tests/run and .ci/run, in the project's root.

# Installs the Debian packages that are missing. Each argument is PACKAGE:THING, where THING is the
# program, library (*.so.*) or file that shows the package, or its equal, to be there already.
need_packages() {
  local libraries wanted thing missing=()
  libraries=$(PATH="$PATH:/sbin:/usr/sbin" ldconfig -p 2>/dev/null || true)
  for wanted in "$@"; do
    thing=${wanted#*:}
    case $thing in
      # Debian keeps libraries in /usr/lib/ARCH, and others in /usr/lib or /usr/lib64.
      /*) compgen -G "$thing" >/dev/null || compgen -G "${thing/\/lib\/\*//lib*}" >/dev/null ;;
      *.so*) [[ $libraries == *"$thing "* ]] ;;
      *) type -P "$thing" >/dev/null ;;
    esac || missing+=("${wanted%%:*}")
  done
  [[ ${#missing[@]} == 0 ]] && return

  if ! type -P apt-get >/dev/null; then
    echo "Install your system's equals of these Debian packages, then run this again:" >&2
    printf '  %s\n' "${missing[@]}" >&2
    exit 1
  fi
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  [[ $(id -u) == 0 ]] || apt=(sudo "${apt[@]}")
  echo "Installing ${missing[*]}"
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}
