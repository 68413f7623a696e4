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

# Prints the folder with the programs of some conda-forge packages, which it installs under target/tools
# unless they are there. The first argument names the folder, and the others are PACKAGE=VERSION.
conda_tools() {
  local folder=$PWD/target/tools/$1
  shift
  if [[ ! -d $folder/bin ]]; then
    if ! type -P micromamba >/dev/null; then
      echo "Install micromamba, so that these can be fetched, or install them yourself: $*" >&2
      exit 1
    fi
    echo "Installing $*" >&2
    micromamba create -y -q -p "$folder" -c conda-forge "$@" >&2 || { rm -rf "$folder" && exit 1; }
  fi
  echo "$folder/bin"
}

# Puts Node.js 20 or later on PATH, and installs the packages of web/.
need_node() {
  node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null ||
    PATH=$(conda_tools node nodejs=22):$PATH
  [[ web/node_modules/.package-lock.json -nt web/package-lock.json ]] ||
    npm ci --prefix web --ignore-scripts --no-audit --no-fund --loglevel=error
}
