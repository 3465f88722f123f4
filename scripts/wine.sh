#!/usr/bin/env bash
# Runs the add-on's tests on the Windows zip, in Windows' own `bpy` under Wine, with no C++ runtime but the zip's.
#
#   scripts/wine.sh 3.11|3.13 CMU_FOLDER RIGS_FOLDER [options for pytest]
#
# It needs MoReact's own `python`, micromamba, and Debian's wine, wine64 and binutils-mingw-w64-x86-64.
set -euo pipefail
python=$1 cmu=$(realpath "$2") rigs=$(realpath "$3")
shift 3
cd "$(dirname "$0")/.."
home=$PWD/build/wine-$python suite=$PWD/tests/addon/in_blender

install() {
    rm -rf "$home"
    micromamba create --quiet --yes --prefix "$home" --platform win-64 --channel conda-forge "python=$python"
    case $python in
        3.11) blender=(bpy==4.2.0 numpy==1.24.3) ;;
        *) blender=("bpy==5.2.*") ;;
    esac
    python -m pip install --quiet --no-compile --no-warn-conflicts --target "$home/Lib/site-packages" \
        --platform win_amd64 --python-version "$python" --only-binary=:all: "${blender[@]}" pytest colorama
    rm -f "$home/DLLs/_wmi.pyd"  # it hangs under Wine

    # Wine 8 lacks this library, from which tokenizers takes its random numbers.
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > "$home/random.def"
    x86_64-w64-mingw32-ld --shared --entry 0 -o "$home/bcryptprimitives.dll" "$home/random.def"

    # As in a real installation, Blender has a runtime that its python.exe cannot see.
    mkdir "$home/blender.crt"
    mv "$home"/msvcp140*.dll "$home/blender.crt"
    rm "$home"/Library/bin/msvcp140*.dll
}
[ -d "$home/blender.crt" ] || install

run=$(mktemp -d)
trap 'rm -rf "$run"' EXIT
zip=$(python -m moreact_core.cli.main build-addon --out "$run" --platform windows-x64 --python "$python")
mkdir "$run/blender"
cd "$run"
export WINEPREFIX=$home/prefix WINEDEBUG=-all
export WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe=;msvcp140,msvcp140_1,msvcp140_2,msvcp140_atomic_wait=n;ucrtbase=n,b"
export BLENDER_USER_RESOURCES=Z:$run/blender MOREACT_ZIP=Z:$zip MOREACT_CMU=Z:$cmu MOREACT_RIGS=Z:$rigs HF_HUB_OFFLINE=1
start="import os, sys, pytest; crt = os.add_dll_directory(sys.prefix + '/blender.crt'); sys.exit(pytest.main())"
timeout 1h wine "$home/python.exe" -I -c "$start" "Z:$suite" "--confcutdir=Z:$suite" -q --tb=short -pno:cacheprovider \
    "$@" < /dev/null 2>&1 | cat
