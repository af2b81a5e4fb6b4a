# shellcheck shell=bash
# Sourced by the other scripts: makes sure of Debian or Ubuntu packages.

# Installs those of the named packages that are missing. Where it cannot, it names them and goes
# on, since CMake may yet find the libraries elsewhere: in a cluster's modules, say.
ensure_packages() {
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Make sure of the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if ! dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -qx installed; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! sudo --non-interactive true 2>/dev/null; then
      echo "These packages are missing, and installing them takes root:" >&2
      echo "  sudo apt-get install ${missing[*]}" >&2
      return
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq || true  # One broken source need not stop the install.
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
    echo "They could not be installed; is this machine offline?" >&2
}
