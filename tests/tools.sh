# Functions that install what the checks need. Sourced by tests/run and .ci/run, in the project's root.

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

# Puts programs on PATH, installing the missing ones from conda-forge into target/tools.
# Each argument is PROGRAM=VERSION: a newer formatter or checker may disagree with this one.
need_programs() {
  local wanted program folder
  for wanted in "$@"; do
    program=${wanted%%=*}
    type -P "$program" >/dev/null && continue
    folder=$PWD/target/tools/$program
    if [[ ! -x $folder/bin/$program ]]; then
      if ! type -P micromamba >/dev/null; then
        echo "Put $program on PATH, or install micromamba so that it can be fetched." >&2
        exit 1
      fi
      echo "Installing $wanted"
      rm -rf "$folder"
      micromamba create -y -q -p "$folder" -c conda-forge "$wanted"
    fi
    PATH=$PATH:$folder/bin
  done
}

LUA_LANGUAGE_SERVER=lua-language-server=3.17
STYLUA=stylua=2.5
