# The CPU build. ./run creates this environment in the user's cache folder.
name: pleat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.14.1=cpu_mkl*
  - gxx_linux-64=16
  # Clang uses that GCC's library, and compiles several times as fast.
  - clangxx=22
  # clang-tidy reads the precompiled header, so it must be of the compiler's own build.
  - clang-tools=22
  - llvm-openmp
  - lld
  - cmake>=4.4
  - ninja
  - ccache
  - cli11
  - fmt
  - gemmi
  - gtest
  - indicators
  - libhwy
  - libosqp
  - libzip
  - mimalloc
  - nlohmann_json
  - openmm>=8.6
  - openmpi>=5.0.11
  - pugixml
  - yaml-cpp
  - zlib
