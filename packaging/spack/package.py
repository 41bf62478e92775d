"""Spack recipe for Cistern. It is untested.

It names no download, and builds the checkout that it is run in; see docs/installing.md.
"""

from pathlib import Path

from spack.package import (
    EnvironmentModifications, depends_on, extends, license, variant, version,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Cistern(CMakePackage):
    """Fast, safe HDF5 output and restart for MPI simulations."""

    has_code = False

    license("MIT")

    version("1.2.0")

    variant("shared", default=True, description="Build shared libraries")
    variant("isal", default=True, description="Use ISA-L for fast gzip at level 1")
    variant("c", default=True, description="Build the C interface")
    variant("fortran", default=False, when="+c", description="Build the Fortran module")
    variant("python", default=False, description="Build the Python package")
    variant("tools", default=True, description="Build the command-line programs")
    variant("parquet", default=False, when="+tools", description="Export and import Parquet")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.20:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("nlohmann-json@3:", type="build")

    depends_on("mpi")
    depends_on("hdf5@1.10.5: +mpi")
    depends_on("libdeflate")
    depends_on("lz4")
    depends_on("liblzf cflags=-fPIC")  # It is an archive, which goes into a shared library.
    depends_on("xxhash@0.8:")
    depends_on("zstd")
    depends_on("tomlplusplus@3:")
    depends_on("isa-l", when="+isal")

    depends_on("fortran", type="build", when="+fortran")

    extends("python", when="+python")
    depends_on("python@3.10:", type=("build", "link", "run"), when="+python")
    depends_on("py-pybind11@2.10:", type="build", when="+python")
    depends_on("py-numpy@1.22:", type="run", when="+python")
    depends_on("py-mpi4py@3.1:", type="run", when="+python")

    depends_on("cli11@2:", type="build", when="+tools")
    depends_on("cairo +png +ft +fc", when="+tools")
    depends_on("pugixml", when="+tools")
    depends_on("arrow@19: +parquet", when="+parquet")

    def setup_build_environment(self, env: EnvironmentModifications) -> None:
        env.append_path("PKG_CONFIG_PATH", self.stage.path)

    def describe_liblzf(self) -> None:
        """CMake finds the codecs through pkg-config, for which liblzf installs no file."""
        liblzf = self.spec["liblzf"]
        Path(self.stage.path, "liblzf.pc").write_text(
            f"Name: liblzf\nDescription: LZF compression\nVersion: {liblzf.version}\n"
            f"Cflags: -I{liblzf.prefix.include}\nLibs: -L{liblzf.prefix.lib} -llzf\n")

    def cmake_args(self) -> list[str]:
        self.describe_liblzf()
        arguments = [
            self.define("BUILD_TESTING", False),
            self.define("CISTERN_BUILD_EXAMPLES", False),
            self.define("CISTERN_BUILD_FORTRAN", self.spec.satisfies("+fortran")),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("CISTERN_USE_ISAL", "isal"),
            self.define_from_variant("CISTERN_BUILD_C", "c"),
            self.define_from_variant("CISTERN_BUILD_PYTHON", "python"),
            self.define_from_variant("CISTERN_BUILD_TOOLS", "tools"),
        ]
        if self.spec.satisfies("+parquet"):
            arguments.append(self.define("CISTERN_PARQUET_ROOT", self.spec["arrow"].prefix))
        return arguments
