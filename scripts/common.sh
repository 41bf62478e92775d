# shellcheck shell=bash disable=SC2034
# What the scripts share: packages, building, and launching MPI programs. Enters the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

library_packages=(
    g++ cmake ninja-build ccache pkg-config libhdf5-openmpi-dev openmpi-bin hdf5-tools
    libisal-dev libdeflate-dev libzstd-dev liblz4-dev liblzf-dev libxxhash-dev
    nlohmann-json3-dev libtomlplusplus-dev
)
tool_packages=(libcli11-dev libpugixml-dev libcairo2-dev fonts-dejavu-core python3)
binding_packages=(gfortran python3-dev pybind11-dev python3-numpy python3-mpi4py)
test_packages=(
    libboost-test-dev libgmp-dev python3-h5py python3-pil strace git make file dpkg-dev netcdf-bin
    python3-netcdf4 python3-h5netcdf python3-xarray python3-dask python3-pytest
)
# For scripts/cluster. Install them with install_servers.
cephfs_packages=(iproute2 ceph-mon ceph-osd ceph-mds ceph-fuse ceph-common)
moosefs_packages=(iproute2 moosefs-master moosefs-chunkserver moosefs-client)
# For scripts/guest, which installs them, and for NFS within it.
guest_packages=(
    qemu-system-x86 busybox-static cpio kmod e2fsprogs xfsprogs iproute2 nfs-kernel-server netbase
)

without_bindings=(-DCISTERN_BUILD_{C,FORTRAN,PYTHON}"=OFF")

parallel_jobs=${CISTERN_JOBS:-2}
environments=${CISTERN_ENVIRONMENTS:-${XDG_CACHE_HOME:-$HOME/.cache}/cistern}

# Lets ccache work with precompiled headers, and share results between build directories.
export CCACHE_BASEDIR=$PWD
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

# Open MPI, of either major version, as root and with more ranks than cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
# One node needs no network, and probing for one slows every start.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader

# missing_packages PACKAGE...: prints those that are not installed.
missing_packages() {
    local package
    for package; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            echo "$package"
        fi
    done
}

# install_packages PACKAGE...: installs the Debian packages that are missing, or only names them.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Make sure that you have what they call: $*" >&2
        return
    fi
    local missing as_root=()
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# install_servers PACKAGE...: as root, and without starting the services that they bring.
install_servers() (
    policy=/usr/sbin/policy-rc.d # Debian asks this program before it starts a service.
    if [[ ! -e $policy ]] && command -v apt-get >/dev/null; then
        trap 'rm -f $policy' EXIT
        printf '#!/bin/sh\nexit 101\n' >$policy
        chmod +x $policy
    fi
    install_packages "$@"
)

# configure DIRECTORY [CMAKE_ARGUMENT...]
configure() {
    local options=(-DCMAKE_UNITY_BUILD=ON)
    if command -v ninja >/dev/null && [[ ! -e $1/CMakeCache.txt ]]; then
        options+=(-G Ninja)
    fi
    if command -v apt-get >/dev/null; then
        options+=(-DPython_EXECUTABLE=/usr/bin/python3) # The one that has Debian's packages.
    fi
    if command -v ccache >/dev/null; then
        options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
    fi
    cmake -S . -B "$1" --no-warn-unused-cli "${options[@]}" "${@:2}"
}

# build DIRECTORY [TARGET...]
build() {
    cmake --build "$1" --parallel "$parallel_jobs" ${2:+--target} "${@:2}"
}

# run_tests DIRECTORY [CTEST_ARGUMENT...]
run_tests() {
    ctest --test-dir "$1" --parallel "$parallel_jobs" --output-on-failure --no-tests=error "${@:2}"
}

# conda_environment NAME PACKAGE...: makes a conda-forge environment once, and prints its prefix.
conda_environment() {
    local prefix=$environments/$1
    if [[ $(cat "$prefix/complete" 2>/dev/null) != "${*:2}" ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "This needs micromamba, to install from conda-forge: ${*:2}" >&2
            return 1
        fi
        micromamba create --quiet --yes --prefix "$prefix" --override-channels \
            --channel conda-forge "${@:2}" >&2 || return
        echo "${*:2}" >"$prefix/complete"
    fi
    echo "$prefix"
}

# benchmark_peers: prints the prefix of what the benchmark compares with, all on one MPI.
benchmark_peers() {
    conda_environment peers 'adios2=2.12.*=mpi_openmpi*' 'hdf5=*=mpi_openmpi*' \
        'libpnetcdf=*=mpi_openmpi*' h5py tensorstore mpi4py pybind11 python=3.12
}

# node_modules NAME PACKAGE...: installs packages from npm once, and prints their directory.
node_modules() {
    local prefix=$environments/$1
    command -v npm >/dev/null || install_packages nodejs npm >&2 || return
    if [[ ! -e $prefix/complete ]]; then
        npm install --silent --ignore-scripts --no-audit --prefix "$prefix" "${@:2}" >&2 || return
        touch "$prefix/complete"
    fi
    echo "$prefix/node_modules"
}

# configure_on PREFIX DIRECTORY [CMAKE_ARGUMENT...]: with a conda environment's MPI and HDF5, and
# the system's compiler and other libraries.
configure_on() {
    OMPI_CC=cc OMPI_CXX=c++ MPICH_CC=cc MPICH_CXX=c++ configure "$2" -DHDF5_ROOT="$1" \
        -DMPI_C_COMPILER="$1/bin/mpicc" -DMPI_CXX_COMPILER="$1/bin/mpicxx" \
        -DMPIEXEC_EXECUTABLE="$1/bin/mpiexec" "${@:3}"
}
